const MAX_CELLS = 1_000_000;

/** Both texts in full, each line marked with "-", "+" or " ". Very long texts are given one after the other. */
export function lineDiff(before: string, after: string): string[] {
  const old = before.replace(/\n$/, "").split("\n");
  const now = after.replace(/\n$/, "").split("\n");
  if (old.length * now.length > MAX_CELLS) return [...old.map((line) => `-${line}`), ...now.map((line) => `+${line}`)];
  // How many lines the two have in common from each pair of positions on.
  const width = now.length + 1;
  const table = new Uint16Array((old.length + 1) * width);
  const common = (i: number, j: number) => table[i * width + j] ?? 0;
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = now.length - 1; j >= 0; j--) {
      table[i * width + j] =
        old[i] === now[j] ? common(i + 1, j + 1) + 1 : Math.max(common(i + 1, j), common(i, j + 1));
    }
  }
  const lines = [];
  for (let i = 0, j = 0; i < old.length || j < now.length; ) {
    if (old[i] === now[j]) {
      lines.push(` ${old[i++]}`);
      j++;
    } else if (i < old.length && common(i + 1, j) === common(i, j)) lines.push(`-${old[i++]}`);
    else lines.push(`+${now[j++]}`);
  }
  return lines;
}
