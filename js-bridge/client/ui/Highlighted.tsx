/** Splits `text` so that every second part is a match. */
export function splitAtMatches(text: string, query: string | undefined): string[] {
  if (!query) return [text];
  const literal = query.normalize().replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  return text.normalize().split(new RegExp(`(${literal})`, "iu"));
}

export function Highlighted({ text, query }: { text: string; query?: string }) {
  return splitAtMatches(text, query).map((part, position) =>
    position % 2 ? <mark key={position}>{part}</mark> : part,
  );
}
