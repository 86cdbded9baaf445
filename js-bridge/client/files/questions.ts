/** Index entries that a save has put in doubt, until the user says whether they still hold. */

import type { MemoryRef, Saved } from "../contract";
import { Kept, useKept } from "../kept";
import { useStore } from "../store";

const questions = new Kept<NonNullable<Saved["outdatedEntry"]>>();

export function useQuestions() {
  const { root } = useStore();
  const open = useKept(questions);
  const id = ({ key, name }: MemoryRef) => JSON.stringify([root, key, name]);
  return {
    about: (file: MemoryRef) => open.get(id(file)),
    note: (saved: Saved) => saved.outdatedEntry && questions.set(id(saved), saved.outdatedEntry),
    drop: (file: MemoryRef) => questions.set(id(file), undefined),
  };
}
