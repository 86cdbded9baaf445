import { Tag } from "@deepseek-ai/dsh-client-ui-primitives";
import { useState } from "react";
import type { Status } from "../contract";
import { useAction, useLoad } from "../hooks";
import { usePage } from "../host";
import { SmallButton } from "../ui/controls";
import { FolderField } from "../ui/FolderField";
import { ActionError } from "../ui/states";

/** Without `status` the root is broken, and this is how the user mends it. */
export function RootSetting({ status }: { status?: Status }) {
  const { t, memory, session } = usePage();
  const [draft, setDraft] = useState<string>();
  const saving = useAction();
  const opening = useAction(false);
  const canOpen = useLoad("", () => session()?.canOpenWorkspacePath()).value;
  const pinned = status?.source === "config";
  const changed = draft !== undefined && draft !== status?.memoryRoot;
  const save = (memoryRoot: string) =>
    saving.run(
      () => memory.setRoot({ memoryRoot }),
      () => setDraft((latest) => (latest === draft ? undefined : latest)),
    );
  return (
    <section className="zm-stack" aria-label={t("root.title")}>
      <div className="zm-line">
        <h3>{t("root.title")}</h3>
        {status && <Tag>{t(`root.source.${status.source}`)}</Tag>}
        <span className="zm-end zm-line">
          {status && canOpen && (
            <SmallButton onClick={() => opening.run(() => session()?.openWorkspacePath({ path: status.realRoot }))}>
              {t("root.open")}
            </SmallButton>
          )}
          {(!status || status.source === "settings") && (
            <SmallButton disabled={saving.busy} onClick={() => save("")}>
              {t("root.reset")}
            </SmallButton>
          )}
        </span>
      </div>
      <FolderField
        label={t("root.title")}
        value={draft ?? status?.memoryRoot ?? ""}
        readOnly={pinned}
        start={status?.memoryRoot}
        onChange={setDraft}
        onSubmit={() => changed && save(draft)}
      >
        {!pinned && (
          <SmallButton primary disabled={!changed || saving.busy} onClick={() => save(draft ?? "")}>
            {t(saving.busy ? "saving" : "save")}
          </SmallButton>
        )}
      </FolderField>
      {(pinned || changed) && <p className="zm-hint">{t(pinned ? "root.pinned" : "root.notMoved")}</p>}
      <ActionError action={saving} onRetry={changed ? () => save(draft) : undefined} />
      <ActionError action={opening} />
    </section>
  );
}
