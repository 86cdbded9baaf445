import type { MemoryRef } from "../contract";
import type { Failure } from "../host";
import type { Store } from "../store";

export const GLOBAL = "global";

export const idOf = ({ key, name }: MemoryRef) => `${key}/${name}`;

export const isAbsent = (error?: Failure) => error?.code === "file/not-found" || error?.code === "project/not-found";

/** Each project's shortest name that no other shares, by key. */
export function projectNames(projects: Store["projects"]): Map<string, string> {
  const candidates = projects.map(namesFor);
  const uses = new Map<string, number>();
  for (const name of candidates.flatMap((names) => [...new Set(names)])) uses.set(name, (uses.get(name) ?? 0) + 1);
  return new Map(projects.map(({ key }, at) => [key, candidates[at]?.find((name) => uses.get(name) === 1) ?? key]));
}

/** From short to long. A key drops everything but ASCII, so the folder's own name is better once it is known. */
function namesFor({ key, workspace, linkedFolder }: Store["projects"][number]): string[] {
  if (workspace) {
    const folders = workspace.split(/[\\/]/).filter(Boolean);
    // A linked folder is nearly always called "memory", so it goes by the folder that uses it.
    const target = linkedFolder ? ` → ${linkedFolder.split(/[\\/]/).at(-1)}` : "";
    return folders.map((_, depth) => folders.slice(-1 - depth).join("/") + target);
  }
  const slug = key.replace(/-[0-9a-f]{16}$/, "");
  const withHash = key.slice(0, slug.length + 7);
  // Every all-Chinese folder name has this slug, so it says nothing.
  return slug === "project" ? [withHash] : [slug, withHash];
}

/** Whether a project's key or folder holds `query`. */
export function isNamed({ key, workspace, linkedFolder }: Store["projects"][number], query: string): boolean {
  return [key, workspace, linkedFolder].join("\n").toLowerCase().includes(query.trim().toLowerCase());
}
