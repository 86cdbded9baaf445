import type { MemoryRef } from "../contract";
import { useNames } from "../store";
import type { Selection } from "./selection";

export interface Linking {
  /** The project that is open. A memory of another is named with its project. */
  project?: string;
  onSelect(selection: Selection): void;
}

export function MemoryLink({ memory: { key, name }, project, onSelect }: Linking & { memory: MemoryRef }) {
  const { fileName } = useNames();
  return (
    <button type="button" className="zm-link" onClick={() => onSelect({ key, name, focus: true })}>
      {key === project ? name : fileName({ key, name })}
    </button>
  );
}
