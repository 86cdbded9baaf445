/** Plan, review, run, read the report, undo: the same steps for an import, a share and an attach. */

import type { Placement, Report, Resolution, Unplaced, Plan as WirePlan } from "../contract";
import { type Failure, type Remotes, type Reply, type Result, settle, usePage } from "../host";
import { Kept, useKept } from "../kept";
import { useStore } from "../store";

export type Request =
  | { kind: "import" | "share"; path: string }
  | { kind: "attach"; key: string; workspace: string }
  | { kind: "claude"; path: string; workspaces: string[]; placements: Placement[] };

/** It has its request's kind, since the worker calls an import from Claude Code an import like any other. */
export type Plan = Omit<WirePlan, "kind"> & { kind: Request["kind"] };

export type Stage =
  | { running: AbortController }
  | { plan: Plan; request: Request; root: string }
  | { report: Report & { key?: string; unplaced?: Unplaced[] }; plan: Plan }
  | { undone: Result<"undoImport"> }
  | { error: Failure; request?: Request };

export type Transfer = ReturnType<typeof useTransfer>;

/** Kept, so that work goes on when the user leaves the section, and its outcome is there when they return. */
const stages = new Kept<Stage>();

/** A way to stop the transfer that this tab is running, if there is one. */
export function cancelRunning(): (() => void) | undefined {
  const stage = [...stages.all().values()].find((stage) => "running" in stage);
  return stage && (() => stage.running.abort());
}

export function useTransfer(id: string) {
  const { memory, refresh } = usePage();
  const { root } = useStore();
  const kept = useKept(stages).get(id);
  const stage = kept && "root" in kept && kept.root !== root ? undefined : kept;

  async function run<T>(
    call: (signal: AbortSignal) => Promise<Reply<T>>,
    next: (value: T) => Stage,
    request?: Request,
  ) {
    const running = new AbortController();
    stages.set(id, { running });
    const reply = await settle(() => call(running.signal));
    stages.set(id, reply.ok ? next(reply.value) : { error: reply.error, request });
    refresh();
  }

  const planned = (plan: unknown, request: Request) => ({
    plan: { ...(plan as Plan), kind: request.kind },
    request,
    root,
  });

  return {
    stage,
    /** Nothing is running or on show, so the form is. */
    idle: !stage || "error" in stage,
    clear: () => stages.set(id, undefined),
    scan: (request: Request) =>
      run(
        (signal) => send(memory, request, undefined, signal),
        (plan) => planned(plan, request),
        request,
      ),
    /** Plans again while the plan stays on show, so that a mistake costs none of the user's choices. */
    async amend(request: Request) {
      const reply = await settle(() => send(memory, request, undefined));
      if (reply.ok && stages.get(id) === stage) stages.set(id, planned(reply.value, request));
      return reply;
    },
    execute: (request: Request, plan: Plan, resolutions: Resolution[]) =>
      run(
        (signal) => send(memory, request, { planId: plan.planId, resolutions }, signal),
        (report) => ({ report: report as Report, plan }),
        request,
      ),
    undo: (importId: string) =>
      run(
        (signal) => memory.undoImport({ importId }, signal),
        (undone) => ({ undone }),
      ),
  };
}

/** Without `confirmed`, it only plans. */
function send(
  memory: Remotes["memory"],
  request: Request,
  confirmed: { planId: string; resolutions: Resolution[] } | undefined,
  signal?: AbortSignal,
): Promise<Reply<unknown>> {
  const step = confirmed ?? { dryRun: true };
  if (request.kind === "attach") {
    return memory.attachProject({ key: request.key, workspace: request.workspace, ...step }, signal);
  }
  if (request.kind === "claude") {
    const { path, workspaces, placements } = request;
    return memory.importClaude({ configDir: path.trim() ? path : undefined, workspaces, placements, ...step }, signal);
  }
  if (request.kind === "share") return memory.adoptZcodeStore({ storeRoot: request.path, ...step }, signal);
  return confirmed
    ? memory.importZcodeExecute({ sourceRoot: request.path, ...confirmed }, signal)
    : memory.importZcodeScan({ sourceRoot: request.path }, signal);
}
