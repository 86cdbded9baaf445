/** `/memory` in the chat. */

import styles from "../styles.css";

export const COMMAND_NODE = "zcode-memory-command";

interface SessionEvent {
  type: string;
  seq: number;
  data: { name?: string; args?: string; commandId?: string };
}

interface NodeContext {
  key: string;
  id: string;
  state?: { seq: number; line: string };
  start?: { location: unknown };
}

/**
 * dsh keeps its welcome screen while a chat holds nothing but command results. Echoing the typed line, as its own
 * `/goal` does, opens the chat and so shows the answer.
 */
export const commandEcho = {
  kind: COMMAND_NODE,
  target: "chat",
  match: ({ type, data }: SessionEvent) =>
    type === "command/run" && data.name === "memory" ? { id: String(data.commandId), role: "start" } : null,
  start: (_: NodeContext, { event }: { event: SessionEvent }) => ({
    seq: event.seq,
    line: `/memory ${event.data.args?.trim() ?? ""}`.trimEnd(),
  }),
  update: ({ state }: NodeContext) => state,
  buildViewNode({ key, id, state, start }: NodeContext) {
    if (!state) return null;
    const location = start?.location ?? { kind: "unresolved" };
    const justBeforeTheAnswer = state.seq - 0.1;
    return {
      key,
      id,
      kind: COMMAND_NODE,
      target: "chat",
      anchorSeq: justBeforeTheAnswer,
      location,
      visibility: "visible",
      data: state,
    };
  },
};

export function CommandLine({ node }: { node: { data: { line: string } } }) {
  return (
    <div className="zm">
      <style>{styles}</style>
      <p className="zm-bubble">{node.data.line}</p>
    </div>
  );
}
