import { useEffect, useState } from "react";
import type { Project } from "../contract";
import { settle, usePage } from "../host";

/** The worker keeps what it has searched in memory, which is too much to ask of a larger store on a guess. */
const MAX_BYTES = 64 * 1024 * 1024;

/** Has the worker load the texts before the user types a search. It gives way once another project is chosen. */
export function useWarmSearch(projects: Project[], selected: string | undefined): void {
  const { memory } = usePage();
  const [first] = useState(selected);
  const wanted = selected === first && projects.reduce((sum, { totalBytes }) => sum + totalBytes, 0) <= MAX_BYTES;
  useEffect(() => {
    if (!wanted) return;
    const abort = new AbortController();
    // A blank query would load nothing.
    settle(() => memory.searchAll({ query: "\uffff", limit: 1 }, abort.signal));
    return () => abort.abort();
  }, [memory, wanted]);
}
