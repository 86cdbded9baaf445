/** `/memory` in the chat. */

import { chatNode } from "./nodes";

/**
 * dsh keeps its welcome screen while a chat holds nothing but command results. Echoing the typed line just before the
 * answer, as its own `/goal` does, opens the chat and so shows the answer.
 */
export const commandEcho = chatNode<{ name?: string; args?: string }>(
  "zcode-memory-command",
  { offset: -0.1 },
  ({ type, data }) =>
    type === "command/run" && data?.name === "memory"
      ? { line: `/memory ${data.args?.trim() ?? ""}`.trimEnd() }
      : undefined,
);

export function CommandLine({ node }: { node: { data: { line: string } } }) {
  return (
    <div className="zm">
      <p className="zm-bubble">{node.data.line}</p>
    </div>
  );
}
