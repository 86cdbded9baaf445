/** One run of the Python worker: its pipes, its lines and its end. */

import { spawn } from "node:child_process";
import { dirname } from "node:path";

const MAX_REPLY_BYTES = 400 * 1024 * 1024;
const MAX_JUNK_LINES = 50;
const TAIL_CHARACTERS = 600;
const EXIT_GRACE_MS = 1000;

export class WorkerProcess {
  /** @type {Buffer[]} */
  #partial = [];
  #partialBytes = 0;
  #junkLines = 0;
  #tail = "";
  #ended = false;
  #child;
  #events;

  /**
   * @param {string} python
   * @param {{args: string[], env?: Record<string, string>}} options
   * @param {{message(message: import("./dsh.js").Json): void, end(code: string, cause: string): void}} events
   */
  constructor(python, { args, env }, events) {
    this.#events = events;
    const argv = ["-X", "utf8", "-P", "-m", "zcode_memory", "serve", ...args];
    // dsh's working folder may be anyone's repository, and a relative entry in a search path would load code from it.
    const child = spawn(python, argv, { cwd: dirname(process.execPath), env, windowsHide: true });
    this.#child = child;
    // An `error` event without a listener would end dsh.
    child.on("error", (error) => this.kill("worker/unavailable", `could not start (${error.message})`));
    child.on("close", (code, signal) => this.kill("worker/unavailable", `stopped (${signal ?? `exit code ${code}`})`));
    for (const stream of [child.stdin, child.stdout, child.stderr]) stream?.on("error", () => {});
    child.stderr?.setEncoding("utf8").on("data", (text) => this.#note(text));
    child.stdout?.on("data", (chunk) => this.#read(chunk));
  }

  get pid() {
    return this.#child.pid;
  }

  /** @param {string} line */
  write(line) {
    this.#child.stdin?.write(`${line}\n`);
  }

  /** Closing its input lets the worker answer what it has read and exit. */
  stop() {
    this.#child.stdin?.end();
    setTimeout(() => this.kill("worker/unavailable", "was shut down"), EXIT_GRACE_MS).unref();
  }

  /**
   * @param {string} code
   * @param {string} cause
   */
  kill(code, cause) {
    if (this.#ended) return;
    this.#ended = true;
    if (this.#child.pid !== undefined) this.#child.kill("SIGKILL");
    this.#child.stdout?.destroy();
    const output = this.#tail.trim();
    this.#events.end(code, output ? `${cause}. Its last output: ${output}` : cause);
  }

  /** @param {Buffer} chunk Decoded only by whole lines, since a read may end inside a character. */
  #read(chunk) {
    let start = 0;
    for (let end = chunk.indexOf(10); end >= 0 && !this.#ended; end = chunk.indexOf(10, start)) {
      const last = chunk.subarray(start, end);
      const line = this.#partial.length ? Buffer.concat([...this.#partial, last]) : last;
      this.#partial = [];
      this.#partialBytes = 0;
      start = end + 1;
      this.#line(line.toString());
    }
    if (start === chunk.length) return;
    this.#partial.push(chunk.subarray(start));
    this.#partialBytes += chunk.length - start;
    if (this.#partialBytes > MAX_REPLY_BYTES) this.kill("worker/unavailable", "sent an endless line");
  }

  /** @param {string} line */
  #line(line) {
    let message;
    try {
      message = JSON.parse(line);
    } catch {
      // Counted as junk below.
    }
    if (message?.jsonrpc === "2.0") return this.#events.message(message);
    // A start-up banner is harmless; a flood is not.
    this.#note(`${line}\n`);
    if (++this.#junkLines > MAX_JUNK_LINES) this.kill("worker/unavailable", "printed text that is not JSON-RPC");
  }

  /** @param {string} text */
  #note(text) {
    this.#tail = (this.#tail + text.slice(-TAIL_CHARACTERS)).slice(-TAIL_CHARACTERS);
  }
}
