import type { Change, TidyProposal } from "../contract";
import { useLoad } from "../hooks";
import { usePage } from "../host";
import { idOf, isAbsent } from "../projects/names";
import type { Proposed } from "./records";

export type ProposalStanding = "open" | "applied" | "outdated";

const MAX_EVENTS = 20_000;

/** Tells this card's changes from those of another card in the conversation. */
export const originOf = ({ atMs }: Proposed) => String(atMs);

/** What has become of a tidy's proposals. Only the files and the log say, so it holds after a restart. */
export function useTidying(proposed: Proposed) {
  const { proposals, conversation, atMs } = proposed;
  const { memory } = usePage();
  return useLoad<{ standings: ProposalStanding[]; changes: Change[] }>(`${conversation}@${atMs}`, async (signal) => {
    const log = await memory.log({ conversation, limit: MAX_EVENTS }, signal);
    if (!log.ok) return log;
    const rewrites = proposals.flatMap(({ rewrites }) => rewrites);
    const versions = new Map<string, string | undefined>();
    // One after the other, to leave dsh its connections.
    for (const { key, name } of rewrites) {
      const read = await memory.readFile({ key, name }, signal);
      if (!read.ok && !isAbsent(read.error)) return read;
      versions.set(idOf({ key, name }), read.ok ? read.value.version : undefined);
    }

    const changes = new Map<string, Change>();
    const tidied = new Set<string>();
    for (const { key, name = "", kind, via, changeId, undone, origin, atMs: then } of log.value.events.reverse()) {
      // A change made by an earlier release has no origin.
      const isOwn = origin ? origin === originOf(proposed) : then >= atMs;
      if (via !== "tidy" || !changeId || !isOwn) continue;
      const memories = [...(changes.get(changeId)?.memories ?? []), { key, name, kind }];
      changes.set(changeId, { changeId, memories });
      if (!undone) tidied.add(idOf({ key, name }));
    }
    const standingOf = ({ rewrites }: TidyProposal): ProposalStanding => {
      if (rewrites.every((each) => versions.get(idOf(each)) === each.expectedVersion)) return "open";
      return rewrites.every((each) => tidied.has(idOf(each))) ? "applied" : "outdated";
    };
    const ours = [...changes.values()].filter(({ memories }) => memories.some((each) => versions.has(idOf(each))));
    return { ok: true, value: { standings: proposals.map(standingOf), changes: ours } };
  });
}
