/** What an import or an undo did, and the parts that a plan shows too. */

import type { Report } from "../contract";
import { type Result, type Translate, usePage } from "../host";
import { SmallButton } from "../ui/controls";
import { fileLabel } from "../ui/format";
import { Group } from "../ui/Group";
import { Notice } from "../ui/states";

type Key = Parameters<Translate>[0];

export function Figures({ figures }: { figures: Partial<Record<Key, number>> }) {
  const { t } = usePage();
  return (
    <dl className="zm-figures">
      {Object.entries(figures).map(([label, figure]) => (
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
  return (
    <>
      <Group open title={t("import.leftOut")} items={notes.leftOut}>
        {(file) => `${fileLabel(file)} · ${t(`leftOut.${file.reason}`)}`}
      </Group>
      <Group open={notes.warnings.length <= 3} title={t("import.references")} items={notes.warnings}>
        {(warning) => (
          <>
            <div>{`${fileLabel(warning)}:${warning.line}`}</div>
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
  adopted,
  onUndo,
}: {
  report: Report;
  adopted?: boolean;
  onUndo(importId: string): void;
}) {
  const { t } = usePage();
  const { importId, errors } = report;
  return (
    <>
      <Notice
        warn={errors.length > 0}
        action={importId && <SmallButton onClick={() => onUndo(importId)}>{t("undo")}</SmallButton>}
      >
        {t(errors.length ? "import.partly" : adopted ? "share.done" : "import.done")}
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
        {(error) => error}
      </Group>
      <Group open title={t("import.keptOurs")} items={report.conflicts}>
        {fileLabel}
      </Group>
      <Group open title={t("import.savedTheirs")} items={report.resolved}>
        {({ key, savedAs }) => fileLabel({ key, name: savedAs })}
      </Group>
      <SourceNotes notes={report} />
      {report.backupsDir && <p className="zm-hint">{t("import.backups", { path: report.backupsDir })}</p>}
    </>
  );
}

export function UndoneView({ undone }: { undone: Result<"undoImport"> }) {
  const { t } = usePage();
  return (
    <>
      <Notice warn={undone.errors.length > 0}>
        {t("import.undone", { restored: undone.restored.length, removed: undone.removed.length })}
      </Notice>
      {undone.memoryRoot && <Notice warn>{t("share.undone")}</Notice>}
      <Group open title={t("import.errors")} items={undone.errors}>
        {(error) => error}
      </Group>
      <Group open title={t("import.leftAlone")} items={undone.leftAlone}>
        {fileLabel}
      </Group>
    </>
  );
}
