/** Taking back changes of any kind, and saying what an undo did not do. */

import { useState } from "react";
import type { MemoryRef } from "../contract";
import { useAction } from "../hooks";
import { type Params, type Result, type Translate, usePage } from "../host";

export type Undone = Result<"undoChanges">;
export type Undoing = ReturnType<typeof useUndoing>;

export function useUndoing(onUndone?: (outcome: Undone) => void) {
  const { memory } = usePage();
  const action = useAction();
  const [outcome, setOutcome] = useState<Undone>();
  const clear = () => setOutcome(undefined);
  const run = (...changeIds: string[]) => {
    clear();
    action.run(
      () => memory.undoChanges({ changeIds } as Params<"undoChanges">),
      (outcome) => {
        setOutcome(outcome);
        onUndone?.(outcome);
      },
    );
  };
  return { action, outcome, run, clear };
}

/** Says why a change still stands after its undo. It is empty if the change does not. */
export function whyStanding(t: Translate, { movedBack = [], leftAlone }: Pick<Undone, "movedBack" | "leftAlone">) {
  const about = (key: "change.movedBack" | "change.leftAlone", memories: MemoryRef[]) =>
    memories.length ? [t(key, { names: memories.map(({ name }) => name).join(t("comma")) })] : [];
  return [...about("change.movedBack", movedBack), ...about("change.leftAlone", leftAlone)].join(" ");
}
