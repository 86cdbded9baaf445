import { usePage } from "../host";
import { reveal } from "./controls";

/** The first two lines of a unified diff only name the files. */
export const changedLines = (diff: string) => diff.split("\n").slice(2);

export function Diff({ diff }: { diff: string }) {
  const { t } = usePage();
  if (!diff) return <p className="zm-empty">{t("history.same")}</p>;
  return <DiffLines lines={changedLines(diff)} />;
}

/** It scrolls into view unless it is `still`. */
export function DiffLines({ lines, still }: { lines: string[]; still?: boolean }) {
  const { t } = usePage();
  return (
    <figure ref={still ? undefined : reveal} className="zm-diff" aria-label={t("history.diff")}>
      {lines.map((line, position) => (
        <div key={position} data-sign={line[0]}>
          {line}
        </div>
      ))}
    </figure>
  );
}
