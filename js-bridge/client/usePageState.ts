import { useCallback, useEffect, useMemo, useState } from "react";
import type { Page, Remotes, Translate } from "./host";

/** The value for `PageContext`. */
export function usePageState(t: Translate, remotes: Remotes): Page {
  const [epoch, setEpoch] = useState(0);
  const refresh = useCallback(() => setEpoch((last) => last + 1), []);
  // The user may be coming back from an editor.
  useEffect(() => {
    window.addEventListener("focus", refresh);
    return () => window.removeEventListener("focus", refresh);
  }, [refresh]);
  return useMemo(() => ({ ...remotes, t, epoch, refresh }), [remotes, t, epoch, refresh]);
}
