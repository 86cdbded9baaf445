import { useEffect, useState } from "react";
import { type Result, settle, usePage } from "../host";
import { SmallButton } from "../ui/controls";

const POLL_MS = 150;

export function Progress({ onCancel }: { onCancel(): void }) {
  const { t, memory } = usePage();
  const [progress, setProgress] = useState<Result<"importProgress">>();
  useEffect(() => {
    let watching = true;
    (async () => {
      while (watching) {
        const reply = await settle(() => memory.importProgress({}));
        if (reply.ok && reply.value.running) setProgress(reply.value);
        await new Promise((resume) => setTimeout(resume, POLL_MS));
      }
    })();
    return () => {
      watching = false;
    };
  }, [memory]);
  return (
    <div className="zm-line">
      <label className="zm-grow zm-hint">
        {progress ? t("import.progress", { done: progress.done, total: progress.total }) : t("working")}
        <progress value={progress?.done} max={progress?.total} />
      </label>
      <SmallButton onClick={onCancel}>{t("cancel")}</SmallButton>
    </div>
  );
}
