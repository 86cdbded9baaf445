/** Lets dsh's write and edit tools save memories, as far as the worker allows, and passes on its remarks. */

// Only a filter, so that code never waits for the worker. A linked folder may be anywhere; the rule is in Python.
const MAYBE_MEMORY = /\.md$/i;
const REFUSALS = ["write/secret", "io/failed", "store/busy"];

/**
 * @param {import("./dsh.js").Context} ctx
 * @param {import("./turn-calls.js").TurnCalls} turns
 * @param {import("./turn-records.js").TurnRecords} records
 */
export function hookFileTools(ctx, turns, records) {
  const fs = ctx.fs[Symbol.for("cordis.original")] ?? ctx.fs;

  /**
   * @param {import("./dsh.js").Target} target
   * @param {import("./dsh.js").Json} payload The new text, or the edit.
   * @param {AbortSignal | undefined} signal
   * @param {import("./dsh.js").Policy} policy
   */
  async function policyFor({ displayPath }, payload, signal, policy) {
    const text =
      typeof payload === "string"
        ? { content: payload }
        : { oldString: payload.oldString, newString: payload.newString };
    const params = { workspace: policy.workspaceRoot, path: displayPath, ...text };
    const reply = await turns.call(policy.sessionId, "prepareWrite", params, { signal });
    // The model is told why, whatever dsh itself would allow. A worker that is down leaves the write to dsh.
    if (!reply.ok && REFUSALS.includes(reply.error.code)) throw new Error(reply.error.message);
    const allowedDir = reply.ok && policy.mode === "workspace-write" && reply.value?.allowedDir;
    // dsh still makes its own check, against this one folder.
    return allowedDir ? { ...policy, workspaceRoot: allowedDir } : policy;
  }

  for (const method of /** @type {const} */ (["writeText", "editText"])) {
    ctx.effect(() => {
      const original = fs[method];
      let active = true;
      /** @type {import("./dsh.js").Mutation} @this {unknown} */
      const wrapper = async function (target, payload, expected, signal, policy) {
        const maybeMemory = MAYBE_MEMORY.test(target.displayPath) || MAYBE_MEMORY.test(target.targetKey);
        const ask = active && maybeMemory && policy && policy.mode !== "read-only";
        return original.call(
          this,
          target,
          payload,
          expected,
          signal,
          ask ? await policyFor(target, payload, signal, policy) : policy,
        );
      };
      fs[method] = wrapper;
      return () => {
        // If another plugin has wrapped ours, ours stays in its chain but does nothing.
        active = false;
        if (fs[method] === wrapper) fs[method] = original;
      };
    });
  }

  ctx.on("tools/post-execute", async ({ agent, signal }, result, next) => {
    const decision = await next();
    const { path, before, after } = result.value ?? {};
    const wrote = !result.isError && after !== undefined && typeof path === "string" && MAYBE_MEMORY.test(path);
    if (!agent || !wrote || decision.kind !== "accept" || "value" in decision) return decision;
    const params = {
      workspace: agent.session.header.cwd,
      conversation: agent.session.id,
      path,
      created: before === null,
    };
    const reply = await turns.call(agent.session.id, "reviewWrite", params, { signal });
    if (reply.ok && reply.value?.change) await records.add(agent.session, "change", reply.value.change);
    if (!reply.ok || !reply.value?.text) return decision;
    const content = [...(decision.content ?? result.content ?? []), { type: "text", text: `\n${reply.value.text}` }];
    return { ...decision, content };
  });
}
