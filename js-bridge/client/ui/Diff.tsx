import { usePage } from "../host";
import { reveal } from "./controls";

export function Diff({ diff }: { diff: string }) {
  const { t } = usePage();
  if (!diff) return <p className="zm-empty">{t("history.same")}</p>;
  // The first two lines only name the files.
  return <DiffLines lines={diff.split("\n").slice(2)} />;
}

export function DiffLines({ lines }: { lines: string[] }) {
  const { t } = usePage();
  return (
    <figure ref={reveal} className="zm-diff" aria-label={t("history.diff")}>
      {lines.map((line, position) => (
        <div key={position} data-sign={line[0]}>
          {line}
        </div>
      ))}
    </figure>
  );
}
