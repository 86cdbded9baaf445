/** Mounts the methods that the browser may call on dsh's gateway. */

import { descriptors, PACKAGE } from "./descriptors.js";

/**
 * @param {import("./dsh.js").Context} ctx
 * @param {import("./dsh.js").Contract} contract
 * @param {import("./worker-client.js").WorkerClient} worker
 */
export function mountRemote(ctx, contract, worker) {
  const { namespace } = contract;
  const invocations = descriptors(contract);
  /** @type {Record<string, unknown>} */
  const service = {};
  for (const { method } of invocations) {
    service[method] = async (/** @type {unknown} */ request, /** @type {AbortSignal=} */ signal) => {
      const reply = await worker.call(method, request ?? {}, { signal });
      if (reply.ok) return reply.value;
      // dsh adds the envelope, and keeps the code of an error that has this shape.
      const { code, message, details } = reply.error;
      throw Object.assign(new Error(message), { isDSHRemoteError: true, code, details: details ?? {} });
    };
  }
  service.typertRemote = { service, serviceKey: namespace, namespace };
  ctx.provide(namespace, service);
  const model = { services: [], events: [], objects: [] };
  ctx.typert.register({ package: PACKAGE, face: "host", schemas: [], invocations, model });
}
