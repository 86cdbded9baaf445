import type { Store } from "../store";

/** Each project's shortest name that no other shares, by key. */
export function projectNames(projects: Store["projects"]): Map<string, string> {
  const candidates = projects.map(namesFor);
  const uses = new Map<string, number>();
  for (const name of candidates.flatMap((names) => [...new Set(names)])) uses.set(name, (uses.get(name) ?? 0) + 1);
  return new Map(projects.map(({ key }, at) => [key, candidates[at]?.find((name) => uses.get(name) === 1) ?? key]));
}

/** From short to long. A key drops everything but ASCII, so the folder's own name is better once it is known. */
function namesFor({ key, workspace }: Store["projects"][number]): string[] {
  if (workspace) {
    const folders = workspace.split(/[\\/]/).filter(Boolean);
    return folders.map((_, depth) => folders.slice(-1 - depth).join("/"));
  }
  const slug = key.replace(/-[0-9a-f]{16}$/, "");
  const withHash = key.slice(0, slug.length + 7);
  // Every all-Chinese folder name has this slug, so it says nothing.
  return slug === "project" ? [withHash] : [slug, withHash];
}
