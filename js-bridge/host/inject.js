/** Adds the memory context and recalled memories to a step's messages. Earlier messages are never touched. */

import { randomUUID } from "node:crypto";

/** @typedef {import("./dsh.js").Message} Message */

const CONTEXT = "dsh-zcode-memory/memory-context";
const RECALL = "dsh-zcode-memory/memory-recall";
const NOTICE = "dsh-zcode-memory/memory-unavailable";
const RECALL_MS = 1000;

/**
 * @param {import("./dsh.js").Context} ctx
 * @param {import("./turn-calls.js").TurnCalls} turns
 * @param {boolean} autoRecall
 * @param {(workspace: string) => void} warmUp
 */
export function injectMemory(ctx, turns, autoRecall, warmUp) {
  /** @type {Map<string, string>} What the user last typed in each running turn. */
  const prompts = new Map();

  /**
   * @param {import("./dsh.js").PreStep} step
   * @param {string | undefined} prompt
   */
  async function memoryMessages({ agent: { session }, signal }, prompt) {
    const workspace = session.header.cwd;
    const visible = visibleMessages(session).flatMap(({ source }) => source ?? []);
    const added = [];
    // A subagent has a task, not a user, so it gets recall for that and no context.
    const subagent = session.header.origin === "subagent";
    const hasContext = visible.some((source) => source.kind === CONTEXT);
    if (!subagent && !hasContext) {
      const reply = await turns.call(session.id, "context", { workspace }, { signal });
      if (reply.ok) added.push(message(reply.value.text, { kind: CONTEXT, shown: reply.value.shown }));
      else if (needsTheUser(reply.error) && !visible.some((source) => source.kind === NOTICE))
        added.push(message(notice(reply.error), { kind: NOTICE }));
    }
    if (autoRecall && prompt) {
      const shown = visible.flatMap((source) => ([CONTEXT, RECALL].includes(source.kind) && source.shown) || []);
      const params = {
        workspace,
        conversation: session.id,
        prompt,
        previous: previousPrompt(session, prompt),
        visible: shown,
        subagent: subagent && !hasContext,
      };
      const reply = await turns.call(session.id, "recallForPrompt", params, { signal, timeoutMs: RECALL_MS });
      if (reply.ok && reply.value.text)
        added.push(
          message(reply.value.text, { kind: RECALL, shown: reply.value.shown, memories: reply.value.memories ?? [] }),
        );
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
        if (idle) return decision;
        const prompt = typedText(decision.messages);
        if (prompt) prompts.set(step.agent.session.id, prompt);
        const added = await memoryMessages(step, prompt);
        return added.length ? { ...decision, messages: [...added, ...decision.messages] } : decision;
      } catch (error) {
        // A hook that throws fails the turn.
        ctx.logger.warn("zcode-memory: %s", error);
        return decision;
      }
    },
    { prepend: true },
  );
  // After a context overflow, dsh compacts our messages away and asks again with no pre-step.
  ctx.on(
    "agent/request-error",
    async (step, next) => {
      const recovery = await next();
      const { session } = step.agent;
      try {
        if (recovery?.kind !== "retry") return recovery;
        for (const added of await memoryMessages(step, prompts.get(session.id))) {
          session.append("user/message", added, { surfaceOp: "append" });
        }
      } catch (error) {
        ctx.logger.warn("zcode-memory: %s", error);
      }
      return recovery;
    },
    { prepend: true },
  );
  ctx.on("session/created", (session) => {
    if (autoRecall) warmUp(session.header.cwd);
  });
  ctx.on("session/event", (session, event) => {
    if (event.type !== "turn/end") return;
    // What the turn saved is indexed and embedded while the user reads the answer.
    if (autoRecall) warmUp(session.header.cwd);
    turns.endTurn(session.id);
    prompts.delete(session.id);
  });
}

/** @param {Message[]} entering */
function typedText(entering) {
  const typed = entering.filter(({ source }) => source?.kind === "user").flatMap(({ content }) => content);
  return typed.map((block) => block.text ?? "").join("\n");
}

/**
 * @param {import("./dsh.js").Session} session
 * @param {string} prompt It is in the session already when a request is retried.
 */
function previousPrompt(session, prompt) {
  const earlier = visibleMessages(session).map((visible) => typedText([visible]));
  return earlier.filter((text) => text && text !== prompt).at(-1);
}

/**
 * A slow or dead worker is tried again at the next step. A missing root or a shut folder stays so.
 * @param {import("./dsh.js").Failure} failure
 */
function needsTheUser({ code }) {
  return /^(root|settings|project|io)\//.test(code);
}

/** @param {import("./dsh.js").Failure} failure */
function notice(failure) {
  return `This project's memory could not be loaded, so it may hold notes that you have not seen. Tell the user why: ${failure.message}`;
}

/**
 * Read from the session itself, so it holds after a restart and after compaction.
 * @param {import("./dsh.js").Session} session
 */
function visibleMessages(session) {
  return [...session.surface.nodes].flatMap((seq) => {
    const event = session.eventAt(seq);
    return event?.type === "user/message" ? [event.data] : [];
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
