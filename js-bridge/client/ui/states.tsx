/** Loading, error and notice states. */

import type { ReactNode } from "react";
import type { Action, Query } from "../hooks";
import { type Failure, usePage } from "../host";
import { en } from "../locales/en";
import { SmallButton } from "./controls";

export function ErrorCard({ error, onRetry }: { error: Failure; onRetry(): void }) {
  const { t } = usePage();
  const family = error.code.split("/")[0];
  const title = [`error.${error.code}`, `error.${family}`].find((key): key is keyof typeof en => key in en);
  return (
    <div className="zm-notice zm-error" role="alert">
      <div>
        <strong>{t(title ?? "error")}</strong>
        <p className="zm-hint">{error.message}</p>
      </div>
      <SmallButton onClick={onRetry}>{t("retry")}</SmallButton>
    </div>
  );
}

export function ActionError({ action }: { action: Action }) {
  return action.error ? <ErrorCard error={action.error} onRetry={action.retry} /> : null;
}

export function Loaded<T>({ query, children }: { query: Query<T>; children(value: T): ReactNode }) {
  const { t, refresh } = usePage();
  if (query.error) return <ErrorCard error={query.error} onRetry={refresh} />;
  if (query.value !== undefined) return children(query.value);
  return (
    <p className="zm-empty" role="status">
      {t("loading")}
    </p>
  );
}

export function Notice({ warn, action, children }: { warn?: boolean; action?: ReactNode; children: ReactNode }) {
  return (
    <div className={warn ? "zm-notice zm-warn" : "zm-notice"} role="status">
      <div>{children}</div>
      {action}
    </div>
  );
}

export function UndoNotice({ busy, onUndo, children }: { busy: boolean; onUndo(): void; children: ReactNode }) {
  const { t } = usePage();
  const undo = (
    <SmallButton disabled={busy} onClick={onUndo}>
      {t("undo")}
    </SmallButton>
  );
  return <Notice action={undo}>{children}</Notice>;
}
