import { useState } from "react";
import { usePolling } from "../hooks";
import { type Result, settle, usePage } from "../host";
import { SmallButton } from "../ui/controls";

const POLL_MS = 150;

/** The worker answers this during an import, when every other call of the page has to wait. */
export function Progress({ waiting = "working", onCancel }: { waiting?: "working" | "loading"; onCancel?(): void }) {
  const { t, memory } = usePage();
  const [progress, setProgress] = useState<Result<"importProgress">>();
  usePolling(POLL_MS, async () => {
    const reply = await settle(() => memory.importProgress({}));
    if (reply.ok && reply.value.running) setProgress(reply.value);
  });
  return (
    <div className="zm-line" role="status">
      <label className="zm-grow zm-hint">
        {progress ? t("import.progress", { done: progress.done, total: progress.total }) : t(waiting)}
        <progress value={progress?.done} max={progress?.total} />
      </label>
      {onCancel && <SmallButton onClick={onCancel}>{t("cancel")}</SmallButton>}
    </div>
  );
}
