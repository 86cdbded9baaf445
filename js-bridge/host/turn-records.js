/** Leaves records in a session's log, from which the chat draws rows under a turn. The model never sees them. */

import { PACKAGE } from "./descriptors.js";

export class TurnRecords {
  /** @type {Map<string, {held: WeakRef<import("./dsh.js").Session>, turn: number}>} A subagent outlasts its parent's turn. */
  #latest = new Map();
  #ctx;

  /** @param {import("./dsh.js").Context} ctx */
  constructor(ctx) {
    this.#ctx = ctx;
    ctx.on("session/event", (session, { type, data }) => {
      if (type === "turn/start") this.#latest.set(session.id, { held: new WeakRef(session), turn: data.turn });
    });
  }

  /**
   * Never rejects, and says whether the record was left.
   * @param {import("./dsh.js").Session} session
   * @param {string} kind
   * @param {object} value
   * @param {number | null} [turn] One that has ended, or null for none. Default: the running one.
   */
  async add(session, kind, value, turn) {
    try {
      const shown = turn === undefined ? this.#inFront(session.id) : { session, turn };
      if (!shown) throw new Error("the session has had no turn");
      // An event type of our own would keep the session from resuming. dsh calls this API experimental, so it is
      // imported late: without it, only the row is lost.
      const { appendPluginRecord } = await import("@deepseek-ai/dsh-session");
      appendPluginRecord(shown.session, `plugin:${PACKAGE}/${kind}`, { turn: shown.turn, value });
      return true;
    } catch (error) {
      this.#ctx.logger.warn("zcode-memory: the chat cannot show this %s: %s", kind, String(error));
      return false;
    }
  }

  /**
   * The user is looking at the conversation that started a subagent, not at the subagent's.
   * @param {string} id
   * @returns {{session: import("./dsh.js").Session, turn: number} | undefined}
   */
  #inFront(id) {
    const latest = this.#latest.get(id);
    const session = latest?.held.deref();
    if (!latest || !session) return undefined;
    const { origin, parentSession } = session.header;
    return (origin === "subagent" && parentSession && this.#inFront(parentSession)) || { session, turn: latest.turn };
  }
}
