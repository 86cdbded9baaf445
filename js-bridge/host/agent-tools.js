/** Registers the contract's tools. The worker checks their arguments and writes their replies. */

const NOT_SHOWN =
  "\nThe chat could not show the button. The user can move it in Settings, or with `zcode-memory promote`.";

/**
 * @param {import("./dsh.js").Context} ctx
 * @param {import("./dsh.js").Contract} contract
 * @param {import("./turn-calls.js").TurnCalls} turns
 * @param {import("./turn-records.js").TurnRecords} records
 */
export function registerTools(ctx, contract, turns, records) {
  for (const [tool, { description, parameters }] of Object.entries(contract.tools)) {
    ctx.tools.register({
      name: tool,
      description,
      parameters,
      output: {
        schema: { type: "string" },
        render: (/** @type {unknown} */ _args, /** @type {string} */ text) => [{ type: "text", text }],
      },
      async execute(/** @type {unknown} */ args, /** @type {import("./dsh.js").Execution} */ { agent, signal }) {
        if (!agent) throw new Error("The memory tools work only inside a conversation.");
        const { session } = agent;
        const readOnly = ctx.get("sandboxPolicy")?.resolve({ session }).mode === "read-only";
        const params = {
          workspace: session.header.cwd,
          conversation: session.id,
          tool,
          arguments: args ?? {},
          readOnly,
        };
        const reply = await turns.call(session.id, "runTool", params, { signal });
        if (reply.ok) {
          const { text, offer, change } = reply.value;
          if (change) await records.add(session, "change", change);
          // A record, since a tool called from code under the `ptc` preset has no result of its own in the chat.
          return !offer || (await records.add(session, "offer", offer)) ? text : text + NOT_SHOWN;
        }
        // dsh shows a tool's error to the model, and the turn goes on.
        const doubt =
          reply.error.code === "worker/timeout" ? " The call may still take effect; check before you repeat it." : "";
        throw new Error(reply.error.message + doubt);
      },
    });
  }
}
