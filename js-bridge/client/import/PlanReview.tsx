import { Checkbox, Tag } from "@deepseek-ai/dsh-client-ui-primitives";
import { useState } from "react";
import type { Choice, Plan, Resolution } from "../contract";
import { usePage } from "../host";
import { SmallButton } from "../ui/controls";
import { fileLabel } from "../ui/format";
import { Group } from "../ui/Group";
import { Notice } from "../ui/states";
import { ConflictRow } from "./ConflictRow";
import { Figures, SourceNotes } from "./outcomes";

interface Props {
  plan: Plan;
  onConfirm(plan: Plan, resolutions: Resolution[]): void;
  onBack(): void;
}

export function PlanReview({ plan, onConfirm, onBack }: Props) {
  const { t } = usePage();
  const [choices, setChoices] = useState<Record<string, Choice>>({});
  const [compared, compare] = useState<string>();
  const files = plan.projects.flatMap(({ key, files }) =>
    files.map((file) => ({ ...file, key, id: `${key}/${file.name}` })),
  );
  const conflicts = files.filter(({ action }) => action === "conflict");
  const deleted = files.filter(({ action }) => action === "skip-deleted");
  const choose = (chosen: typeof files, choice: Choice) =>
    setChoices({ ...choices, ...Object.fromEntries(chosen.map(({ id }) => [id, choice])) });
  const keepEveryText = (chosen: typeof files) =>
    setChoices({ ...choices, ...Object.fromEntries(chosen.map((file) => [file.id, file.choices.at(-1) ?? "ours"])) });
  const resolutions = files.flatMap(({ id, key, name }) => {
    const choice = choices[id] ?? "ours";
    return choice === "ours" ? [] : [{ key, name, choice }];
  });
  const { totals } = plan;
  const hasWork = totals.copyProjects + totals.copyFiles + totals.mergeIndexes + resolutions.length > 0;
  const nothing = plan.sameStore ? "import.same" : plan.sourceExists ? "import.upToDate" : "import.absent";

  return (
    <>
      <p className="zm-hint">{t("import.from", { path: plan.sourceRoot })}</p>
      {totals.projects > 0 && (
        <Figures
          figures={{
            "total.projects": totals.copyProjects,
            "total.files": totals.copyFiles,
            "total.indexes": totals.mergeIndexes,
            "total.skipped": totals.skipFiles,
            "total.conflicts": totals.conflicts,
          }}
        />
      )}
      {!hasWork && !conflicts.length && <Notice>{t(nothing)}</Notice>}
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
        {(file) => (
          <ConflictRow
            planId={plan.planId}
            file={file}
            choice={choices[file.id] ?? "ours"}
            compared={compared === file.id}
            onChoose={(choice) => choose([file], choice)}
            onCompare={() => compare(compared === file.id ? undefined : file.id)}
          />
        )}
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
            label={t("import.bringBack", { name: fileLabel(file) })}
            checked={(choices[file.id] ?? "ours") !== "ours"}
            onChange={(on) => (on ? keepEveryText([file]) : choose([file], "ours"))}
          />
        )}
      </Group>
      <Group open title={t("import.overLimit")} items={plan.projects.filter(({ indexOverLimit }) => indexOverLimit)}>
        {({ key, indexOverLimit }) =>
          t("import.overLimit.row", {
            name: fileLabel({ key, name: "MEMORY.md" }),
            lines: indexOverLimit?.lines ?? 0,
            loaded: indexOverLimit?.loadedLines ?? 0,
          })
        }
      </Group>
      <SourceNotes notes={plan} />
      <Group title={t("projects.title")} items={plan.projects}>
        {(project) => (
          <div className="zm-line">
            <span className="zm-clip">{project.key}</span>
            {!project.exists && <Tag tone="info">{t("import.new")}</Tag>}
            <span className="zm-hint zm-end">
              {t("import.project", { copy: project.copyCount, merge: project.mergeCount, skip: project.skipCount })}
            </span>
          </div>
        )}
      </Group>
      <div className="zm-line zm-end">
        <SmallButton onClick={onBack}>{t("back")}</SmallButton>
        <SmallButton primary disabled={!hasWork} onClick={() => onConfirm(plan, resolutions)}>
          {t("import.do")}
        </SmallButton>
      </div>
    </>
  );
}
