import { Checkbox, Tag } from "@deepseek-ai/dsh-client-ui-primitives";
import { useState } from "react";
import type { Plan, Resolution } from "../contract";
import { useQuery } from "../hooks";
import { usePage } from "../host";
import { SmallButton, Tabs } from "../ui/controls";
import { Diff } from "../ui/Diff";
import { fileLabel } from "../ui/format";
import { Group } from "../ui/Group";
import { Loaded, Notice } from "../ui/states";
import { Figures, SourceNotes } from "./outcomes";

type Choice = Resolution["choice"];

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
  const resolutions = files.flatMap(({ id, key, name }) => {
    const choice = choices[id] ?? "ours";
    return choice === "ours" ? [] : [{ key, name, choice }];
  });
  const { totals } = plan;
  const hasWork = totals.copyProjects + totals.copyFiles + totals.mergeIndexes + resolutions.length > 0;
  const nothing = plan.sameStore ? "import.same" : plan.sourceExists ? "import.upToDate" : "import.absent";

  function choicesFor(file: (typeof files)[number]) {
    const ours = t("choice.ours");
    if (file.reason === "content") return { ours, theirs: t("choice.theirs"), both: t("choice.both") };
    return file.reason === "deleted" ? { ours, theirs: t("choice.theirs") } : { ours, both: t("choice.both") };
  }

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
            <SmallButton
              onClick={() =>
                choose(
                  conflicts.filter(({ reason }) => reason !== "deleted"),
                  "both",
                )
              }
            >
              {t("choice.allBoth")}
            </SmallButton>
          )
        }
      >
        {(file) => (
          <div className="zm-stack">
            {" "}
            <div className="zm-line">
              <div className="zm-grow">
                <div title={file.id}>{fileLabel(file)}</div>
                <p className="zm-hint">
                  {file.reason && t(`reason.${file.reason}`)}{" "}
                  <button
                    type="button"
                    className="zm-link"
                    aria-expanded={compared === file.id}
                    onClick={() => compare(compared === file.id ? undefined : file.id)}
                  >
                    {t("import.compare")}
                  </button>
                </p>
              </div>
              <Tabs<Choice>
                label={file.name}
                value={choices[file.id] ?? "ours"}
                options={choicesFor(file)}
                onChange={(choice) => choose([file], choice)}
              />
            </div>
            {compared === file.id && <Comparison planId={plan.planId} project={file.key} name={file.name} />}
          </div>
        )}
      </Group>
      <Group
        open
        title={t("import.deleted")}
        items={deleted}
        intro={
          deleted.length > 1 && (
            <SmallButton onClick={() => choose(deleted, "both")}>{t("import.bringBackAll")}</SmallButton>
          )
        }
      >
        {(file) => (
          <Checkbox
            label={t("import.bringBack", { name: fileLabel(file) })}
            checked={choices[file.id] === "both"}
            onChange={(on) => choose([file], on ? "both" : "ours")}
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

function Comparison({ planId, project: key, name }: { planId: string; project: string; name: string }) {
  const { t } = usePage();
  return (
    <Loaded query={useQuery("importDiff", { planId, key, name })}>
      {({ diff }) => (
        <>
          <p className="zm-hint">{t(diff === null ? "import.tooLong" : "import.legend")}</p>
          {diff !== null && <Diff diff={diff} />}
        </>
      )}
    </Loaded>
  );
}
