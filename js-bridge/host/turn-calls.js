/** Calls that a turn waits on. However many there are, a broken worker delays one turn by under three seconds. */

import { failure } from "./worker-client.js";

const BUDGET_MS = 2500;

export class TurnCalls {
  /** @type {Map<string | undefined, {leftMs: number, heard: number}>} Only turns in which the worker has failed. */
  #troubled = new Map();
  #worker;
  #warn;

  /**
   * @param {import("./worker-client.js").WorkerClient} worker
   * @param {(message: string) => void} warn
   */
  constructor(worker, warn) {
    this.#worker = worker;
    this.#warn = warn;
  }

  /** @param {string} sessionId */
  endTurn(sessionId) {
    this.#troubled.delete(sessionId);
  }

  /**
   * @param {string | undefined} sessionId
   * @param {string} method
   * @param {object} params
   * @param {{signal?: AbortSignal | undefined, timeoutMs?: number}} [options]
   */
  async call(sessionId, method, params, { signal, timeoutMs = BUDGET_MS } = {}) {
    const trouble = this.#troubled.get(sessionId);
    // A worker that has spoken since was slow, not broken, and deserves another wait.
    const leftMs = trouble?.heard === this.#worker.heard ? trouble.leftMs : BUDGET_MS;
    if (leftMs <= 0) return failure("worker/timeout", "The memory worker is not answering.");
    const started = performance.now();
    const reply = await this.#worker.call(method, params, { signal, timeoutMs: Math.min(timeoutMs, leftMs) });
    if (!reply.ok && reply.error.code.startsWith("worker/")) {
      this.#troubled.set(sessionId, { leftMs: leftMs - (performance.now() - started) - 1, heard: this.#worker.heard });
    }
    if (!reply.ok && method !== "runTool") this.#warn(`zcode-memory: ${method} failed: ${reply.error.message}`);
    return reply;
  }
}
