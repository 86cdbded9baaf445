/** Unsaved text outlives its component, so that a stray Escape or another click does not lose it. */

import { useState } from "react";

const drafts = new Map<string, unknown>();

window.addEventListener("beforeunload", (event) => {
  if (drafts.size) event.preventDefault();
});

/** `id` must stay the same for the life of the component. */
export function useDraft<T>(id: string): [T | undefined, (draft: T | undefined) => void] {
  const [draft, setDraft] = useState(drafts.get(id) as T | undefined);
  const keep = (next: T | undefined) => {
    if (next === undefined) drafts.delete(id);
    else drafts.set(id, next);
    setDraft(next);
  };
  return [draft, keep];
}
