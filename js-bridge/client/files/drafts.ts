/** Unsaved text, kept with the root that it was written for. */

import type { MemoryType } from "../contract";
import { Kept, useKept } from "../kept";
import { useStore } from "../store";

export interface Edit {
  content: string;
  /** The version and encoding of the text that the edit started from. */
  version: string;
  encoding: string;
}

export interface NewNote {
  name: string;
  description: string;
  type: MemoryType;
  body: string;
  /** Set when the user went on typing during a save, so that the next save updates that file. */
  saved?: { name: string; version: string };
}

/** Without `name`, the draft is a new memory. */
export interface Draft {
  root: string;
  key: string;
  name?: string;
  value: Edit | NewNote;
}

export interface DraftHandle<T> {
  value?: T;
  /** The value at this moment, for use after an `await`. */
  latest(): T | undefined;
  set(value: T | undefined): void;
}

export const drafts = new Kept<Draft>();

window.addEventListener("beforeunload", (event) => {
  if (drafts.all().size) event.preventDefault();
});

export function useDraft<T extends Draft["value"]>(key: string, name?: string): DraftHandle<T> {
  const { root } = useStore();
  const id = JSON.stringify([root, key, name]);
  return {
    value: useKept(drafts).get(id)?.value as T | undefined,
    latest: () => drafts.get(id)?.value as T | undefined,
    set: (value) => drafts.set(id, value && { root, key, name, value }),
  };
}
