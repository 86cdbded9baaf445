/** Loading, error and notice states. */

import type { ReactNode } from "react";
import type { Action, Query } from "../hooks";
import { type Failure, usePage } from "../host";
import { en } from "../locales/en";
import { reveal, SmallButton } from "./controls";

const isText = (key: string): key is keyof typeof en => key in en;

export function ErrorCard({ error, onRetry, onClose }: { error: Failure; onRetry?(): void; onClose?(): void }) {
  const { t } = usePage();
  const title = [`error.${error.code}`, `error.${error.code.split("/")[0]}`].find(isText);
  const cause = [`errno.${error.details?.errno}`, `cause.${error.code}`].find(isText);
  const handler = onRetry ?? onClose;
  return (
    <div className="zm-notice zm-error" role="alert">
      <div>
        <strong>{t(title ?? "error")}</strong>
        {cause && <p>{t(cause)}</p>}
        <Detail message={error.message} />
      </div>
      <SmallButton onClick={() => handler?.()}>{t(onRetry ? "retry" : "close")}</SmallButton>
    </div>
  );
}

/** The worker's own words. They are English, so they only ever follow a text in the page's language. */
export function Detail({ message }: { message: string }) {
  const { t } = usePage();
  return <p className="zm-detail">{t("detail", { message })}</p>;
}

/** `onRetry` comes from the present render, so it sends what the user has corrected since. */
export function ActionError({ action, onRetry }: { action: Action; onRetry?(): void }) {
  if (!action.error) return null;
  return (
    <div ref={reveal}>
      <ErrorCard error={action.error} onRetry={onRetry} onClose={action.clear} />
    </div>
  );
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
