import { useState } from "react";
import type { Project } from "../contract";
import { usePage } from "../host";
import { TransferView } from "../import/TransferView";
import type { Transfer } from "../import/transfer";
import { SmallButton } from "../ui/controls";
import { FolderField } from "../ui/FolderField";

interface Props {
  project: Project;
  transfer: Transfer;
  onOpenProject(key: string): void;
}

/** Gives a project's memory to another folder, after a rename or a move. */
export function Attach({ project, transfer, onOpenProject }: Props) {
  const { t } = usePage();
  const [workspace, setWorkspace] = useState("");
  const scan = () => workspace.trim() && transfer.scan({ kind: "attach", key: project.key, workspace });
  const { stage } = transfer;
  const attachedTo = stage && "report" in stage && stage.report.key;
  const leaveFor = (key: string) => {
    transfer.clear();
    onOpenProject(key);
  };
  return (
    <section className="zm-card zm-stack" aria-label={t("kind.attach")}>
      {transfer.idle && (
        <>
          {project.workspaceMissing && <strong>{t("attach.gone", { path: project.workspace ?? "" })}</strong>}
          <p className="zm-hint">{t("attach.explain")}</p>
          <FolderField
            label={t("attach.folder")}
            placeholder={t("attach.folder")}
            value={workspace}
            start={project.workspace?.replace(/[^\\/]+$/, "")}
            onChange={setWorkspace}
            onSubmit={scan}
          >
            <SmallButton primary disabled={!workspace.trim()} onClick={scan}>
              {t("attach.plan")}
            </SmallButton>
          </FolderField>
        </>
      )}
      <TransferView transfer={transfer} onRetry={scan} />
      {stage && ("report" in stage || "undone" in stage) && (
        <div className="zm-line zm-end">
          <SmallButton onClick={transfer.clear}>{t("close")}</SmallButton>
          {attachedTo && (
            <SmallButton primary onClick={() => leaveFor(attachedTo)}>
              {t("attach.open")}
            </SmallButton>
          )}
        </div>
      )}
    </section>
  );
}
