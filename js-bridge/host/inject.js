/** Adds the memory context and recalled memories to a step's messages. Earlier messages are never touched. */

import { randomUUID } from "node:crypto";

/** @typedef {import("./dsh.js").Message} Message */

const CONTEXT = "dsh-zcode-memory/memory-context";
const RECALL = "dsh-zcode-memory/memory-recall";
const RECALL_MS = 1000;

/**
 * @param {import("./dsh.js").Context} ctx
 * @param {import("./turn-calls.js").TurnCalls} turns
 * @param {boolean} autoRecall
 */
export function injectMemory(ctx, turns, autoRecall) {
  /**
   * @param {import("./dsh.js").PreStep} step
   * @param {Message[]} entering
   */
  async function memoryMessages({ agent: { session }, signal }, entering) {
    const workspace = session.header.cwd;
    const visible = visibleSources(session);
    const added = [];
    if (!visible.some((source) => source.kind === CONTEXT)) {
      const reply = await turns.call(session.id, "context", { workspace }, { signal });
      if (reply.ok) added.push(message(reply.value.text, { kind: CONTEXT }));
    }
    const typed = entering.filter(({ source }) => source?.kind === "user").flatMap(({ content }) => content);
    const prompt = typed.map((block) => block.text ?? "").join("\n");
    if (autoRecall && prompt) {
      const shown = visible.flatMap((source) => (source.kind === RECALL && source.shown) || []);
      const params = { workspace, prompt, visible: shown };
      const reply = await turns.call(session.id, "recallForPrompt", params, { signal, timeoutMs: RECALL_MS });
      if (reply.ok && reply.value.text)
        added.push(message(reply.value.text, { kind: RECALL, shown: reply.value.shown }));
    }
    return added;
  }

  ctx.on(
    "agent/pre-step",
    async (step, next) => {
      const decision = await next();
      try {
        // A message added to an empty first step would start a reply that nobody asked for.
        const idle = decision.kind !== "enter" || (step.step === 1 && decision.messages.length === 0);
        if (idle || step.agent.session.header.origin === "subagent") return decision;
        const added = await memoryMessages(step, decision.messages);
        return added.length ? { ...decision, messages: [...added, ...decision.messages] } : decision;
      } catch (error) {
        // A hook that throws fails the turn.
        ctx.logger.warn("zcode-memory: %s", error);
        return decision;
      }
    },
    { prepend: true },
  );
  ctx.on("session/event", (session, event) => {
    if (event.type === "turn/end") turns.endTurn(session.id);
  });
}

/**
 * Read from the session itself, so it holds after a restart and after compaction.
 * @param {import("./dsh.js").Session} session
 */
function visibleSources(session) {
  return [...session.surface.nodes].flatMap((seq) => {
    const event = session.eventAt(seq);
    return (event?.type === "user/message" && event.data.source) || [];
  });
}

/**
 * @param {string} text
 * @param {NonNullable<Message["source"]>} source
 * @returns {Message}
 */
function message(text, source) {
  if (typeof text !== "string") throw new TypeError("the worker's reply has no text");
  return { id: randomUUID(), role: "user", content: [{ type: "text", text }], source };
}
