/** After a turn, carries the worker's question to the model and the answer back. The worker decides all else. */

import { askModel } from "./side-call.js";

const MAX_MESSAGES = 200;
const MAX_CHARACTERS = 40_000;

/**
 * @typedef {object} State
 * @property {number} since
 * @property {import("./dsh.js").Agent} [agent]
 * @property {object} [params] The conversation as its latest turn left it.
 * @property {Promise<void>} [last] The latest side call, until it ends.
 */

/**
 * @param {import("./dsh.js").Context} ctx
 * @param {import("./worker-client.js").WorkerClient} worker
 * @param {import("./turn-calls.js").TurnCalls} turns
 * @param {import("./turn-records.js").TurnRecords} records
 * @param {boolean} everywhere `autoLearn` is set to true.
 */
export function learnAfterTurns(ctx, worker, turns, records, everywhere) {
  /** @type {WeakMap<import("./dsh.js").Session, State>} */
  const sessions = new WeakMap();
  const ending = new AbortController();
  ctx.effect(() => () => ending.abort());
  // Only the web UI and the desktop app serve a client.
  const isInteractive = () => ctx.get("clientModules") !== undefined;
  // Elsewhere, dsh may exit as soon as a turn ends.
  const waits = () => everywhere && !isInteractive();
  /** @param {unknown} error */
  const warn = (error) => ctx.logger.warn("zcode-memory: nothing was learnt from this turn yet: %s", String(error));

  /**
   * @param {import("./dsh.js").Agent} agent
   * @param {number} turn
   * @param {object} params
   * @param {AbortSignal} signal
   */
  async function learn(agent, turn, params, signal) {
    const { session } = agent;
    /** @type {(method: string, given: object) => Promise<import("./dsh.js").Envelope>} */
    const call = (method, given) => (waits() ? turns.call(session.id, method, given) : worker.call(method, given));
    const prepared = await call("prepareLearning", params);
    if (!prepared.ok) throw new Error(prepared.error.message);
    const { request } = prepared.value;
    if (!request) return;
    const { reply, usage, problem } = await askModel(ctx, agent, request, signal);
    const answer = { ...named(session), ticket: request.ticket, reply, usage };
    const applied = await call("applyLearning", answer);
    if (!applied.ok || problem) throw new Error(applied.ok ? problem : applied.error.message);
    if (applied.value.change) await records.add(session, "learnt", { change: applied.value.change, usage }, turn);
  }

  /**
   * @param {import("./dsh.js").Session} session
   * @param {State} state
   * @param {object[]} messages
   */
  function describe(session, { since }, messages) {
    const readOnly = ctx.get("sandboxPolicy")?.resolve({ session }).mode === "read-only";
    return { ...named(session), messages, since, readOnly, interactive: isInteractive() };
  }

  /**
   * The switch may be turned on before the turn ends, so the worker hears of each prompt at once, without its text.
   * @param {import("./dsh.js").Session} session
   * @param {number} seq
   */
  async function notePrompt(session, seq) {
    const state = sessions.get(session);
    if (!state || session.header.origin === "subagent") return;
    await worker.call("prepareLearning", {
      ...describe(session, state, [{ seq, role: "user", text: "" }]),
      running: true,
    });
  }

  /**
   * One at a time in a conversation.
   * @param {import("./dsh.js").Session} session
   * @param {number} turn
   * @param {AbortSignal} signal
   */
  async function queue(session, turn, signal) {
    const state = sessions.get(session);
    const agent = state?.agent;
    if (!agent || session.header.origin === "subagent") return;
    const params = describe(session, state, spoken(session));
    state.params = params;
    // The worker judges each turn as it ends. Behind a slow call, it would take several for one, and skip them all.
    const judged = state.last && worker.call("prepareLearning", params);
    const last = Promise.all([state.last, judged])
      .then(() => learn(agent, turn, state.params ?? params, signal))
      .catch(warn)
      .then(() => {
        if (state.last === last) state.last = state.params = undefined;
      });
    state.last = last;
    await last;
  }

  ctx.on(
    "agent/pre-step",
    ({ agent }, next) => {
      const state = sessions.get(agent.session);
      if (state) state.agent = agent;
      return next();
    },
    { prepend: true },
  );
  ctx.on("session/event", (session, { type, seq, data }) => {
    if (type === "turn/start" && !sessions.has(session)) sessions.set(session, { since: seq });
    if (type === "user/message" && data.source?.kind === "user") notePrompt(session, seq).catch(warn);
    if (type === "turn/end" && !waits()) queue(session, data.turn, ending.signal).catch(warn);
  });
  ctx.on("agent/turn-stopping", async ({ agent, turn, signal }) => {
    if (waits()) await queue(agent.session, turn, signal).catch(warn);
  });
}

/** @param {import("./dsh.js").Session} session */
function named(session) {
  return { workspace: session.header.cwd, conversation: session.id };
}

/**
 * What the user typed, each with the reply before it. From the whole log, which a compaction leaves as it is.
 * @param {import("./dsh.js").Session} session
 */
function spoken(session) {
  /** @type {{seq: number, role: string, text: string}[]} */
  const messages = [];
  for (let seq = session.seq - 1; seq >= 0 && messages.length < MAX_MESSAGES; seq--) {
    const { type, data } = session.eventAt(seq) ?? {};
    const typed = type === "user/message" && data?.source?.kind === "user";
    const replied = type === "assistant/message" && messages.at(-1)?.role === "user";
    const blocks = typed ? data.content : replied ? data?.message?.content : undefined;
    const text = blocks?.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
    if (text) messages.push({ seq, role: typed ? "user" : "assistant", text: ends(text) });
  }
  return messages.reverse();
}

/** @param {string} text The worker cuts it further, after masking, so that no half of a secret is left. */
function ends(text) {
  const half = MAX_CHARACTERS / 2;
  return (text.length > MAX_CHARACTERS ? `${text.slice(0, half)}\n${text.slice(-half)}` : text).toWellFormed();
}
