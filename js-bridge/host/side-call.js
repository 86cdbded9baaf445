/** One question to a conversation's own model, with no tools. It leaves no trace in the session. */

const TIMEOUT_MS = 120_000;

/**
 * A failure has no `reply`, and may still have cost tokens.
 * @param {import("./dsh.js").Context} ctx
 * @param {import("./dsh.js").Agent} agent
 * @param {{system: string, prompt: string, maxTokens: number}} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<{reply?: string, usage?: import("./dsh.js").Usage, problem?: string}>}
 */
export async function askModel(ctx, agent, { system, prompt, maxTokens }, signal) {
  const { provider, model } = agent.session.requestHeader()?.config ?? agent.options;
  const call = {
    provider,
    model,
    system,
    maxTokens,
    messages: [{ role: "user", content: [{ type: "text", text: prompt }] }],
    signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]),
  };
  // Thinking would use up the few tokens that the answer has. A model that cannot do without says so before any request.
  const answer = await stream(ctx, { ...call, reasoningEffort: "off" });
  return answer.problem?.includes("UNSUPPORTED_REASONING_EFFORT") ? stream(ctx, call) : answer;
}

/**
 * @param {import("./dsh.js").Context} ctx
 * @param {object} call
 */
async function stream(ctx, call) {
  /** @type {{reply?: string, usage?: import("./dsh.js").Usage, problem?: string}} */
  const answer = {};
  let text = "";
  try {
    for await (const { type, block, usage, reason } of ctx.get("llm").stream(call)) {
      if (type === "block-end" && block.type === "text") text += block.text;
      if (type === "usage") {
        const inputTokens = (usage.inputTokens ?? 0) + (usage.cacheReadTokens ?? 0);
        answer.usage = { inputTokens, outputTokens: usage.outputTokens ?? 0 };
      }
      if (type === "finish" && ["error", "aborted"].includes(reason.kind)) throw reason.failure ?? reason;
    }
    answer.reply = text;
  } catch (/** @type {import("./dsh.js").Json} */ error) {
    answer.problem = `${error?.message ?? "The call failed"} (${error?.code ?? error?.kind})`;
  }
  return answer;
}
