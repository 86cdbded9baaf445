/** What the log says of some changes. All the rows that ask at one moment share one call. */

import type { Event } from "../contract";
import { useLoad } from "../hooks";
import { type Remotes, type Reply, type Result, settle, usePage } from "../host";

const GATHER_MS = 20;
// The contract's limits.
const MAX_IDS = 1000;
const MAX_EVENTS = 20_000;

let gathering: { ids: string[]; reply: Promise<Reply<Result<"log">>> } | undefined;

function ask(memory: Remotes["memory"], wanted: string[]) {
  if (!gathering || gathering.ids.length + wanted.length > MAX_IDS) {
    const ids: string[] = [];
    const reply = new Promise((resolve) => setTimeout(resolve, GATHER_MS)).then(() => {
      if (gathering?.ids === ids) gathering = undefined;
      return settle(() => memory.log({ changeIds: ids, limit: MAX_EVENTS }));
    });
    gathering = { ids, reply };
  }
  gathering.ids.push(...wanted);
  return gathering.reply;
}

export function useChangeLog(ids: string[]) {
  const { memory } = usePage();
  return useLoad<Event[]>(ids.join(), async () => {
    const reply = await ask(memory, ids);
    return reply.ok ? { ok: true, value: reply.value.events.filter((e) => ids.includes(e.changeId ?? "")) } : reply;
  });
}
