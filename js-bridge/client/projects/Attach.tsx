import { useState } from "react";
import type { Project } from "../contract";
import { useAction } from "../hooks";
import { usePage } from "../host";
import { TransferView } from "../import/TransferView";
import type { Transfer } from "../import/transfer";
import { SmallButton } from "../ui/controls";
import { FolderField } from "../ui/FolderField";
import { ActionError } from "../ui/states";

interface Props {
  project: Project;
  transfer: Transfer;
  onOpenProject(key: string): void;
}

/** Gives a project's memory to another folder, after a rename or a move: by a link, or as a copy. */
export function Attach({ project, transfer, onOpenProject }: Props) {
  const { t, memory } = usePage();
  const [workspace, setWorkspace] = useState("");
  const linking = useAction();
  const link = () => {
    if (!workspace.trim() || linking.busy) return;
    transfer.clear();
    linking.run(
      () => memory.linkProject({ workspace, key: project.key }),
      () => onOpenProject(project.key),
    );
  };
  const scan = () => {
    linking.clear();
    if (workspace.trim()) transfer.scan({ kind: "attach", key: project.key, workspace });
  };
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
            onSubmit={link}
          >
            <SmallButton primary disabled={!workspace.trim() || linking.busy} onClick={link}>
              {t("link.do")}
            </SmallButton>
            <SmallButton disabled={!workspace.trim() || linking.busy} onClick={scan}>
              {t("attach.plan")}
            </SmallButton>
          </FolderField>
          <ActionError action={linking} />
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
