import { useState } from "react";
import type { Saved } from "../contract";
import { useAction } from "../hooks";
import { usePage } from "../host";
import { useStore } from "../store";
import { Dialog } from "../ui/controls";
import { ActionError } from "../ui/states";
import { useQuestions } from "./questions";

/** Restores over the version that the user saw. If the name holds another text now, `view` shows it and asks. */
export function useRestore(key: string, onRestored: (saved: Saved) => void) {
  const { t, memory } = usePage();
  const { root } = useStore();
  const questions = useQuestions();
  const action = useAction();
  const [wanted, setWanted] = useState("");
  const run = (revision: string, expectedVersion: string | null) => {
    setWanted(revision);
    action.run(
      () => memory.restore({ key, revision, expectedVersion, expectedRoot: root }),
      (saved) => {
        questions.note(saved);
        onRestored(saved);
      },
    );
  };
  const present =
    action.error?.code === "file/changed" &&
    (action.error.details as { content: string | null; version: string | null });
  const view = present ? (
    <Dialog
      title={t("restore.title")}
      description={t(present.version ? "restore.changed" : "restore.gone")}
      confirm={t("restore.confirm")}
      onConfirm={() => run(wanted, present.version)}
      onClose={action.clear}
    >
      {present.content && <textarea readOnly rows={8} aria-label={t("editor.theirs")} value={present.content} />}
    </Dialog>
  ) : (
    <ActionError action={action} />
  );
  return { run, busy: action.busy, view };
}
