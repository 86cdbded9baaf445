/** The plugin that dsh loads. It wires dsh to the Python worker and holds no memory logic. */

import { readFileSync } from "node:fs";
import { registerTools } from "./agent-tools.js";
import { registerCommand } from "./command.js";
import { workerEnvironment } from "./environment.js";
import { hookFileTools } from "./file-tools.js";
import { injectMemory } from "./inject.js";
import { learnAfterTurns } from "./learn.js";
import { mountRemote } from "./remote.js";
import { TurnCalls } from "./turn-calls.js";
import { TurnRecords } from "./turn-records.js";
import { WorkerClient } from "./worker-client.js";

export const name = "zcode-memory";

const DEFAULTS = {
  enabled: true,
  memoryRoot: "",
  memoryWriteAllow: true,
  autoRecall: true,
  autoLearn: true,
  shareWorktrees: true,
  shareSubfolders: true,
  contextCharacters: 25_000,
  maskSecrets: true,
};

/**
 * @param {import("./dsh.js").Context} ctx
 * @param {Record<string, unknown> | null} [given]
 */
export function apply(ctx, given) {
  const { config, mistake } = readConfig(given ?? {});
  if (!config.enabled) return;

  /** @type {import("./dsh.js").Contract} */
  const contract = readBundled("contract.json");
  const profile = ctx.get("profileContext");
  const learnIsSet = (given?.autoLearn ?? undefined) !== undefined;
  const worker = new WorkerClient({
    // Read at each start, so that `zcode-memory install` cures a missing Python while dsh runs.
    python() {
      if (mistake) throw new Error(mistake);
      return readBundled("worker.json").python;
    },
    namespace: contract.namespace,
    env: workerEnvironment(ctx.get("launchEnvironment")),
    args: [
      ...(profile ? [`--home=${profile.home}`, `--profile=${profile.name}`] : []),
      ...(config.memoryRoot ? [`--root=${config.memoryRoot}`] : []),
      ...(config.memoryWriteAllow ? [] : ["--no-agent-writes"]),
      ...(config.autoRecall ? [] : ["--no-auto-recall"]),
      ...(config.shareWorktrees ? [] : ["--no-share-worktrees"]),
      ...(config.shareSubfolders ? [] : ["--no-share-subfolders"]),
      `--context-characters=${config.contextCharacters}`,
      ...(learnIsSet ? [config.autoLearn ? "--auto-learn" : "--no-auto-learn"] : []),
      ...(config.maskSecrets ? [] : ["--no-mask-secrets"]),
    ],
  });
  ctx.effect(() => {
    worker.start();
    return () => worker.stop();
  });

  const turns = new TurnCalls(worker, (message) => ctx.logger.warn("%s", message));
  injectMemory(ctx, turns, config.autoRecall, (workspace) => worker.call("warmUp", { workspace }));
  const records = new TurnRecords(ctx);
  learnAfterTurns(ctx, worker, turns, records, learnIsSet && config.autoLearn);
  // Each part waits for its own services, so a profile without one of them keeps the rest.
  ctx.inject(["typert"], (scope) => mountRemote(scope, contract, worker));
  ctx.inject(["fs"], (scope) => hookFileTools(scope, turns, records));
  ctx.inject(["tools"], (scope) => registerTools(scope, contract, turns, records));
  ctx.inject(["commands"], (scope) => registerCommand(scope, worker, records));
}

/**
 * A quoted "false" must not switch writing on, so a value of the wrong type keeps the worker from starting.
 * @param {Record<string, unknown>} given
 */
function readConfig(given) {
  const values = Object.entries(DEFAULTS).map(([key, fallback]) => [key, given[key] ?? fallback]);
  const config = Object.fromEntries(values);
  const wrong = Object.entries(DEFAULTS).find(([key, fallback]) => typeof config[key] !== typeof fallback);
  const mistake = wrong && `in dsh's config for zcode-memory, ${wrong[0]} must be a ${typeof wrong[1]}`;
  return { config: /** @type {typeof DEFAULTS} */ (config), mistake };
}

/** @param {string} file One that the installer puts beside `host/`. */
function readBundled(file) {
  return JSON.parse(readFileSync(new URL(`../${file}`, import.meta.url), "utf8"));
}
