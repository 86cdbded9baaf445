import { Component, type ReactNode, useCallback, useEffect, useMemo, useState } from "react";
import type { Status } from "./contract";
import { type Query, useQuery } from "./hooks";
import { PageContext, type Remotes, type Result, type Translate, usePage } from "./host";
import { ImportPanel } from "./import/ImportPanel";
import { ProjectList, type Selection } from "./projects/ProjectList";
import { ProjectPanel } from "./projects/ProjectPanel";
import { RootSetting } from "./root/RootSetting";
import styles from "./styles.css";
import { ErrorCard, Loaded } from "./ui/states";
import { useKeptFocus } from "./ui/useKeptFocus";

export function Section({ t, remotes }: { t: Translate; remotes: Remotes }) {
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
      <section ref={useKeptFocus()} className="zm" aria-label={t("title")}>
        <header>
          <h2>{t("title")}</h2>
          <p className="zm-hint">{t("intro")}</p>
        </header>
        <Boundary>
          <Content />
        </Boundary>
      </section>
    </PageContext.Provider>
  );
}

function Content() {
  const { refresh } = usePage();
  const status = useQuery("status", {});
  const listed = useQuery("listProjects", {});
  // Kept through a failure, so that a passing one does not close what the user has open.
  const [known, setKnown] = useState<Status>();
  if (status.value && status.value !== known) setKnown(status.value);
  const badRoot = /^(root|settings)\//.test(status.error?.code ?? "");
  const empty = listed.value?.projects.every(({ memoryCount }) => memoryCount === 0);
  const leading = Boolean(empty && known?.zcodeRootExists);

  const root = (known || badRoot) && <RootSetting key="root" status={badRoot ? undefined : known} />;
  const importing = known && !badRoot && <ImportPanel key="import" status={known} leading={leading} />;
  return (
    <>
      {leading ? [importing, root] : [root, importing]}
      {status.error && <ErrorCard error={status.error} onRetry={refresh} />}
      <Projects listed={listed} hidden={Boolean(status.error)} />
    </>
  );
}

function Projects({ listed, hidden }: { listed: Query<Result<"listProjects">>; hidden: boolean }) {
  const { t } = usePage();
  const [selection, select] = useState<Selection>();
  const project = listed.value?.projects.find(({ key }) => key === selection?.key);
  if (hidden) return null;
  return (
    <>
      <Loaded query={listed}>
        {({ projects }) =>
          projects.length ? (
            <ProjectList projects={projects} selection={selection} onSelect={select} />
          ) : (
            <p className="zm-empty">{t("projects.empty")}</p>
          )
        }
      </Loaded>
      {project && selection && (
        <ProjectPanel key={project.key} project={project} name={selection.name} onSelect={select} />
      )}
    </>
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
