import { useMemo } from "react";
import { useUndoing } from "./activity/undoing";
import { useLastKnown, useQuery } from "./hooks";
import { type DshHooks, PageContext, type Remotes, type Translate, usePage } from "./host";
import { ImportPanel } from "./import/ImportPanel";
import { Progress } from "./import/Progress";
import { cancelRunning } from "./import/transfer";
import { LearningSetting } from "./learning/LearningSetting";
import { ModelSetting } from "./model/ModelSetting";
import { Projects } from "./projects/Projects";
import { useProjects } from "./projects/useProjects";
import { RootSetting } from "./root/RootSetting";
import { StoreContext, storeOf } from "./store";
import { Boundary } from "./ui/Boundary";
import { dropSecondClick } from "./ui/controls";
import { ErrorCard } from "./ui/states";
import { useKeptFocus } from "./ui/useKeptFocus";
import { usePageState } from "./usePageState";

export function Section({ t, remotes, ...dsh }: { t: Translate; remotes: Remotes } & DshHooks) {
  const page = usePageState(t, remotes);
  return (
    <PageContext.Provider value={page}>
      <section ref={useKeptFocus()} className="zm" aria-label={t("title")} onClickCapture={dropSecondClick}>
        <header>
          <h2>{t("title")}</h2>
          <p className="zm-hint">{t("intro")}</p>
        </header>
        <Boundary>
          <Content dsh={dsh} />
        </Boundary>
      </section>
    </PageContext.Provider>
  );
}

function Content({ dsh }: { dsh: DshHooks }) {
  const { refresh } = usePage();
  const status = useQuery("status", {});
  const listed = useProjects(dsh);
  // Here, since undoing a Share changes the root, and its outcome must outlive that.
  const undoing = useUndoing();
  const linked = listed.value?.linked;
  // Kept through a failure, so that a passing one does not close what the user has open.
  const known = useLastKnown(status.value);
  const knownRoot = useLastKnown(listed.value?.memoryRoot) ?? "";
  const error = status.error ?? listed.error;
  const projects = error ? undefined : listed.value?.projects;
  const store = useMemo(
    () => storeOf(knownRoot, projects, linked?.ok ? linked.value : undefined),
    [knownRoot, projects, linked],
  );
  const badRoot = /^(root|settings)\//.test(status.error?.code ?? "");
  const leading = Boolean(projects?.every(({ memoryCount }) => memoryCount === 0) && known?.zcodeRootExists);

  const root = (known || badRoot) && <RootSetting key="root" status={badRoot ? undefined : known} />;
  const importing = known && !badRoot && <ImportPanel key="import" status={known} leading={leading} />;
  return (
    <StoreContext.Provider value={store}>
      {leading ? [importing, root] : [root, importing]}
      {status.value && <ModelSetting />}
      {status.value && <LearningSetting />}
      {error && <ErrorCard error={error} onRetry={refresh} />}
      {!error && linked?.ok === false && <ErrorCard error={linked.error} onRetry={refresh} />}
      {!error && !projects && <Progress waiting="loading" onCancel={cancelRunning()} />}
      <Projects key={knownRoot} projects={projects} failed={Boolean(error)} undoing={undoing} />
    </StoreContext.Provider>
  );
}
