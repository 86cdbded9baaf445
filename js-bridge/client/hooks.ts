/** Calling the worker from components. */

import { useEffect, useRef, useState } from "react";
import { type Failure, type Method, type Params, type Reply, type Result, settle, usePage } from "./host";
import { refreshAll } from "./usePageState";

export interface Query<T> {
  /** The latest answer. It stays while a newer one loads, so that lists do not flicker. */
  value?: T;
  error?: Failure;
  loading: boolean;
}

/** Loads again whenever `identity` or the page's epoch changes. A null identity loads nothing. */
export function useLoad<T>(
  identity: string | null,
  load: (signal: AbortSignal) => Promise<Reply<T>> | undefined,
): Query<T> {
  const { epoch } = usePage();
  const wanted = identity === null ? null : `${epoch}:${identity}`;
  const [state, setState] = useState<{ answered?: string; value?: T; error?: Failure }>({});
  const latest = useRef(load);
  latest.current = load;
  useEffect(() => {
    if (wanted === null) return setState({});
    const abort = new AbortController();
    settle(() => latest.current(abort.signal)).then((reply) => {
      // A slow answer to an earlier question must not replace a newer one.
      if (!abort.signal.aborted)
        setState({ answered: wanted, ...(reply.ok ? { value: reply.value } : { error: reply.error }) });
    });
    return () => abort.abort();
  }, [wanted]);
  if (wanted === null) return { loading: false };
  const loading = state.answered !== wanted;
  return { value: state.value, error: loading ? undefined : state.error, loading };
}

export function useQuery<M extends Method>(method: M, params: Params<M> | null): Query<Result<M>> {
  const { memory } = usePage();
  return useLoad(params && JSON.stringify([method, params]), (signal) => memory[method](params as Params<M>, signal));
}

export interface Action {
  busy: boolean;
  error?: Failure;
  run<T>(start: () => Promise<Reply<T>> | undefined, done?: (value: T) => void): Promise<void>;
  clear(): void;
}

/** Something the user sets off. With `changes`, all queries run again after it, whether it worked or not. */
export function useAction(changes = true): Action {
  const [state, setState] = useState<{ busy: boolean; error?: Failure }>({ busy: false });
  const run: Action["run"] = async (start, done) => {
    setState({ busy: true });
    const reply = await settle(start);
    setState({ busy: false, error: reply.ok ? undefined : reply.error });
    if (reply.ok) done?.(reply.value);
    if (changes) refreshAll();
  };
  return { ...state, run, clear: () => setState(({ busy }) => ({ busy })) };
}

/** Calls `poll` again and again, with a pause after each call has ended. */
export function usePolling(pauseMs: number, poll: () => Promise<void>): void {
  const latest = useRef(poll);
  latest.current = poll;
  useEffect(() => {
    let mounted = true;
    const later = () =>
      setTimeout(async () => {
        if (!mounted) return;
        await latest.current();
        later();
      }, pauseMs);
    later();
    return () => {
      mounted = false;
    };
  }, [pauseMs]);
}

/** `value` or, while there is none, the one before. */
export function useLastKnown<T>(value: T | undefined): T | undefined {
  const [known, setKnown] = useState(value);
  if (value !== undefined && value !== known) setKnown(value);
  return value ?? known;
}

/** `value`, once it has stopped changing for a moment. */
export function useSettled<T>(value: T, ms = 80): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), ms);
    return () => clearTimeout(timer);
  }, [value, ms]);
  return settled;
}
