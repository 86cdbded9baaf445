import { useState } from "react";
import { ErasedNotice } from "../files/Purge";
import { useAction, useQuery } from "../hooks";
import { type Result, usePage } from "../host";
import { UndoneView } from "../import/outcomes";
import { UndoButton } from "../import/UndoButton";
import { useStore } from "../store";
import { SmallButton } from "../ui/controls";
import { Group } from "../ui/Group";
import { ActionError, ErrorCard, Notice } from "../ui/states";
import { FindingRow, findingText } from "./FindingRow";
import type { Open } from "./selection";

type Outcome = { repair: Result<"doctor"> } | { undone: Result<"undoImport"> };

export function Findings({ project: key, onOpen }: { project: string; onOpen: Open }) {
  const { t, memory, refresh } = usePage();
  const { root } = useStore();
  const checked = useQuery("doctor", { key });
  const [outcome, setOutcome] = useState<Outcome>();
  const [removal, setRemoval] = useState<Result<"removeSecrets">>();
  const action = useAction();
  const findings = checked.value?.findings ?? [];
  const only = findings.filter(({ fixable }) => fixable).map(({ id }) => id);

  const repair = () =>
    action.run(
      () => memory.doctor({ key, fix: true, only, expectedRoot: root }),
      (repair) => setOutcome({ repair }),
    );
  const undo = (importId: string) =>
    action.run(
      () => memory.undoImport({ importId }),
      (undone) => setOutcome({ undone }),
    );
  const fix = only.length > 0 && (
    <SmallButton disabled={action.busy} onClick={repair}>
      {t("doctor.fix", { n: only.length })}
    </SmallButton>
  );
  return (
    <>
      {checked.error && <ErrorCard error={checked.error} onRetry={refresh} />}
      <Group warn title={t("doctor.title")} items={findings} intro={fix}>
        {(finding) => <FindingRow key={finding.id} finding={finding} onOpen={onOpen} onSecretsRemoved={setRemoval} />}
      </Group>
      {outcome &&
        ("repair" in outcome ? <Repaired {...outcome.repair} onUndo={undo} /> : <UndoneView undone={outcome.undone} />)}
      {removal && <ErasedNotice done={t("secret.done", { name: removal.name })} elsewhere={removal.elsewhere} />}
      <ActionError action={action} />
    </>
  );
}

function Repaired(props: Result<"doctor"> & { onUndo(importId: string): void }) {
  const { t } = usePage();
  const { fixed, missed = [], importId, onUndo } = props;
  return (
    <>
      <Notice action={importId && <UndoButton importId={importId} onUndo={onUndo} />}>
        {t("doctor.fixed", { n: fixed.length })} {missed.length > 0 && t("doctor.missed", { n: missed.length })}
      </Notice>
      <Group open title={t("doctor.repaired")} items={fixed}>
        {(finding) => `${finding.name} · ${findingText(t, finding)}`}
      </Group>
    </>
  );
}
