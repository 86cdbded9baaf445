import type { Offer } from "../contract";
import { useLoad } from "../hooks";
import { type Failure, type Reply, type Result, settle, usePage } from "../host";
import { GLOBAL, isAbsent } from "../projects/names";

type File = Result<"readFile">;

interface Standing {
  standing?: "waiting" | "changed" | "moved" | "superseded" | "gone" | "unknown";
  file?: File;
  error?: Failure;
}

/** What has become of an offer. Only the files say, so it holds after a restart and whoever moved them. */
export function useStanding({ key, name, version }: Offer): Standing {
  const { memory } = usePage();
  const loaded = useLoad<Standing>(JSON.stringify([key, name, version]), async (signal) => {
    const read = (key: string) => settle(() => memory.readFile({ key, name }, signal));
    return { ok: true, value: standingOf(version, await read(key), await read(GLOBAL)) };
  });
  return loaded.value ?? {};
}

function standingOf(offered: string, own: Reply<File>, global: Reply<File>): Standing {
  if (own.ok && own.value.version === offered) return { standing: "waiting", file: own.value };
  if (global.ok && global.value.version === offered) return { standing: "moved", file: global.value };
  if (own.ok) return { standing: "changed", file: own.value };
  for (const reply of [own, global]) {
    if (!reply.ok && !isAbsent(reply.error)) return { standing: "unknown", error: reply.error };
  }
  return global.ok ? { standing: "superseded", file: global.value } : { standing: "gone" };
}
