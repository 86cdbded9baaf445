import { useState } from "react";
import { useQuery } from "../hooks";
import { usePage } from "../host";
import { Dialog, SmallButton } from "../ui/controls";
import { counted, when } from "../ui/format";

interface Props {
  importId: string;
  disabled?: boolean;
  onUndo(importId: string): void;
}

/** Undoes an import, a share, an attach or a repair, after saying which it is and how many files it changed. */
export function UndoButton(props: Props) {
  const { t } = usePage();
  const [asking, setAsking] = useState(false);
  return (
    <>
      <SmallButton disabled={props.disabled} onClick={() => setAsking(true)}>
        {t("undo")}
      </SmallButton>
      {asking && <UndoDialog {...props} onClose={() => setAsking(false)} />}
    </>
  );
}

function UndoDialog({ importId, onUndo, onClose }: Props & { onClose(): void }) {
  const { t } = usePage();
  const listed = useQuery("listImports", { all: true });
  const change = listed.value?.imports.find((row) => row.importId === importId);
  const description = change
    ? t(`undo.${change.kind}`, { when: when(t, change.atMs), files: counted(t, "files", change.fileCount) })
    : t(listed.loading ? "loading" : "error.import/not-found");
  return (
    <Dialog
      title={t("undo.title")}
      description={description}
      confirm={t("undo")}
      disabled={!change}
      onConfirm={() => onUndo(importId)}
      onClose={onClose}
    />
  );
}
