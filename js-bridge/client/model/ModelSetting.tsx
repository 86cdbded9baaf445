import { Tag } from "@deepseek-ai/dsh-client-ui-primitives";
import { useState } from "react";
import type { ModelStatus } from "../contract";
import { useAction, useLastKnown, useLoad, usePolling } from "../hooks";
import { usePage } from "../host";
import { Dialog, SmallButton } from "../ui/controls";
import { size } from "../ui/format";
import { ActionError, Detail, ErrorCard } from "../ui/states";

const POLL_MS = 300;

/** The worker holds the whole state, so a reload or a second tab shows the same download. */
export function ModelSetting() {
  const { t, memory, refresh } = usePage();
  const [asked, setAsked] = useState(0);
  const askAgain = () => setAsked((last) => last + 1);
  const query = useLoad(`${asked}`, (signal) => memory.modelStatus({}, signal));
  const status = useLastKnown(query.value);
  const installing = useAction();
  const removing = useAction();
  const [confirming, setConfirming] = useState(false);
  usePolling(POLL_MS, async () => {
    if (status?.state === "installing" && !query.loading) askAgain();
  });
  // It takes its room at once, so that no button slides under a pointer that was aimed at the list below.
  if (!status)
    return (
      <section className="zm-stack" aria-label={t("model.title")}>
        <div className="zm-line zm-button-high">
          <h3>{t("model.title")}</h3>
        </div>
        {query.error ? (
          <ErrorCard error={query.error} onRetry={refresh} />
        ) : (
          <p className="zm-hint">{t("model.checking")}</p>
        )}
      </section>
    );

  const { state } = status;
  const busy = installing.busy || removing.busy;
  const lacking = state === "absent" || state === "damaged";
  const install = () => {
    removing.clear();
    installing.run(() => memory.installModel({}));
  };
  const remove = () => {
    installing.clear();
    removing.run(() => memory.removeModel({}));
  };
  const left = size(status.downloadBytes - status.downloadedBytes);
  return (
    <section className="zm-stack" aria-label={t("model.title")}>
      <div className="zm-line zm-button-high">
        <h3>{t("model.title")}</h3>
        <Tag tone={state === "damaged" ? "warning" : "neutral"}>{t(`model.state.${state}`)}</Tag>
        <span className="zm-end zm-line">
          {state !== "installing" && (state !== "absent" || status.downloadedBytes > 0) && (
            <SmallButton disabled={busy} onClick={() => setConfirming(true)}>
              {t("model.remove")}
            </SmallButton>
          )}
          {lacking && (
            <SmallButton disabled={busy} onClick={install}>
              {t(status.downloadedBytes > 0 ? "model.resume" : "model.install", { size: left })}
            </SmallButton>
          )}
        </span>
      </div>
      {state === "installing" ? (
        <Download status={status} onCancel={remove} />
      ) : (
        <p className="zm-hint">{t(`model.about.${state}`, { size: size(status.installedBytes) })}</p>
      )}
      {status.problem && <Detail message={status.problem} />}
      {status.error && !busy && <ErrorCard error={status.error} onRetry={install} />}
      <ActionError action={installing} onRetry={install} />
      <ActionError action={removing} onRetry={remove} />
      {confirming && (
        <Dialog
          title={t("model.remove.title")}
          description={t("model.remove.description", { size: size(status.downloadBytes) })}
          confirm={t("model.remove")}
          onConfirm={remove}
          onClose={() => setConfirming(false)}
        />
      )}
    </section>
  );
}

function Download({ status, onCancel }: { status: ModelStatus; onCancel(): void }) {
  const { t } = usePage();
  const { downloadedBytes: done, downloadBytes: total } = status;
  return (
    <div className="zm-line">
      <label className="zm-grow zm-hint">
        {done < total ? t("model.progress", { done: size(done), total: size(total) }) : t("model.converting")}
        <progress value={done} max={total} />
      </label>
      <SmallButton onClick={onCancel}>{t("cancel")}</SmallButton>
    </div>
  );
}
