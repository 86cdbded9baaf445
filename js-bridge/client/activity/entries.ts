/** The rows of a log, from either of the worker's lists. */

import type { Event, ListedChange } from "../contract";
import type { Entry } from "./LogRow";

const TRANSFERS = { import: "imported", share: "shared", attach: "attached", repair: "repaired" } as const;

/** A change has an event for each file or project that it wrote, and they make one entry. */
export function entriesOf(events: Event[]): Entry[] {
  const groups = new Map<unknown, [Event, ...Event[]]>();
  for (const event of events) {
    const id = event.changeId ?? event;
    if (!groups.get(id)?.push(event)) groups.set(id, [event]);
  }
  return [...groups.values()].map((group) => {
    const [first] = group;
    const undone = group.filter(({ undone }) => undone).length;
    return {
      ...first,
      kind: first.name ? undefined : first.kind,
      memories: group.flatMap(({ key, name, kind, from }) => (name ? { key, name, kind, from } : [])),
      fileCount: group.reduce((sum, { name, fileCount = name ? 1 : 0 }) => sum + fileCount, 0),
      undone: undone === 0 ? undefined : undone === group.length ? "all" : "partly",
    };
  });
}

export function entryOf({ kind, ...change }: ListedChange): Entry {
  return kind ? { ...change, kind: TRANSFERS[kind], memories: [] } : change;
}
