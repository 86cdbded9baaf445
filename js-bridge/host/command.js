/** `/memory` in the chat. */

import { askModel } from "./side-call.js";

/**
 * @param {import("./dsh.js").Context} ctx
 * @param {import("./worker-client.js").WorkerClient} worker
 * @param {import("./turn-records.js").TurnRecords} records
 */
export function registerCommand(ctx, worker, records) {
  /**
   * @param {string} method
   * @param {object} params
   */
  async function call(method, params) {
    const reply = await worker.call(method, params);
    if (!reply.ok) throw new Error(reply.error.message);
    return reply.value;
  }

  /**
   * @param {import("./dsh.js").Agent} agent
   * @param {AbortSignal | undefined} signal
   */
  async function tidy(agent, signal) {
    const { session } = agent;
    const workspace = session.header.cwd;
    const { text, request } = await call("prepareTidy", { workspace });
    if (!request) return text;
    const { reply, usage, problem } = await askModel(ctx, agent, request, signal);
    if (problem) return `${text}\n\nThe model could not be asked for merges: ${problem}`;
    const answer = { workspace, conversation: session.id, ticket: request.ticket, reply, usage };
    const { proposals, text: outcome } = await call("proposeTidy", answer);
    // By the conversation and the time, the row finds in the log what was accepted.
    const proposed = { proposals, usage, conversation: session.id, atMs: Date.now() };
    if (proposals.length && !(await records.add(session, "tidy", proposed, null)))
      return `${text}\n\nThe chat could not show the model's proposals. Nothing was changed.`;
    return `${text}\n\n${outcome}`;
  }

  ctx.commands.register({
    name: "memory",
    description: "Show, search or tidy this project's memory",
    input: { hint: "words to search for, or tidy" },
    async handler({ rawInput: input = "", agent, signal }) {
      try {
        if (input.trim().toLowerCase() === "tidy") return { kind: "success", text: await tidy(agent, signal) };
        const { text } = await call("runCommand", { workspace: agent.session.header.cwd, input });
        return { kind: "success", text };
      } catch (error) {
        return { kind: "error", text: /** @type {Error} */ (error).message };
      }
    },
  });
}
