import { useState } from "react";
import type { Project } from "../contract";
import { useAction } from "../hooks";
import { usePage } from "../host";
import { SmallButton } from "../ui/controls";
import { FolderField } from "../ui/FolderField";
import { ActionError, ErrorCard } from "../ui/states";

/** Gives a project's memory to another folder, after a rename or a move. */
export function Attach({ project, onAttached }: { project: Project; onAttached(key: string): void }) {
  const { t, memory } = usePage();
  const [workspace, setWorkspace] = useState("");
  const [errors, setErrors] = useState<string[]>([]);
  const attaching = useAction();
  const attach = () =>
    attaching.run(
      () => memory.attachProject({ key: project.key, workspace }),
      (report) => {
        setErrors(report.errors);
        if (report.errors.length === 0) onAttached(report.key);
      },
    );
  return (
    <div className="zm-card zm-stack">
      {project.workspaceMissing && <strong>{t("attach.gone", { path: project.workspace ?? "" })}</strong>}
      <p className="zm-hint">{t("attach.explain")}</p>
      <FolderField
        label={t("attach.folder")}
        placeholder={t("attach.folder")}
        value={workspace}
        onChange={setWorkspace}
        onSubmit={attach}
      >
        <SmallButton primary disabled={!workspace.trim() || attaching.busy} onClick={attach}>
          {t(attaching.busy ? "working" : "attach.do")}
        </SmallButton>
      </FolderField>
      <ActionError action={attaching} />
      {errors[0] && <ErrorCard error={{ code: "import/incomplete", message: errors[0] }} onRetry={attach} />}
    </div>
  );
}
