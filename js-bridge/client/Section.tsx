import { Component, type MouseEvent, type ReactNode, useCallback, useEffect, useMemo, useState } from "react";
import { useLastKnown, useQuery } from "./hooks";
import { type DshHooks, PageContext, type Remotes, type Translate, usePage } from "./host";
import { ImportPanel } from "./import/ImportPanel";
import { Progress } from "./import/Progress";
import { cancelRunning } from "./import/transfer";
import { ModelSetting } from "./model/ModelSetting";
import { Projects } from "./projects/Projects";
import { useProjects } from "./projects/useProjects";
import { RootSetting } from "./root/RootSetting";
import { StoreContext } from "./store";
import styles from "./styles.css";
import { ErrorCard } from "./ui/states";
import { useKeptFocus } from "./ui/useKeptFocus";

export function Section({ t, remotes, ...dsh }: { t: Translate; remotes: Remotes } & DshHooks) {
  const [epoch, setEpoch] = useState(0);
  const refresh = useCallback(() => setEpoch((last) => last + 1), []);
  // The user may be coming back from an editor.
  useEffect(() => {
    window.addEventListener("focus", refresh);
    return () => window.removeEventListener("focus", refresh);
  }, [refresh]);
  const page = useMemo(() => ({ ...remotes, t, epoch, refresh }), [remotes, t, epoch, refresh]);
  return (
    <PageContext.Provider value={page}>
      <style>{styles}</style>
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

/** The first click of a double-click often puts something else under the pointer, which the user has not seen yet. */
function dropSecondClick(event: MouseEvent) {
  const repeats = event.target instanceof Element && event.target.closest("input, label, [data-repeats]");
  if (event.detail > 1 && !repeats) event.stopPropagation();
}

function Content({ dsh }: { dsh: DshHooks }) {
  const { refresh } = usePage();
  const status = useQuery("status", {});
  const listed = useProjects(dsh);
  // Kept through a failure, so that a passing one does not close what the user has open.
  const known = useLastKnown(status.value);
  const knownRoot = useLastKnown(listed.value?.memoryRoot) ?? "";
  const error = status.error ?? listed.error;
  const projects = error ? undefined : listed.value?.projects;
  const store = useMemo(() => ({ root: knownRoot, projects: projects ?? [] }), [knownRoot, projects]);
  const badRoot = /^(root|settings)\//.test(status.error?.code ?? "");
  const leading = Boolean(projects?.every(({ memoryCount }) => memoryCount === 0) && known?.zcodeRootExists);

  const root = (known || badRoot) && <RootSetting key="root" status={badRoot ? undefined : known} />;
  const importing = known && !badRoot && <ImportPanel key="import" status={known} leading={leading} />;
  return (
    <StoreContext.Provider value={store}>
      {leading ? [importing, root] : [root, importing]}
      {status.value && <ModelSetting />}
      {error && <ErrorCard error={error} onRetry={refresh} />}
      {!error && !projects && <Progress waiting="loading" onCancel={cancelRunning()} />}
      <Projects key={knownRoot} projects={projects} failed={Boolean(error)} />
    </StoreContext.Provider>
  );
}

/** A bug of ours shows as an error card, and leaves the rest of dsh's settings alone. */
class Boundary extends Component<{ children: ReactNode }, { message?: string }> {
  override state: { message?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { message: String(error) };
  }

  override render() {
    const { message } = this.state;
    if (message === undefined) return this.props.children;
    return <ErrorCard error={{ code: "internal", message }} onRetry={() => this.setState({ message: undefined })} />;
  }
}
