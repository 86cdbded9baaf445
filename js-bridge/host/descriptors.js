/** Typert descriptors from the contract. The host and the page both use these. */

export const PACKAGE = "dsh-zcode-memory";

// Python validates. A codec that refused a request would lose the reason.
const codec = {
  mode: "strict",
  typeSymbol: `${PACKAGE}#Json`,
  create: () => ({ parse: (/** @type {unknown} */ value) => value }),
};

/** @param {Pick<import("./dsh.js").Contract, "namespace" | "methods">} contract */
export function descriptors({ namespace, methods }) {
  return Object.entries(methods)
    .filter(([, { browser }]) => browser)
    .map(([method]) => ({
      id: `${PACKAGE}#${namespace}/${method}`,
      service: namespace,
      namespace,
      method,
      invocation: { kind: "direct" },
      cancellation: { parameter: "signal" },
      parameters: [{ name: "request", wire: "request", source: "json", codec }],
      result: codec,
    }));
}
