import { Activity } from "../activity/Activity";
import type { Undoing } from "../activity/undoing";
import type { Project } from "../contract";
import { Files } from "../files/Files";
import { History } from "../files/History";
import { usePage } from "../host";
import { useTransfer } from "../import/transfer";
import { useNames, useStore } from "../store";
import { reveal, Tabs, useTab } from "../ui/controls";
import { Detail, Notice } from "../ui/states";
import { Attach } from "./Attach";
import { Findings } from "./Findings";
import { GLOBAL } from "./names";
import type { Open, Selection } from "./selection";
import { Tidy } from "./Tidy";

interface Props {
  project: Project;
  selection: Selection;
  undoing: Undoing;
  onSelect(selection: Selection): void;
}

export function ProjectPanel({ project, selection, undoing, onSelect }: Props) {
  const { t } = usePage();
  const { key } = project;
  const title = useNames().projectName(key);
  const [tab, setTab] = useTab<"files" | "history" | "usage" | "move">("files", selection);
  const attaching = useTransfer(`attach:${key}`);
  const open: Open = (file) => onSelect({ key, ...file });
  const users = useStore().links.filter((link) => link.key === key);
  const lost = project.workspaceMissing && !project.attachedTo && users.length === 0;
  const move = key === GLOBAL ? {} : { move: t("attach.tab") };
  return (
    <section className="zm-stack zm-project" aria-label={title}>
      <div ref={reveal} className="zm-line">
        <h3>{title}</h3>
        <span className="zm-end">
          <Tabs
            label={title}
            value={tab}
            options={{ files: t("files.title"), history: t("history.title"), usage: t("usage.title"), ...move }}
            onChange={setTab}
          />
        </span>
      </div>
      {users.map(({ workspace }) => (
        <p key={workspace} className="zm-hint" role="status">
          {t("link.usedBy", { path: workspace })}
        </p>
      ))}
      {project.unreadable && (
        <Notice warn>
          {t("projects.unreadable")}
          <Detail message={project.unreadable} />
        </Notice>
      )}
      {(lost || tab === "move" || !attaching.idle) && (
        <Attach project={project} transfer={attaching} onOpenProject={(key) => onSelect({ key })} />
      )}
      {tab === "files" && (
        <Files
          selection={selection}
          unreadable={Boolean(project.unreadable)}
          onOpen={open}
          onSelect={onSelect}
          findings={
            <>
              <Findings project={key} onOpen={open} />
              <Tidy project={key} onSelect={onSelect} />
            </>
          }
        />
      )}
      {tab === "history" && <History project={key} onRestored={({ name }) => open({ name })} />}
      {tab === "usage" && <Activity project={key} undoing={undoing} onSelect={onSelect} />}
    </section>
  );
}
