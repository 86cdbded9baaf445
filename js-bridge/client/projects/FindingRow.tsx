import { Tag } from "@deepseek-ai/dsh-client-ui-primitives";
import { useState } from "react";
import type { Finding, FindingKind } from "../contract";
import { EntryQuestion } from "../files/EntryQuestion";
import { useAction } from "../hooks";
import { type Result, type Translate, usePage } from "../host";
import { useStore } from "../store";
import { Dialog, SmallButton } from "../ui/controls";
import { ActionError, Detail } from "../ui/states";
import type { Open } from "./selection";

/** For these, the worker's own words add something, such as the line of a YAML error or the kind of a key. */
const WITH_DETAIL: FindingKind[] = ["invalid-frontmatter", "unreadable", "encoding", "secret", "history-damaged"];

export function findingText(t: Translate, { kind, line, target = "", reference }: Finding): string {
  if (kind === "secret" && !line) return t("finding.secret.history");
  const text = t(`finding.${kind}`, { target });
  return reference ? `${text} ${t(`reference.${reference}`)}` : text;
}

interface Props {
  finding: Finding;
  onSecretsRemoved(removal: Result<"removeSecrets">): void;
}

export function FindingRow({ finding, onOpen, onSecretsRemoved }: Props & { onOpen: Open }) {
  const { t } = usePage();
  const { key, kind, name, line, target = "", entry, description = "" } = finding;
  const asks = kind === "stale-entry" && !finding.fixable && entry !== undefined;
  return (
    <>
      <div className="zm-line">
        {kind !== "history-damaged" && (
          <button type="button" className="zm-link zm-clip" onClick={() => onOpen({ name, focus: true })}>
            {line ? `${name}:${line}` : name}
          </button>
        )}
        {finding.fixable && <Tag tone="info">{t("doctor.fixable")}</Tag>}
      </div>
      {asks ? (
        <EntryQuestion file={{ key, name: target }} entry={entry} description={description} />
      ) : (
        <p className="zm-hint">{findingText(t, finding)}</p>
      )}
      {WITH_DETAIL.includes(kind) && <Detail message={finding.message} />}
      {kind === "secret" && <RemoveSecrets finding={finding} onSecretsRemoved={onSecretsRemoved} />}
    </>
  );
}

function RemoveSecrets({ finding, onSecretsRemoved }: Props) {
  const { t, memory } = usePage();
  const { root } = useStore();
  const action = useAction();
  // The version is the one at the click, though the list may load again behind the question.
  const [asked, setAsked] = useState<Finding>();
  const remove = ({ key, name, version }: Finding) =>
    action.run(
      () => memory.removeSecrets({ key, name, expectedVersion: version ?? null, expectedRoot: root }),
      onSecretsRemoved,
    );
  return (
    <>
      <SmallButton disabled={action.busy} onClick={() => setAsked(finding)}>
        {t("secret.remove")}
      </SmallButton>
      <ActionError action={action} />
      {asked && (
        <Dialog
          title={t("secret.title")}
          description={t("secret.explain", { name: asked.name })}
          confirm={t("secret.confirm")}
          onConfirm={() => remove(asked)}
          onClose={() => setAsked(undefined)}
        />
      )}
    </>
  );
}
