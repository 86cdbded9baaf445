import { useCallback, useEffect, useMemo, useState } from "react";
import type { Page, Remotes, Translate } from "./host";

const mounted = new Set<() => void>();

/** The page and each row of the chat have their own state, and a change made in one may outdate any other. */
export function refreshAll(): void {
  for (const refresh of mounted) refresh();
}

/** The value for `PageContext`. */
export function usePageState(t: Translate, remotes: Remotes): Page {
  const [epoch, setEpoch] = useState(0);
  const refresh = useCallback(() => setEpoch((last) => last + 1), []);
  useEffect(() => {
    mounted.add(refresh);
    // The user may be coming back from an editor.
    window.addEventListener("focus", refresh);
    return () => {
      mounted.delete(refresh);
      window.removeEventListener("focus", refresh);
    };
  }, [refresh]);
  return useMemo(() => ({ ...remotes, t, epoch, refresh }), [remotes, t, epoch, refresh]);
}
