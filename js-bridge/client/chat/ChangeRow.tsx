/** What a turn or a tidy wrote, with one Undo. Only the log says what is undone, so that holds after a restart. */

import { Tag } from "@deepseek-ai/dsh-client-ui-primitives";
import { Fragment } from "react";
import { useUndoing, whyStanding } from "../activity/undoing";
import type { Change, ChangedMemory, MemoryRef } from "../contract";
import { usePage } from "../host";
import { idOf } from "../projects/names";
import { SmallButton } from "../ui/controls";
import { tokens } from "../ui/format";
import { ActionError } from "../ui/states";
import { useChangeLog } from "./changeLog";
import { MemoryText, useOpenMemory } from "./MemoryText";
import type { Learnt } from "./records";

type Written = ChangedMemory & { changeIds: string[] };
type Label = ChangedMemory["kind"] | "learnt";

/** Each memory once under each label. Changing what the same turn saved is no news. */
function byLabel(changes: Change[], learnt: Learnt[]) {
  const groups = new Map<Label, Map<string, Written>>();
  const add = ({ changeId, memories }: Change, fixed?: Label) => {
    for (const memory of memories) {
      const id = idOf(memory);
      const label = fixed ?? (memory.kind === "changed" && groups.get("saved")?.has(id) ? "saved" : memory.kind);
      const group = groups.get(label) ?? new Map();
      groups.set(label, group.set(id, { ...memory, changeIds: [...(group.get(id)?.changeIds ?? []), changeId] }));
    }
  };
  for (const change of changes) add(change);
  for (const { change } of learnt) add(change, "learnt");
  return [...groups].map(([label, group]) => ({ label, memories: [...group.values()] }));
}

export function ChangeRow({ changes = [], learnt = [] }: { changes?: Change[]; learnt?: Learnt[] }) {
  const { t, refresh } = usePage();
  const changeIds = [...changes, ...learnt.map(({ change }) => change)].map(({ changeId }) => changeId);
  const log = useChangeLog(changeIds);
  const { opened, link } = useOpenMemory();
  const undoing = useUndoing();

  const events = log.value ?? [];
  const standing = events.filter(({ undone }) => !undone);
  const isUndone = ({ key, name, changeIds }: Written) => {
    const own = events.filter((e) => e.key === key && e.name === name && changeIds.includes(e.changeId ?? ""));
    return own.length > 0 && own.every(({ undone }) => undone);
  };
  const stands = ({ key, name }: MemoryRef) => standing.some((e) => e.key === key && e.name === name);
  const { movedBack, leftAlone = [] } = undoing.outcome ?? {};
  const why = whyStanding(t, { movedBack: standing.length ? movedBack : [], leftAlone: leftAlone.filter(stands) });
  const usages = learnt.flatMap(({ usage }) => usage ?? []);
  let status = "";
  if (log.error) status = t("change.unknown");
  else if (log.value?.length === 0) status = t("change.unlogged");
  else if (standing.length < events.length) status = t(standing.length ? "change.partly" : "change.undone");
  return (
    <section className="zm-row" aria-label={t("chat.changes")}>
      <div className="zm-parts zm-button-high">
        <Tag tone="neutral">{t("chat.lead")}</Tag>
        {byLabel(changes, learnt).map(({ label, memories }) => (
          <span key={label} className="zm-names">
            {t(`event.${label}`)}{" "}
            {memories.map((each) => (
              <Fragment key={idOf(each)}>
                {each.from && <span>{each.from.name.replace(/\.md$/, "")} → </span>}
                {isUndone(each) ? <del>{link(each)}</del> : link(each)}
              </Fragment>
            ))}
            {label === "learnt" && usages.length > 0 && <span>({tokens(t, ...usages)})</span>}
          </span>
        ))}
        <span role="status">{status}</span>
        {log.error && <SmallButton onClick={refresh}>{t("retry")}</SmallButton>}
        {standing.length > 0 && (
          <SmallButton disabled={undoing.action.busy} onClick={() => undoing.run(...changeIds)}>
            {t("undo")}
          </SmallButton>
        )}
      </div>
      {why && <p role="alert">{why}</p>}
      <ActionError action={undoing.action} />
      {opened && <MemoryText key={idOf(opened)} memory={opened} />}
    </section>
  );
}
