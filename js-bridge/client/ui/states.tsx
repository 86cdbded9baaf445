/** Loading, error and notice states. */

import { Button } from "@deepseek-ai/dsh-client-ui-primitives";
import type { ReactNode } from "react";
import type { Action, Query } from "../hooks";
import { type Failure, usePage } from "../host";
import { en } from "../locales/en";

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
      <Button size="sm" variant="outline" onClick={onRetry}>
        {t("retry")}
      </Button>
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
