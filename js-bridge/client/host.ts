/** The page's view of dsh: our namespace, the folder chooser, and translation. */

import { createContext, useContext } from "react";
import type { Methods } from "./contract";
import type { en } from "./locales/en";

export type Method = keyof Methods;
export type Params<M extends Method> = Methods[M]["params"];
export type Result<M extends Method> = Methods[M]["result"];
export type Translate = (key: keyof typeof en, values?: Record<string, string | number>) => string;

export interface Failure {
  code: string;
  message: string;
  details?: Record<string, unknown>;
}
export type Reply<T> = { ok: true; value: T } | { ok: false; error: Failure };

export interface Remotes {
  memory: { [M in Method]: (params: Params<M>, signal?: AbortSignal) => Promise<Reply<Result<M>>> };
  picker(): { pick(): Promise<Reply<string | null>> } | undefined;
  session():
    | {
        canOpenWorkspacePath(): Promise<Reply<boolean>>;
        openWorkspacePath(request: { path: string }): Promise<Reply<unknown>>;
      }
    | undefined;
}

type Selector<State> = <T>(select: (state: State) => T) => T;

/** dsh hands these to every settings section. */
export interface DshHooks {
  useWorkspaces: Selector<{ items: { path: string }[] }>;
  useSessions: Selector<{ byId: Record<string, { cwd?: string; retainedBy: { mainView?: number } }> }>;
}

export interface Page extends Remotes {
  t: Translate;
  /** Rises whenever the store may have changed; every query then runs again. */
  epoch: number;
  refresh(): void;
}

export const PageContext = createContext<Page | null>(null);

export function usePage(): Page {
  const page = useContext(PageContext);
  if (!page) throw new Error("The page's context is missing.");
  return page;
}

/** Never rejects, even when dsh's connection does. */
export async function settle<T>(start: () => Promise<Reply<T>> | undefined): Promise<Reply<T>> {
  try {
    return (
      (await start()) ?? { ok: false, error: { code: "gateway/unavailable", message: "dsh does not offer this." } }
    );
  } catch (error) {
    return { ok: false, error: { code: "gateway/unavailable", message: String(error) } };
  }
}
