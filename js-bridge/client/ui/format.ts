import type { Project } from "../contract";
import type { Translate } from "../host";

export function size(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 2 ** 20 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`;
}

const formats = new Map<string, Intl.DateTimeFormat>();

export function when(t: Translate, ms: number): string {
  if (!ms || Number.isNaN(new Date(ms).getTime())) return "";
  const locale = t("locale");
  const format = formats.get(locale) ?? new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" });
  formats.set(locale, format);
  return format.format(ms);
}

export function counted(t: Translate, unit: "files" | "matches", n: number): string {
  return t(n === 1 ? `count.${unit}.one` : `count.${unit}`, { n });
}

export function fileLabel({ key, name }: { key: string; name: string }): string {
  // Every all-Chinese folder name has the slug `project`, so there only the hash tells them apart.
  return `${key.replace(/(?<!^project)-[0-9a-f]{16}$/, "")}/${name}`;
}

/** A slug drops everything but ASCII, so the folder's own name is better once it is known. */
export function projectName({ slug, workspace }: Project): string {
  return workspace?.split(/[\\/]/).at(-1) || slug;
}
