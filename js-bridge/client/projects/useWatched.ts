import { useEffect, useRef } from "react";
import { usePolling, useQuery } from "../hooks";
import { type Method, type Params, type Reply, settle, usePage } from "../host";

const POLL_MS = 2000;

/** A query that loads the page again when the agent or another program changes its answer. */
export function useWatched<M extends Method>(method: M, params: Params<M>) {
  const { memory, refresh } = usePage();
  const listed = useQuery(method, params);
  const shown = useRef<string>();
  useEffect(() => {
    shown.current = listed.loading ? undefined : (listed.error?.code ?? JSON.stringify(listed.value));
  }, [listed.loading, listed.error, listed.value]);
  usePolling(POLL_MS, async () => {
    if (document.hidden || shown.current === undefined) return;
    const now = summary(await settle(() => memory[method](params)));
    if (shown.current !== undefined && shown.current !== now) refresh();
  });
  return listed;
}

function summary(reply: Reply<unknown>): string {
  return reply.ok ? JSON.stringify(reply.value) : reply.error.code;
}
