/** What a project's memory costs, how much each memory is used, and what happened lately. */

import { useQuery } from "../hooks";
import { usePage } from "../host";
import { type Linking, MemoryLink } from "../projects/MemoryLink";
import { figure, tokens, when } from "../ui/format";
import { Group } from "../ui/Group";
import { Loaded } from "../ui/states";
import { entriesOf } from "./entries";
import { LogRow } from "./LogRow";
import type { Undoing } from "./undoing";

const RECENT = 500;

export function Activity({ undoing, ...linking }: Required<Linking> & { undoing: Undoing }) {
  const { t } = usePage();
  const key = linking.project;
  const stats = useQuery("stats", { key });
  const log = useQuery("log", { key, limit: RECENT });
  return (
    <Loaded query={stats}>
      {(account) => (
        <>
          <p className="zm-hint">{t("usage.cost")}</p>
          <dl className="zm-figures">
            {(["contextCharacters", "toolCharacters", "recallCharacters"] as const).map((part) => (
              <div key={part}>
                <dt className="zm-hint">{t(`usage.${part}`)}</dt>
                <dd>{figure(account[part])}</dd>
              </div>
            ))}
          </dl>
          <p className="zm-hint">
            {account.sideCalls
              ? t("usage.sideCalls", { n: figure(account.sideCalls), tokens: tokens(t, account.usage) })
              : t("usage.noSideCalls")}
          </p>
          <Group open title={t("usage.memories")} items={account.memories}>
            {({ recalls, lastRecalledMs, ...memory }) => (
              <div className="zm-line">
                <span className="zm-grow">
                  <MemoryLink memory={memory} {...linking} />
                </span>
                <span className="zm-hint">
                  {recalls ? t("usage.recalls", { n: recalls, when: when(t, lastRecalledMs ?? 0) }) : t("usage.never")}
                </span>
              </div>
            )}
          </Group>
          <Loaded query={log}>
            {({ events }) => (
              <Group open title={t("usage.log")} items={entriesOf(events)}>
                {(entry) => <LogRow key={entry.changeId} entry={entry} undoing={undoing} {...linking} />}
              </Group>
            )}
          </Loaded>
        </>
      )}
    </Loaded>
  );
}
