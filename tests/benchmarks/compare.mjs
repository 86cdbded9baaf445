// Times the baseline, ripgrep and the worker, through the bridge's own client. Reads its settings as JSON on stdin.
import { spawnSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { WorkerClient } from "../../js-bridge/host/worker-client.js";
import { baseline } from "./baseline.mjs";

const { python, ripgrep, home, root, copy, key, workspace, queries } = JSON.parse(readFileSync(0, "utf8"));
const median = (times) => times.sort((a, b) => a - b)[times.length >> 1];

async function elapsed(job) {
  const start = performance.now();
  await job();
  return performance.now() - start;
}

/** The median of 3 to 300 runs in about a second, after one to warm up. Each run gets the next params. */
async function timed(job, params) {
  await job(params.at(-1));
  const times = [];
  const deadline = performance.now() + 1000;
  while (times.length < 3 || (times.length < 300 && performance.now() < deadline)) {
    times.push(await elapsed(() => job(params[times.length % params.length])));
  }
  return median(times);
}

async function withWorker(args, use) {
  const worker = new WorkerClient({
    python: () => python,
    args: [`--home=${home}`, ...args],
    namespace: "zcodeMemory",
  });
  const call = async (method, params) => {
    const reply = await worker.call(method, params);
    if (!reply.ok) throw new Error(reply.error.message);
  };
  const result = await use(call, worker);
  worker.stop();
  // Lets it exit, so that it takes no CPU from the next measurement.
  while (worker.pid) await new Promise((resume) => setTimeout(resume, 20));
  return result;
}

async function repeated(count, measure) {
  const times = [];
  while (times.length < count) times.push(await measure());
  return median(times);
}

const peakMb = (pid) => Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) * 0.001024;
const direct = (root, method, params) => timed((one) => JSON.stringify(baseline(root)[method](one)), params);
const kinds = ["rare", "common", "absent", "chinese"];
const jobs = [
  ["listProjects", "", [{}]],
  ["listFiles", "", [{ key }]],
  ...kinds.map((kind) => ["searchFiles", kind, queries[kind].map((query) => ({ key, query }))]),
  ...kinds.map((kind) => ["searchAll", kind, queries[kind].map((query) => ({ query }))]),
];

const warm = jobs.map(([method, kind]) => ({ job: `${method} ${kind}`.trim() }));
const other = {};
await withWorker([], async (call, worker) => {
  for (const [row, [method, , params]] of jobs.entries()) {
    warm[row].baseline = await direct(root, method, params);
    warm[row].ours = await timed((one) => call(method, one), params);
    if (method !== "searchAll") continue;
    const search = ({ query }) => spawnSync(ripgrep, ["-icF", "--no-ignore", query, root], { maxBuffer: 2 ** 28 });
    warm[row].ripgrep = await timed(search, params);
  }
  other.context = await timed(() => call("context", { workspace }), [{}]);
  other.recall = await timed((query) => call("recall", { key, query }), queries.prompts);
  await call("listFiles", { key, details: true });
  await call("doctor", { key });
  other.peakMb = peakMb(worker.pid);
});
await withWorker(["--no-watch"], async (call) => {
  for (const [row, [method, , params]] of jobs.entries())
    warm[row].polled = await timed((one) => call(method, one), params);
});

other.imports = await repeated(9, () =>
  elapsed(() => spawnSync(python, ["-c", "import fastjsonschema, orjson, yaml"])),
);
other.firstContext = await repeated(9, () => withWorker([], (call) => elapsed(() => call("context", { workspace }))));

const empty = `${home}/empty`;
const cold = [];
for (const [job, method, params, target, uncached] of [
  ["searchFiles", "searchFiles", { key, query: queries.rare[0] }, root],
  ["searchAll", "searchAll", { query: queries.rare[0] }, root],
  ["searchAll, with no cache", "searchAll", { query: queries.rare[0] }, root, true],
  ["importZcodeScan, equal stores", "importZcodeScan", { sourceRoot: copy }, root],
  ["importZcodeScan, empty target", "importZcodeScan", { sourceRoot: copy }, empty],
]) {
  const first = () =>
    withWorker([`--root=${target}`], async (call) => {
      if (uncached) rmSync(`${home}/dsh-zcode-memory/cache/search`, { recursive: true });
      await call("status", {});
      return elapsed(() => call(method, params));
    });
  cold.push({ job, baseline: await direct(target, method, [params]), ours: await repeated(3, first) });
}

/** The longest that a turn waits for `context` while a long job runs. */
async function worstContext(args, method, params) {
  return withWorker(args, async (call) => {
    await call("context", { workspace });
    let running = true;
    let worst = 0;
    const job = call(method, params).finally(() => {
      running = false;
    });
    while (running) worst = Math.max(worst, await elapsed(() => call("context", { workspace })));
    await job;
    return worst;
  });
}
other.contextDuringSearch = await worstContext([], "searchAll", { query: queries.common[0] });
other.contextDuringImport = await worstContext([`--root=${empty}`], "importZcodeExecute", { sourceRoot: copy });

console.log(JSON.stringify({ warm, cold, other }));
