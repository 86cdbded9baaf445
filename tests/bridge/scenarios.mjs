// Drives the bridge's own client: scenarios.mjs SCENARIO PYTHON. Prints what it saw as JSON.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { descriptors } from "../../js-bridge/host/descriptors.js";
import { TurnCalls } from "../../js-bridge/host/turn-calls.js";
import { WorkerClient } from "../../js-bridge/host/worker-client.js";

const [scenario, python] = process.argv.slice(2);
const worker = new WorkerClient({ python: () => python, args: [], namespace: "zcodeMemory" });
const code = (reply) => (reply.ok ? "ok" : reply.error.code);

const scenarios = {
  descriptors: () =>
    descriptors(JSON.parse(readFileSync(new URL("../../contract/zcode-memory.schema.json", import.meta.url)))),

  async killedWithCallsInFlight() {
    await worker.call("status", {});
    process.kill(worker.pid, "SIGSTOP");
    const calls = Array.from({ length: 200 }, () => worker.call("listProjects", {}));
    process.kill(worker.pid, "SIGKILL");
    return [(await Promise.all(calls)).map(code), code(await worker.call("status", {}))];
  },

  async backOff() {
    let starts = 0;
    for (let call = 0; call < 200; call++) {
      const reply = worker.call("status", {});
      if (worker.pid) starts++;
      await reply;
    }
    return starts;
  },

  async oddParams() {
    const circular = {};
    circular.self = circular;
    const deep = JSON.parse(`${"[".repeat(2000)}${"]".repeat(2000)}`);
    const text = "中文🙂".repeat(200_000);
    const file = { key: "k", name: "a.md" };
    return [
      code(await worker.call("status", circular)),
      code(await worker.call("status", deep)),
      code(await worker.call("searchAll", { query: "x".repeat(33 << 20) })),
      code(await worker.call("nothing", {})),
      code(await worker.call("status", {}, { signal: AbortSignal.abort() })),
      code(await worker.call("writeFile", { ...file, content: `${text}\ud800`, expectedVersion: null })),
      (await worker.call("readFile", file)).value.content === `${text}\ufffd`,
    ];
  },

  async slowWorker() {
    await worker.call("status", {});
    const { pid } = worker;
    const turns = new TurnCalls(worker, () => {});
    process.kill(pid, "SIGSTOP");
    const first = await turns.call("session", "status", {});
    // Once the turn's time is spent, a call settles without waiting for any timer.
    const second = await Promise.race([turns.call("session", "status", {}), sleep(0, { ok: true })]);
    process.kill(pid, "SIGCONT");
    await worker.call("status", {});
    return [code(first), code(second), code(await turns.call("session", "status", {})), worker.pid === pid];
  },

  async longJob() {
    const impatient = new WorkerClient({ python: () => python, args: [], namespace: "zcodeMemory", watchMs: 300 });
    const reply = await impatient.call("importZcodeExecute", {});
    impatient.stop();
    return code(reply);
  },
};

console.log(JSON.stringify(await scenarios[scenario]()));
worker.stop();
