import { type NewNote, useDraft } from "../files/drafts";
import { NewMemory } from "../files/NewMemory";
import { useNames } from "../store";
import type { Selection } from "./selection";

/** For an open folder, whose project exists only once this is saved. */
export function FirstMemory({ project: key, onSelect }: { project: string; onSelect(selection: Selection): void }) {
  const title = useNames().projectName(key);
  const draft = useDraft<NewNote>(key);
  if (!draft.value) return null;
  return (
    <section className="zm-stack zm-project" aria-label={title}>
      <h3>{title}</h3>
      <NewMemory project={key} note={draft.value} draft={draft} onSaved={({ name }) => onSelect({ key, name })} />
    </section>
  );
}
