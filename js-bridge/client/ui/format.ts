import type { Usage } from "../contract";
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

export const figure = (n: number) => n.toLocaleString("en");

export function tokens(t: Translate, ...usages: Usage[]): string {
  const sum = (part: keyof Usage) => figure(usages.reduce((total, usage) => total + usage[part], 0));
  return t("usage.tokens", { input: sum("inputTokens"), output: sum("outputTokens") });
}
