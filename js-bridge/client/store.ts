/** The memory root that the user is looking at, and what its projects are called. */

import { createContext, useContext, useMemo } from "react";
import type { FolderMemory, Link, MemoryRef, Project } from "./contract";
import { type Result, usePage } from "./host";
import { GLOBAL, projectNames } from "./projects/names";

export interface Store {
  /** Sent with every change, so that none lands in a root that the user has not seen. */
  root: string;
  /** With global memory and the open folders' projects, which can be saved to before they exist. */
  projects: Pick<Project, "key" | "workspace" | "linkedFolder">[];
  links: Link[];
  /** Those open in dsh, the one in front first. */
  folders: FolderMemory[];
}

export function storeOf(root: string, listed?: Project[], linked?: Result<"listLinks">): Store {
  const { links = [], folders = [] } = linked ?? {};
  const fresh = folders
    .filter(({ link }) => !link)
    .map(({ key, projectFolder }) => ({ key, workspace: projectFolder }));
  const withUser = (project: Project) =>
    project.linkedFolder ? { ...project, workspace: links.find(({ key }) => key === project.key)?.workspace } : project;
  const all = listed ? [{ key: GLOBAL }, ...fresh, ...listed.map(withUser)] : [];
  return { root, projects: [...new Map(all.map((project) => [project.key, project])).values()], links, folders };
}

export const StoreContext = createContext<Store>(storeOf(""));

export const useStore = () => useContext(StoreContext);

export function useNames() {
  const { t } = usePage();
  const { projects } = useStore();
  const names = useMemo(() => projectNames(projects), [projects]);
  const projectName = (key: string) => (key === GLOBAL ? t("global.title") : (names.get(key) ?? key));
  return { projectName, fileName: ({ key, name }: MemoryRef) => `${projectName(key)}/${name}` };
}
