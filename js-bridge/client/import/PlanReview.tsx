import { Checkbox, Tag } from "@deepseek-ai/dsh-client-ui-primitives";
import { type ReactNode, useState } from "react";
import type { Choice, PlanAction, Resolution } from "../contract";
import { usePage } from "../host";
import { useNames } from "../store";
import { SmallButton } from "../ui/controls";
import { Group } from "../ui/Group";
import { Notice } from "../ui/states";
import { ConflictRow, sides } from "./ConflictRow";
import { Figures, SourceNotes } from "./outcomes";
import type { Plan } from "./transfer";

interface Props {
  plan: Plan;
  /** Questions that only this kind of plan has. */
  children?: ReactNode;
  onConfirm(resolutions: Resolution[]): void;
  onBack(): void;
}

export function PlanReview({ plan, children, onConfirm, onBack }: Props) {
  const { t } = usePage();
  const { projectName, fileName } = useNames();
  const [choices, setChoices] = useState<Record<string, Choice>>({});
  const [compared, compare] = useState<string>();
  const files = plan.projects.flatMap(({ key, files }) =>
    files.map((file) => ({ ...file, key, id: `${key}/${file.name}` })),
  );
  type Files = typeof files;
  const withAction = (wanted: PlanAction) => files.filter(({ action }) => action === wanted);
  const conflicts = withAction("conflict");
  const kept = withAction("skip-kept");
  const deleted = withAction("skip-deleted");
  const choiceOf = (file: Files[number]) => choices[file.id] ?? file.choice ?? "ours";
  const choose = (chosen: Files, choice: Choice) =>
    setChoices({ ...choices, ...Object.fromEntries(chosen.map(({ id }) => [id, choice])) });
  const keepEveryText = (chosen: Files) =>
    setChoices({ ...choices, ...Object.fromEntries(chosen.map((file) => [file.id, file.choices.at(-1) ?? "ours"])) });
  const resolutions = files
    .filter((file) => choiceOf(file) !== (file.choice ?? "ours"))
    .map((file) => ({ key: file.key, name: file.name, choice: choiceOf(file) }));
  const { kind, totals } = plan;
  const changes =
    totals.copyProjects + totals.copyFiles + totals.mergeIndexes + totals.replaceFiles + totals.removeFiles;
  // A kept conflict is work, since the choice is remembered. So is a share or an attach with nothing to copy.
  const hasWork =
    changes + conflicts.length + resolutions.length > 0 || ((kind === "share" || kind === "attach") && !plan.sameStore);
  const absent = kind === "claude" ? "claude.absent" : "import.absent";
  const nothing = plan.sameStore ? "import.same" : plan.sourceExists ? "import.upToDate" : absent;
  const whose = sides(t, kind);

  const row = (file: Files[number]) => (
    <ConflictRow
      plan={plan}
      file={file}
      choice={choiceOf(file)}
      compared={compared === file.id}
      onChoose={(choice) => choose([file], choice)}
      onCompare={() => compare(compared === file.id ? undefined : file.id)}
    />
  );
  return (
    <>
      <p className="zm-hint">{t(`plan.${kind}`, { source: plan.sourceRoot, target: plan.targetRoot })}</p>
      {totals.projects > 0 && (
        <Figures
          figures={{
            "total.projects": totals.copyProjects,
            "total.files": totals.copyFiles,
            "total.indexes": totals.mergeIndexes,
            "total.replaced": totals.replaceFiles || undefined,
            "total.removed": totals.removeFiles || undefined,
            "total.skipped": totals.skipFiles,
            "total.conflicts": totals.conflicts,
          }}
        />
      )}
      {!hasWork && !plan.unplaced?.length && <Notice>{t(nothing)}</Notice>}
      {children}
      <Group
        open
        title={t("total.conflicts")}
        items={conflicts}
        intro={
          conflicts.length > 1 && (
            <SmallButton onClick={() => keepEveryText(conflicts.filter((file) => file.choices.includes("both")))}>
              {t("choice.allBoth")}
            </SmallButton>
          )
        }
      >
        {row}
      </Group>
      <Group open title={t("plan.replace", whose)} items={withAction("replace")}>
        {row}
      </Group>
      <Group open warn title={t("plan.remove")} items={withAction("remove")}>
        {row}
      </Group>
      <Group open title={t("plan.merge")} items={withAction("merge")}>
        {row}
      </Group>
      <Group title={t("plan.ahead", whose)} items={kept.filter(({ reason }) => !reason)}>
        {row}
      </Group>
      <Group title={t("plan.kept")} items={kept.filter(({ reason }) => reason)}>
        {row}
      </Group>
      <Group
        open
        title={t("import.deleted")}
        items={deleted}
        intro={
          deleted.length > 1 && (
            <SmallButton onClick={() => keepEveryText(deleted)}>{t("import.bringBackAll")}</SmallButton>
          )
        }
      >
        {(file) => (
          <Checkbox
            label={t("import.bringBack", { name: fileName(file) })}
            checked={choiceOf(file) !== "ours"}
            onChange={(on) => (on ? keepEveryText([file]) : choose([file], "ours"))}
          />
        )}
      </Group>
      <Group open title={t("import.overLimit")} items={plan.projects.filter(({ indexOverLimit }) => indexOverLimit)}>
        {({ key, indexOverLimit }) =>
          t("import.overLimit.row", {
            name: fileName({ key, name: "MEMORY.md" }),
            lines: indexOverLimit?.lines ?? 0,
            loaded: indexOverLimit?.loadedLines ?? 0,
          })
        }
      </Group>
      <Group open warn title={t("plan.linked")} items={plan.projects.filter(({ key }) => key.startsWith("linked+"))}>
        {({ targetDir }) => targetDir}
      </Group>
      <SourceNotes notes={plan} />
      <Group title={t("projects.title")} items={plan.projects}>
        {(project) => (
          <div className="zm-line">
            <span title={project.workspace ?? project.key}>{projectName(project.key)}</span>
            {!project.exists && <Tag tone="info">{t("import.new")}</Tag>}
            <span className="zm-hint zm-end">
              {t("import.project", { copy: project.copyCount, merge: project.mergeCount, skip: project.skipCount })}
            </span>
          </div>
        )}
      </Group>
      <div className="zm-line zm-end">
        <SmallButton onClick={onBack}>{t("back")}</SmallButton>
        <SmallButton primary disabled={!hasWork} onClick={() => onConfirm(resolutions)}>
          {t(`${kind}.confirm`)}
        </SmallButton>
      </div>
    </>
  );
}
