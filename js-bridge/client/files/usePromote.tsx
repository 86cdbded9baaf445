import { useState } from "react";
import type { MemoryRef, Saved } from "../contract";
import { useAction } from "../hooks";
import { usePage } from "../host";
import { useStore } from "../store";
import { Dialog } from "../ui/controls";
import { DiffLines } from "../ui/Diff";
import { lineDiff } from "../ui/lineDiff";
import { ActionError } from "../ui/states";

interface Text {
  content: string;
  version: string;
}

/** Moves the text that the user saw to global memory. If it has changed, or would replace one, `view` shows it and asks. */
export function usePromote({ key, name }: MemoryRef, onMoved: (saved: Saved) => void) {
  const { t, memory } = usePage();
  // The chat shows no root.
  const expectedRoot = useStore().root || undefined;
  const action = useAction();
  const [sent, setSent] = useState<Text>({ content: "", version: "" });
  const run = (text: Text, replaces?: string) => {
    setSent(text);
    action.run(
      () => memory.promoteMemory({ key, name, expectedVersion: text.version, replaces, expectedRoot }),
      onMoved,
    );
  };
  const code = action.error?.code;
  const other = action.error?.details as Text | undefined;
  let view = <ActionError action={action} />;
  if (code === "file/changed" && other?.version) {
    view = (
      <Dialog
        title={t("promote.changed.title")}
        description={t("promote.changed", { name })}
        confirm={t("promote.do")}
        onConfirm={() => run(other)}
        onClose={action.clear}
      >
        <pre className="zm-source">{other.content}</pre>
      </Dialog>
    );
  } else if (code === "file/exists" && other) {
    view = (
      <Dialog
        title={t("promote.replace.title")}
        description={t("promote.replace.explain", { name })}
        confirm={t("promote.replace")}
        onConfirm={() => run(sent, other.version)}
        onClose={action.clear}
      >
        <p className="zm-hint">{t("promote.legend")}</p>
        <DiffLines lines={lineDiff(other.content, sent.content)} />
      </Dialog>
    );
  }
  return { run, busy: action.busy, view };
}
