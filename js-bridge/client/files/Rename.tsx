/** Renaming a memory, and taking that back. */

import { Input } from "@deepseek-ai/dsh-client-ui-primitives";
import { useState } from "react";
import type { MemoryRef } from "../contract";
import { useAction } from "../hooks";
import { type Result, usePage } from "../host";
import { useStore } from "../store";
import { Dialog, reveal, SmallButton } from "../ui/controls";
import { ActionError, Notice } from "../ui/states";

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
  const { t, memory } = usePage();
  const { from, name, relinked, changeId } = renaming;
  const [outcome, setOutcome] = useState<Result<"undoChanges">>();
  const action = useAction();
  const undo = () =>
    action.run(
      () => memory.undoChanges({ changeIds: [changeId] }),
      (outcome) => {
        setOutcome(outcome);
        if (outcome.undone.some((each) => each.name === from)) onBack(from);
      },
    );
  const names = outcome?.leftAlone.map((each) => each.name).join(t("comma"));
  const button = (!outcome || names) && (
    <SmallButton disabled={action.busy} onClick={undo}>
      {t("undo")}
    </SmallButton>
  );
  let text = t(relinked.length ? "rename.relinked" : "rename.done", { from, name, n: relinked.length });
  if (outcome) text = names ? t("change.leftAlone", { names }) : t("rename.undone", { from });
  return (
    <div ref={reveal} className="zm-stack">
      <Notice warn={Boolean(names)} action={button}>
        {text}
      </Notice>
      <ActionError action={action} />
    </div>
  );
}
