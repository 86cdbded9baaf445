/** Renaming a memory, and taking that back. */

import { Input } from "@deepseek-ai/dsh-client-ui-primitives";
import { useState } from "react";
import { UndoNotice } from "../activity/UndoNotice";
import type { MemoryRef } from "../contract";
import { useAction } from "../hooks";
import { type Result, usePage } from "../host";
import { useStore } from "../store";
import { Dialog } from "../ui/controls";
import { ActionError } from "../ui/states";

export type Renaming = Result<"renameMemory"> & { from: string };

export function RenameDialog(props: { file: MemoryRef; onRenamed(renaming: Renaming): void; onClose(): void }) {
  const { t, memory } = usePage();
  const { root } = useStore();
  const { key, name } = props.file;
  const present = name.replace(/\.md$/, "");
  const [typed, setTyped] = useState(present);
  const action = useAction();
  const newName = typed.trim();
  const ready = !action.busy && ![present, name, ""].includes(newName);
  const rename = () =>
    action.run(
      () => memory.renameMemory({ key, name, newName, expectedRoot: root }),
      (renamed) => props.onRenamed({ ...renamed, from: name }),
    );
  return (
    <Dialog
      staysOpen
      title={t("rename.title")}
      description={t("rename.explain", { name })}
      confirm={t("rename.do")}
      disabled={!ready}
      onConfirm={rename}
      onClose={props.onClose}
    >
      <Input
        autoFocus
        aria-label={t("rename.name")}
        value={typed}
        onFocus={(event) => event.target.select()}
        onChange={(event) => {
          action.clear();
          setTyped(event.target.value);
        }}
        onKeyDown={(event) => event.key === "Enter" && !event.nativeEvent.isComposing && ready && rename()}
      />
      <ActionError action={action} />
    </Dialog>
  );
}

export function Renamed({ renaming, onBack }: { renaming: Renaming; onBack(name: string): void }) {
  const { t } = usePage();
  const { from, name, relinked, changeId } = renaming;
  return (
    <UndoNotice
      changeId={changeId}
      done={t(relinked.length ? "rename.relinked" : "rename.done", { from, name, n: relinked.length })}
      undone={t("rename.undone", { from })}
      onUndone={() => onBack(from)}
    />
  );
}
