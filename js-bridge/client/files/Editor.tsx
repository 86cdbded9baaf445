import { useState } from "react";
import { useAction } from "../hooks";
import { usePage } from "../host";
import { useStore } from "../store";
import { Dialog, reveal, SmallButton } from "../ui/controls";
import { ActionError, Notice } from "../ui/states";
import type { DraftHandle, Edit } from "./drafts";
import { useQuestions } from "./questions";

interface Props {
  project: string;
  name: string;
  edit: Edit;
  draft: DraftHandle<Edit>;
}

export function Editor({ project: key, name, edit, draft }: Props) {
  const { t, memory } = usePage();
  const { root } = useStore();
  const questions = useQuestions();
  const saving = useAction();
  const [askingEncoding, setAskingEncoding] = useState(false);
  const save = (expectedVersion: string | null = edit.version) =>
    saving.run(
      () => memory.writeFile({ key, name, content: edit.content, expectedVersion, expectedRoot: root }),
      (saved) => {
        const { content } = draft.latest() ?? edit;
        const typedOn = content !== edit.content;
        draft.set(typedOn ? { content, version: saved.version, encoding: "utf-8" } : undefined);
        questions.note(saved);
      },
    );
  const theirs =
    saving.error?.code === "file/changed" &&
    (saving.error.details as { content: string | null; version: string | null });
  return (
    <>
      <textarea
        // biome-ignore lint/a11y/noAutofocus: the user has just asked to edit.
        autoFocus
        rows={14}
        spellCheck={false}
        aria-label={t("editor.text")}
        value={edit.content}
        onChange={(event) => draft.set({ ...edit, content: event.target.value })}
      />
      <div ref={reveal} className="zm-line zm-end">
        <SmallButton onClick={() => draft.set(undefined)}>{t("editor.discard")}</SmallButton>
        <SmallButton
          primary
          disabled={saving.busy}
          onClick={() => (edit.encoding === "utf-8" ? save() : setAskingEncoding(true))}
        >
          {t(saving.busy ? "saving" : "save")}
        </SmallButton>
      </div>
      {theirs ? (
        <div ref={reveal} className="zm-stack">
          <Notice warn>{t(theirs.version ? "editor.changed" : "editor.gone")}</Notice>
          {theirs.content !== null && (
            <textarea readOnly rows={8} aria-label={t("editor.theirs")} value={theirs.content} />
          )}
          {/* On the far side from Save, so that a second click cannot land on it. */}
          <div>
            <SmallButton onClick={() => save(theirs.version)}>{t("editor.overwrite")}</SmallButton>
          </div>
        </div>
      ) : (
        <ActionError action={saving} onRetry={() => save()} />
      )}
      {askingEncoding && (
        <Dialog
          title={t("editor.encoding.title")}
          description={t("editor.encoding", { encoding: edit.encoding })}
          confirm={t("editor.encoding.confirm")}
          onConfirm={() => save()}
          onClose={() => setAskingEncoding(false)}
        />
      )}
    </>
  );
}
