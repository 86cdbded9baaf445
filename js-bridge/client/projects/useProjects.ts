import type { DshHooks } from "../host";
import { useWatched } from "./useWatched";

/** The projects, with dsh's open ones first, and the links. */
export function useProjects({ useSessions, useWorkspaces }: DshHooks) {
  const current = useSessions(({ byId }) => Object.values(byId).find(({ retainedBy }) => retainedBy.mainView)?.cwd);
  const open = useWorkspaces(({ items }) => items).map(({ path }) => path);
  const params = { workspaces: [...new Set(current ? [current, ...open] : open)] };
  return { listed: useWatched("listProjects", params), linked: useWatched("listLinks", params) };
}
