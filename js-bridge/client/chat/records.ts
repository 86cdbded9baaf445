/** Gathers each turn's records, which host/turn-records.js left in the session's log. */

import { PACKAGE } from "../../host/descriptors.js";
import type { Change, Offer, TidyProposal, Usage } from "../contract";

export const RECORDS = "zcode-memory-records";
export const PREFIX = `plugin:${PACKAGE}/`;

export interface Learnt {
  change: Change;
  usage?: Usage;
}

/** From `/memory tidy`, outside any turn. */
export interface Proposed {
  proposals: TidyProposal[];
  usage?: Usage;
  conversation: string;
  atMs: number;
}

/** By kind, oldest first. */
export interface Records {
  change?: Change[];
  learnt?: Learnt[];
  offer?: Offer[];
}

interface SessionEvent {
  type: string;
  data?: { turn?: number; value?: unknown };
}

interface Gathered {
  state?: { turn?: number; records: Record<string, unknown[]> };
}

/** dsh runs these outside any error boundary, on logs of any version, so they assume nothing of a record. */
export const turnRecords = {
  kind: RECORDS,
  match({ type, data }: SessionEvent) {
    const role = type === "turn/start" ? "start" : type.startsWith(PREFIX) && "update";
    return role && typeof data?.turn === "number" ? { id: String(data.turn), role } : null;
  },
  start: (_: Gathered, { event }: { event: SessionEvent }) => ({ turn: event.data?.turn, records: {} }),
  update({ state }: Gathered, { event }: { event: SessionEvent }) {
    const kind = event.type.slice(PREFIX.length);
    const earlier = state?.records[kind];
    const values = [...(Array.isArray(earlier) ? earlier : []), event.data?.value];
    return { turn: event.data?.turn, records: { ...state?.records, [kind]: values } };
  },
  buildLocationData: ({ state }: Gathered, scope: string) =>
    scope === "turn" && state ? { kind: "turn", turn: state.turn, key: RECORDS, value: state.records } : null,
};
