import { Tag } from "@deepseek-ai/dsh-client-ui-primitives";
import { useState } from "react";
import type { Finding } from "../contract";
import { useAction, useQuery } from "../hooks";
import { type Reply, type Result, usePage } from "../host";
import { SmallButton } from "../ui/controls";
import { Group } from "../ui/Group";
import { ActionError, ErrorCard, UndoNotice } from "../ui/states";

export function Findings({ project: key, onOpen }: { project: string; onOpen(name: string): void }) {
  const { t, memory, refresh } = usePage();
  const checked = useQuery("doctor", { key });
  const [repair, setRepair] = useState<Result<"doctor">>();
  const action = useAction();
  const findings = checked.value?.findings ?? [];
  const fixable = findings.filter((finding) => finding.fixable).length;

  async function undo(): Promise<Reply<unknown>> {
    for (const { name, revision } of repair?.revisions ?? []) {
      const reply = await (revision ? memory.restore({ key, revision }) : memory.deleteMemory({ key, name }));
      if (!reply.ok) return reply;
    }
    return { ok: true, value: null };
  }

  const fix = fixable > 0 && (
    <SmallButton disabled={action.busy} onClick={() => action.run(() => memory.doctor({ key, fix: true }), setRepair)}>
      {t("doctor.fix", { n: fixable })}
    </SmallButton>
  );
  return (
    <>
      {checked.error && <ErrorCard error={checked.error} onRetry={refresh} />}
      <Group warn title={t("doctor.title")} items={findings} intro={fix}>
        {(finding) => <FindingRow finding={finding} onOpen={onOpen} />}
      </Group>
      {repair && (
        <UndoNotice busy={action.busy} onUndo={() => action.run(undo, () => setRepair(undefined))}>
          {t("doctor.fixed", { n: repair.fixed.length })}
        </UndoNotice>
      )}
      <ActionError action={action} />
    </>
  );
}

function FindingRow({ finding, onOpen }: { finding: Finding; onOpen(name: string): void }) {
  const { t } = usePage();
  const { kind, name, line = 0, target = "", reference } = finding;
  // For these kinds only the worker's own words hold the cause.
  const cause = ["invalid-frontmatter", "unreadable"].includes(kind) && finding.message;
  return (
    <>
      <div className="zm-line">
        <button type="button" className="zm-link zm-clip" onClick={() => onOpen(name)}>
          {line ? `${name}:${line}` : name}
        </button>
        {finding.fixable && <Tag tone="info">{t("doctor.fixable")}</Tag>}
      </div>
      <p className="zm-hint">
        {t(`finding.${kind}`, { target })} {reference && t(`reference.${reference}`)} {cause}
      </p>
    </>
  );
}
