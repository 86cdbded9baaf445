import { useState } from "react";
import type { Project } from "../contract";
import { DraftList } from "../files/DraftList";
import { usePage } from "../host";
import { ProjectList } from "./ProjectList";
import { ProjectPanel } from "./ProjectPanel";
import type { Selection } from "./selection";

/** One root's projects. Without `projects` they cannot be listed just now, and what was open stays remembered. */
export function Projects({ projects, failed }: { projects?: Project[]; failed: boolean }) {
  const { t } = usePage();
  const [selection, select] = useState<Selection>();
  const project = projects?.find(({ key }) => key === selection?.key);
  return (
    <>
      {projects?.length === 0 && <p className="zm-empty">{t("projects.empty")}</p>}
      {projects?.[0] && <ProjectList projects={projects} selection={selection} onSelect={select} />}
      {project && selection && (
        <ProjectPanel key={project.key} project={project} selection={selection} onSelect={select} />
      )}
      {(projects || failed) && <DraftList selection={project && selection} onSelect={select} />}
    </>
  );
}
