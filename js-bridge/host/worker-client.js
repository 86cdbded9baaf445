/** Calls the worker and keeps it running. No call rejects: every outcome is one envelope. */

import { WorkerProcess } from "./worker-process.js";

/** @typedef {import("./dsh.js").Envelope} Envelope */

const MAX_REQUEST_BYTES = 32 * 1024 * 1024;
const WATCH_MS = 1000;
const SILENT_CHECKS = 8;
const FIRST_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 10_000;
const STEADY_MS = 10_000;
const CURE = "It is restarted on the next try. If this lasts, run `zcode-memory doctor`, then `zcode-memory install`.";

/**
 * @param {string} code
 * @param {string} message
 * @returns {Envelope}
 */
export const failure = (code, message) => ({ ok: false, error: { code, message, details: {} } });

export class WorkerClient {
  /** Counts the worker's messages, so that others can tell whether it has been heard from. */
  heard = 0;
  /** @type {WorkerProcess | undefined} */
  #process;
  /** @type {Map<number, (envelope: Envelope) => void>} */
  #pending = new Map();
  /** @type {NodeJS.Timeout | undefined} */
  #watchdog;
  #lastFailure = failure("worker/unavailable", "The memory plugin has been switched off.");
  #nextId = 0;
  #unanswered = 0;
  #failures = 0;
  #notBefore = 0;
  #options;

  /** @param {{python(): string, args: string[], env?: Record<string, string>, namespace: string, watchMs?: number}} options */
  constructor(options) {
    this.#options = options;
  }

  get pid() {
    return this.#process?.pid;
  }

  start() {
    if (this.#process || performance.now() < this.#notBefore) return;
    const startedAt = performance.now();
    /** @type {(code: string, cause: string) => void} */
    const end = (code, cause) => this.#ended(code, cause, performance.now() - startedAt);
    try {
      const events = { message: this.#received.bind(this), end };
      this.#process = new WorkerProcess(this.#options.python(), this.#options, events);
    } catch (error) {
      end("worker/unavailable", `could not start (${error})`);
    }
  }

  stop() {
    this.#notBefore = Number.POSITIVE_INFINITY;
    this.#process?.stop();
  }

  /**
   * A timeout only ends the wait. The call goes on, so that what it loads is ready next time.
   * @param {string} method
   * @param {unknown} params
   * @param {{signal?: AbortSignal | undefined, timeoutMs?: number}} [options]
   * @returns {Promise<Envelope>}
   */
  async call(method, params, { signal, timeoutMs } = {}) {
    const id = ++this.#nextId;
    let line;
    try {
      line = JSON.stringify({ jsonrpc: "2.0", id, method: `${this.#options.namespace}/${method}`, params });
    } catch (error) {
      return failure("request/invalid", `The params are not JSON: ${error}`);
    }
    if (Buffer.byteLength(line) > MAX_REQUEST_BYTES) return failure("request/invalid", "The request is over 32 MiB.");
    if (signal?.aborted) return failure("request/cancelled", "The call was cancelled.");
    this.start();
    const worker = this.#process;
    if (!worker) return this.#lastFailure;
    worker.write(line);
    this.#unanswered++;
    this.#watch(worker);

    return new Promise((resolve) => {
      const late = () => settle(failure("worker/timeout", "The memory worker did not answer in time."));
      const timer = timeoutMs === undefined ? undefined : setTimeout(late, timeoutMs);
      const cancel = () => {
        worker.write(JSON.stringify({ jsonrpc: "2.0", method: "$/cancelRequest", params: { id } }));
        settle(failure("request/cancelled", "The call was cancelled."));
      };
      /** @param {Envelope} envelope */
      const settle = (envelope) => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", cancel);
        this.#pending.delete(id);
        resolve(envelope);
      };
      signal?.addEventListener("abort", cancel);
      this.#pending.set(id, settle);
    });
  }

  /** @param {import("./dsh.js").Json} message */
  #received({ id, result, error }) {
    this.heard++;
    if (id === undefined || id === "ping") return;
    this.#unanswered--;
    // A line the worker cannot parse is refused without an id. Ordinary calls are answered in order.
    const settle = this.#pending.get(id ?? this.#pending.keys().next().value);
    const valid = result?.ok === true || (result?.ok === false && typeof result.error?.message === "string");
    settle?.(valid ? result : failure("worker/unavailable", `The memory worker refused the call: ${error?.message}`));
  }

  /**
   * A worker in a long job still answers pings, so only one that is truly stuck is killed.
   * @param {WorkerProcess} worker
   */
  #watch(worker) {
    let heard = this.heard;
    let silentChecks = 0;
    this.#watchdog ??= setInterval(() => {
      silentChecks = heard === this.heard ? silentChecks + 1 : 0;
      heard = this.heard;
      if (this.#unanswered <= 0) this.#stopWatching();
      else if (silentChecks >= SILENT_CHECKS) worker.kill("worker/timeout", "stopped answering and was ended");
      else if (silentChecks === 1) worker.write('{"jsonrpc":"2.0","id":"ping","method":"$/ping"}');
    }, this.#options.watchMs ?? WATCH_MS).unref();
  }

  #stopWatching() {
    clearInterval(this.#watchdog);
    this.#watchdog = undefined;
  }

  /**
   * @param {string} code
   * @param {string} cause
   * @param {number} livedMs
   */
  #ended(code, cause, livedMs) {
    this.#process = undefined;
    this.#unanswered = 0;
    this.#stopWatching();
    this.#failures = livedMs > STEADY_MS ? 1 : this.#failures + 1;
    // The first restart is immediate, so one crash costs no turn its memory.
    const backoffMs = this.#failures > 1 ? Math.min(FIRST_BACKOFF_MS * 2 ** (this.#failures - 2), MAX_BACKOFF_MS) : 0;
    this.#notBefore = Math.max(this.#notBefore, performance.now() + backoffMs);
    this.#lastFailure = failure(code, `The memory worker ${cause}. ${CURE}`);
    for (const settle of this.#pending.values()) settle(this.#lastFailure);
  }
}
