/** The memory root that the user is looking at, and what its projects are called. */

import { createContext, useContext, useMemo } from "react";
import type { MemoryRef, Project } from "./contract";
import { projectNames } from "./projects/names";

export interface Store {
  /** Sent with every change, so that none lands in a root that the user has not seen. */
  root: string;
  projects: Pick<Project, "key" | "workspace">[];
}

export const StoreContext = createContext<Store>({ root: "", projects: [] });

export const useStore = () => useContext(StoreContext);

export function useNames() {
  const { projects } = useStore();
  const names = useMemo(() => projectNames(projects), [projects]);
  const projectName = (key: string) => names.get(key) ?? key;
  return { projectName, fileName: ({ key, name }: MemoryRef) => `${projectName(key)}/${name}` };
}
