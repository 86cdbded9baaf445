/** State that outlives its component, since Escape or a click in dsh's menu unmounts the whole page. */

import { useSyncExternalStore } from "react";

export class Kept<T> {
  #entries: ReadonlyMap<string, T> = new Map();
  #listeners = new Set<() => void>();

  all = () => this.#entries;

  subscribe = (listener: () => void) => {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };

  get(id: string): T | undefined {
    return this.#entries.get(id);
  }

  set(id: string, value: T | undefined): void {
    const entries = new Map(this.#entries);
    if (value === undefined) entries.delete(id);
    else entries.set(id, value);
    this.#entries = entries;
    for (const listener of this.#listeners) listener();
  }
}

export function useKept<T>(kept: Kept<T>): ReadonlyMap<string, T> {
  return useSyncExternalStore(kept.subscribe, kept.all);
}
