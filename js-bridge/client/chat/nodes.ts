/** Turns one event of a session into one row of the chat. */

export interface SessionEvent<Data> {
  type: string;
  seq: number;
  data?: Data;
}

interface NodeContext {
  key: string;
  id: string;
  state?: { seq: number; data: object };
  start?: { location: unknown };
}

/**
 * `read` gives the row's data, or nothing for an event without a row. dsh runs it outside any error boundary, on logs of
 * any version. `offset` places the row among the events around its own.
 */
export function chatNode<Data>(
  kind: string,
  { offset, ...placing }: { offset: number; groupTree?: "input" },
  read: (event: SessionEvent<Data>) => object | undefined,
) {
  return {
    kind,
    target: "chat",
    match: (event: SessionEvent<Data>) => (read(event) ? { id: String(event.seq), role: "start" } : null),
    start: (_: NodeContext, { event }: { event: SessionEvent<Data> }) => ({ seq: event.seq, data: read(event) }),
    update: ({ state }: NodeContext) => state,
    buildViewNode({ key, id, state, start }: NodeContext) {
      if (!state) return null;
      const location = start?.location ?? { kind: "unresolved" };
      const place = { target: "chat", anchorSeq: state.seq + offset, location, visibility: "visible", ...placing };
      return { key, id, kind, ...place, data: state.data };
    },
  };
}
