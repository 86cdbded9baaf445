/** The changes that stand, in every project. They are outside the projects, since a change may leave one unlisted. */

import { useState } from "react";
import { useQuery } from "../hooks";
import { usePage } from "../host";
import type { Linking } from "../projects/MemoryLink";
import { useNames } from "../store";
import { reveal, SmallButton } from "../ui/controls";
import { Group } from "../ui/Group";
import { ActionError, Detail, Loaded, Notice } from "../ui/states";
import { entryOf } from "./entries";
import { LogRow } from "./LogRow";
import { type Undoing, type Undone, whyStanding } from "./undoing";

const FIRST = 50;
// The contract's limit.
const MOST = 20_000;

export function RecentChanges({ undoing, onSelect }: Pick<Linking, "onSelect"> & { undoing: Undoing }) {
  const { t } = usePage();
  const [open, setOpen] = useState(false);
  const [limit, setLimit] = useState(FIRST);
  const listed = useQuery("listChanges", open ? { limit } : null);
  return (
    <>
      {undoing.action.busy && <Notice>{t("working")}</Notice>}
      {undoing.outcome && <Outcome outcome={undoing.outcome} onClose={undoing.clear} />}
      <ActionError action={undoing.action} />
      <details className="zm-group" onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>{t("changes.title")}</summary>
        {open && (
          <Loaded query={listed}>
            {({ changes }) =>
              changes.length ? (
                <ul ref={reveal} aria-label={t("changes.title")}>
                  {changes.map((change) => (
                    <li key={change.changeId}>
                      <LogRow entry={entryOf(change)} undoing={undoing} onSelect={onSelect} />
                    </li>
                  ))}
                  {changes.length === limit && limit < MOST && (
                    <li>
                      <SmallButton onClick={() => setLimit(Math.min(limit * 4, MOST))}>
                        {t("changes.older")}
                      </SmallButton>
                    </li>
                  )}
                </ul>
              ) : (
                <p className="zm-empty">{t("changes.none")}</p>
              )
            }
          </Loaded>
        )}
      </details>
    </>
  );
}

function Outcome({ outcome, onClose }: { outcome: Undone; onClose(): void }) {
  const { t } = usePage();
  const { fileName } = useNames();
  const { undone, leftAlone, movedBack, memoryRoot, errors = [] } = outcome;
  const stands = leftAlone.length + errors.length > 0;
  const summary = stands ? (undone.length ? "change.partly" : "change.notUndone") : "change.undone";
  return (
    <section ref={reveal} className="zm-stack" aria-label={t("changes.outcome")}>
      <Notice warn={stands} action={<SmallButton onClick={onClose}>{t("close")}</SmallButton>}>
        {whyStanding(t, { movedBack, leftAlone: [] }) || t(summary)}
      </Notice>
      {memoryRoot && <Notice warn>{t("share.undone")}</Notice>}
      <Group open title={t("import.errors")} items={errors}>
        {(error) => <Detail message={error} />}
      </Group>
      <Group open title={t("changes.leftAlone")} items={leftAlone}>
        {fileName}
      </Group>
    </section>
  );
}
