import { useEffect, useRef } from "react";
import { usePolling, useQuery } from "../hooks";
import { type DshHooks, type Reply, settle, usePage } from "../host";

const POLL_MS = 2000;

/** The projects, with dsh's open ones first. When the agent or another program changes any, the page loads again. */
export function useProjects({ useSessions, useWorkspaces }: DshHooks) {
  const { memory, refresh } = usePage();
  const current = useSessions(({ byId }) => Object.values(byId).find(({ retainedBy }) => retainedBy.mainView)?.cwd);
  const open = useWorkspaces(({ items }) => items).map(({ path }) => path);
  const params = { workspaces: [...new Set(current ? [current, ...open] : open)] };
  const listed = useQuery("listProjects", params);

  const shown = useRef<string>();
  useEffect(() => {
    shown.current = listed.loading ? undefined : (listed.error?.code ?? JSON.stringify(listed.value));
  }, [listed.loading, listed.error, listed.value]);
  usePolling(POLL_MS, async () => {
    if (document.hidden || shown.current === undefined) return;
    const now = summary(await settle(() => memory.listProjects(params)));
    if (shown.current !== undefined && shown.current !== now) refresh();
  });
  return listed;
}

function summary(reply: Reply<unknown>): string {
  return reply.ok ? JSON.stringify(reply.value) : reply.error.code;
}
