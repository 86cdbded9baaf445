/** What an import or an undo did, and the parts that a plan shows too. */

import type { Report, Unplaced } from "../contract";
import { type Result, type Translate, usePage } from "../host";
import { useNames } from "../store";
import { Group } from "../ui/Group";
import { Detail, Notice } from "../ui/states";
import { sides } from "./ConflictRow";
import type { Plan } from "./transfer";
import { UndoButton } from "./UndoButton";

type Key = Parameters<Translate>[0];

export function Figures({ figures }: { figures: Partial<Record<Key, number>> }) {
  const { t } = usePage();
  return (
    <dl className="zm-figures">
      {Object.entries(figures)
        .filter(([, figure]) => figure !== undefined)
        .map(([label, figure]) => (
          <div key={label}>
            <dt className="zm-hint">{t(label as Key)}</dt>
            <dd>{figure}</dd>
          </div>
        ))}
    </dl>
  );
}

export function SourceNotes({ notes }: { notes: Pick<Report, "warnings" | "leftOut"> }) {
  const { t } = usePage();
  const { fileName } = useNames();
  return (
    <>
      <Group open title={t("import.leftOut")} items={notes.leftOut}>
        {(file) => `${fileName(file)} · ${t(`leftOut.${file.reason}`)}`}
      </Group>
      <Group open={notes.warnings.length <= 3} title={t("import.references")} items={notes.warnings}>
        {(warning) => (
          <>
            <div>{`${fileName(warning)}:${warning.line}`}</div>
            <code>{warning.snippet}</code>
            <p className="zm-hint">{t(`reference.${warning.kind}`)}</p>
          </>
        )}
      </Group>
    </>
  );
}

export function ReportView({
  report,
  kind,
  onUndo,
}: {
  report: Report & { unplaced?: Unplaced[] };
  kind: Plan["kind"];
  onUndo(importId: string): void;
}) {
  const { t } = usePage();
  const { fileName } = useNames();
  const { importId, errors } = report;
  const whose = sides(t, kind);
  return (
    <>
      <Notice warn={errors.length > 0} action={importId && <UndoButton importId={importId} onUndo={onUndo} />}>
        {t(errors.length ? "import.partly" : `${kind}.done`)}
      </Notice>
      <Figures
        figures={{
          "total.projects": report.copiedProjects.length,
          "total.files": report.copiedFiles,
          "total.indexes": report.mergedIndexes.length,
          "total.skipped": report.skippedFiles,
          "total.conflicts": report.conflicts.length + report.resolved.length,
        }}
      />
      <Group open title={t("import.errors")} items={errors}>
        {(error) => <Detail message={error} />}
      </Group>
      <Group open title={t("import.keptOurs", whose)} items={report.conflicts}>
        {fileName}
      </Group>
      <Group open title={t("import.savedTheirs", whose)} items={report.resolved}>
        {({ key, savedAs }) => fileName({ key, name: savedAs })}
      </Group>
      <Group open title={t("import.replaced")} items={report.replaced}>
        {fileName}
      </Group>
      <Group open title={t("import.removed")} items={report.removed}>
        {fileName}
      </Group>
      <Group open warn title={t("claude.notImported")} items={report.unplaced ?? []}>
        {({ name }) => name}
      </Group>
      <SourceNotes notes={report} />
    </>
  );
}

export function UndoneView({ undone }: { undone: Result<"undoImport"> }) {
  const { t } = usePage();
  const { fileName } = useNames();
  return (
    <>
      <Notice warn={undone.errors.length > 0}>
        {t(undone.errors.length ? "undo.partly" : "import.undone", {
          restored: undone.restored.length,
          removed: undone.removed.length,
        })}
      </Notice>
      {undone.memoryRoot && <Notice warn>{t("share.undone")}</Notice>}
      <Group open title={t("import.errors")} items={undone.errors}>
        {(error) => <Detail message={error} />}
      </Group>
      <Group open title={t("import.leftAlone")} items={undone.leftAlone}>
        {fileName}
      </Group>
    </>
  );
}
