import { useState } from "react";
import type { Project } from "../contract";
import { Files } from "../files/Files";
import { History } from "../files/History";
import { usePage } from "../host";
import { Tabs } from "../ui/controls";
import { projectName } from "../ui/format";
import { Notice } from "../ui/states";
import { Attach } from "./Attach";
import { Findings } from "./Findings";
import type { Selection } from "./ProjectList";

interface Props {
  project: Project;
  name?: string;
  onSelect(selection: Selection): void;
}

export function ProjectPanel({ project, name, onSelect }: Props) {
  const { t } = usePage();
  const [tab, setTab] = useState<"files" | "history" | "move">("files");
  const open = (name?: string) => {
    setTab("files");
    onSelect({ key: project.key, name });
  };
  const lost = project.workspaceMissing && !project.attachedTo;
  return (
    <section className="zm-stack zm-project" aria-label={projectName(project)}>
      <div className="zm-line">
        <h3 className="zm-clip">{projectName(project)}</h3>
        <span className="zm-end">
          <Tabs
            label={projectName(project)}
            value={tab}
            options={{ files: t("files.title"), history: t("history.title"), move: t("attach.tab") }}
            onChange={setTab}
          />
        </span>
      </div>
      {project.unreadable && <Notice warn>{t("projects.unreadable", { reason: project.unreadable })}</Notice>}
      {(lost || tab === "move") && <Attach project={project} onAttached={(key) => onSelect({ key })} />}
      {tab === "files" && (
        <Files
          project={project.key}
          name={name}
          onOpen={open}
          findings={<Findings project={project.key} onOpen={open} />}
        />
      )}
      {tab === "history" && <History project={project.key} onRestored={open} />}
    </section>
  );
}
