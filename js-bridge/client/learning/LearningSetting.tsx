import { Switch, Tag } from "@deepseek-ai/dsh-client-ui-primitives";
import { useAction, useQuery } from "../hooks";
import { usePage } from "../host";
import { ActionError, ErrorCard } from "../ui/states";

export function LearningSetting() {
  const { t, memory, refresh } = usePage();
  const { value: status, error } = useQuery("learningStatus", {});
  const switching = useAction();
  return (
    <section className="zm-stack" aria-label={t("learning.title")}>
      <div className="zm-line zm-button-high">
        <h3>{t("learning.title")}</h3>
        {status?.pinned && <Tag>{t("root.source.config")}</Tag>}
        {status && (
          <span className="zm-end zm-line">
            <Switch
              checked={status.enabled}
              label={t("learning.title")}
              disabled={status.pinned}
              onChange={(enabled) => switching.run(() => memory.setLearning({ enabled }))}
            />
          </span>
        )}
      </div>
      <p className="zm-hint">{t("learning.about")}</p>
      {error && <ErrorCard error={error} onRetry={refresh} />}
      <ActionError action={switching} />
    </section>
  );
}
