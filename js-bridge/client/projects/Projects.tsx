import { useState } from "react";
import { RecentChanges } from "../activity/RecentChanges";
import type { Undoing } from "../activity/undoing";
import type { Project } from "../contract";
import { DraftList } from "../files/DraftList";
import { Folders } from "../links/Folders";
import { useStore } from "../store";
import { FirstMemory } from "./FirstMemory";
import { GLOBAL } from "./names";
import { ProjectList } from "./ProjectList";
import { ProjectPanel } from "./ProjectPanel";
import type { Selection } from "./selection";

/** The worker lists global memory only once something has been saved there. */
const EMPTY_GLOBAL: Project = {
  key: GLOBAL,
  slug: GLOBAL,
  memoryCount: 0,
  indexPresent: false,
  totalBytes: 0,
  lastModifiedMs: 0,
};

/** One root's projects. Without `projects` they cannot be listed just now, and what was open stays remembered. */
export function Projects({ projects, failed, undoing }: { projects?: Project[]; failed: boolean; undoing: Undoing }) {
  const { folders, links } = useStore();
  const [selection, select] = useState<Selection>();
  if (!projects) return failed && <DraftList onSelect={select} />;
  const global = projects.find(({ key }) => key === GLOBAL) ?? EMPTY_GLOBAL;
  // A link's missing target is one error, with its cure, among the folders.
  const missing = links.filter(({ missing }) => missing).map(({ key }) => key);
  const others = projects.filter(({ key }) => key !== GLOBAL && !missing.includes(key));
  const project = [global, ...others].find(({ key }) => key === selection?.key);
  const fresh = !project && folders.find(({ key, link }) => key === selection?.key && !link);
  return (
    <>
      <ProjectList global={global} projects={others} selection={selection} onSelect={select} />
      <Folders projects={others} onSelect={select} />
      {project && selection && (
        <ProjectPanel key={project.key} project={project} selection={selection} undoing={undoing} onSelect={select} />
      )}
      {fresh && <FirstMemory key={fresh.key} project={fresh.key} onSelect={select} />}
      <RecentChanges undoing={undoing} onSelect={select} />
      <DraftList selection={project || fresh ? selection : undefined} onSelect={select} />
    </>
  );
}
