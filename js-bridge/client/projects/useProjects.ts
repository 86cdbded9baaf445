import { useEffect, useRef } from "react";
import { useLoad, usePolling } from "../hooks";
import { type DshHooks, type Reply, settle, usePage } from "../host";

const POLL_MS = 2000;

/** The projects, with dsh's open ones first, and the links. When the agent or another program changes any, the page loads again. */
export function useProjects({ useSessions, useWorkspaces }: DshHooks) {
  const { memory, refresh } = usePage();
  const current = useSessions(({ byId }) => Object.values(byId).find(({ retainedBy }) => retainedBy.mainView)?.cwd);
  const open = useWorkspaces(({ items }) => items).map(({ path }) => path);
  const params = { workspaces: [...new Set(current ? [current, ...open] : open)] };
  // One after the other: calls wait during an import, and a browser's six connections must leave one for its progress.
  const load = async (signal?: AbortSignal) => {
    const projects = await memory.listProjects(params, signal);
    if (!projects.ok) return projects;
    return { ok: true as const, value: { ...projects.value, linked: await memory.listLinks(params, signal) } };
  };
  const listed = useLoad(JSON.stringify(params), load);

  const shown = useRef<string>();
  useEffect(() => {
    shown.current = listed.loading ? undefined : (listed.error?.code ?? JSON.stringify(listed.value));
  }, [listed.loading, listed.error, listed.value]);
  usePolling(POLL_MS, async () => {
    if (document.hidden || shown.current === undefined) return;
    const now = summary(await settle(load));
    if (shown.current !== undefined && shown.current !== now) refresh();
  });
  return listed;
}

function summary(reply: Reply<unknown>): string {
  return reply.ok ? JSON.stringify(reply.value) : reply.error.code;
}
