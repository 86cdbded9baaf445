import { useState } from "react";
import { useAction } from "../hooks";
import { usePage } from "../host";
import { Dialog, SmallButton } from "../ui/controls";
import { ActionError, Notice } from "../ui/states";

export interface Draft {
  content: string;
  /** The version and encoding of the text that the edit started from. */
  version: string;
  encoding: string;
}

interface Props {
  project: string;
  name: string;
  draft: Draft;
  onChange(draft: Draft | undefined): void;
}

export function Editor({ project: key, name, draft, onChange }: Props) {
  const { t, memory } = usePage();
  const saving = useAction();
  const [askingEncoding, setAskingEncoding] = useState(false);
  const save = (expectedVersion: string | null = draft.version) =>
    saving.run(
      () => memory.writeFile({ key, name, content: draft.content, expectedVersion }),
      () => onChange(undefined),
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
        value={draft.content}
        onChange={(event) => onChange({ ...draft, content: event.target.value })}
      />
      {theirs ? (
        <>
          <Notice warn action={<SmallButton onClick={() => save(theirs.version)}>{t("editor.overwrite")}</SmallButton>}>
            {t(theirs.version ? "editor.changed" : "editor.gone")}
          </Notice>
          {theirs.content !== null && (
            <textarea readOnly rows={8} aria-label={t("editor.theirs")} value={theirs.content} />
          )}
        </>
      ) : (
        <ActionError action={{ ...saving, retry: () => save() }} />
      )}
      <div className="zm-line zm-end">
        <SmallButton onClick={() => onChange(undefined)}>{t("editor.discard")}</SmallButton>
        <SmallButton
          primary
          disabled={saving.busy}
          onClick={() => (draft.encoding === "utf-8" ? save() : setAskingEncoding(true))}
        >
          {t(saving.busy ? "saving" : "save")}
        </SmallButton>
      </div>
      {askingEncoding && (
        <Dialog
          title={t("editor.encoding.title")}
          description={t("editor.encoding", { encoding: draft.encoding })}
          confirm={t("editor.encoding.confirm")}
          onConfirm={() => save()}
          onClose={() => setAskingEncoding(false)}
        />
      )}
    </>
  );
}
