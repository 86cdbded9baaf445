import { Fragment } from "react";
import type { Choice, PlanFile } from "../contract";
import { useQuery } from "../hooks";
import { type Translate, usePage } from "../host";
import { useNames } from "../store";
import { Tabs } from "../ui/controls";
import { Diff } from "../ui/Diff";
import { Loaded } from "../ui/states";
import type { Plan } from "./transfer";

type KeyedFile = PlanFile & { id: string; key: string };

interface Props {
  plan: Plan;
  file: KeyedFile;
  choice: Choice;
  compared: boolean;
  onChoose(choice: Choice): void;
  onCompare(): void;
}

/** `ours` is the text in the target and `theirs` the incoming one, so whose each is depends on the kind. */
export function sides(t: Translate, kind: Plan["kind"]) {
  return { ours: t(`side.${kind}.ours`), theirs: t(`side.${kind}.theirs`) };
}

export function ConflictRow({ plan, file, choice, compared, onChoose, onCompare }: Props) {
  const { t } = usePage();
  const { fileName } = useNames();
  const whose = sides(t, plan.kind);
  const label = (each: Choice) => (file.action === "remove" && each === "theirs" ? "remove" : each);
  const options = Object.fromEntries(file.choices.map((each) => [each, t(`choice.${label(each)}`, whose)]));
  return (
    <div className="zm-stack">
      <div className="zm-line">
        <div className="zm-grow">
          <div title={file.id}>{fileName(file)}</div>
          <p className="zm-hint">
            {file.reason && t(`reason.${file.reason}`)}{" "}
            {file.reason !== "not-a-file" && (
              <button type="button" className="zm-link" aria-expanded={compared} onClick={onCompare}>
                {t("import.compare")}
              </button>
            )}
          </p>
        </div>
        {file.choices.length > 0 && (
          <Tabs<Choice> label={file.name} value={choice} options={options} onChange={onChoose} />
        )}
      </div>
      {file.lines?.map((line, at) => (
        <dl key={at} className="zm-fields zm-sides">
          {(["ours", "theirs"] as const).map((side) => (
            <Fragment key={side}>
              <dt>{whose[side]}</dt>
              <dd>{line[side].trimEnd() || <i>{t("import.lineRemoved")}</i>}</dd>
            </Fragment>
          ))}
        </dl>
      ))}
      {compared && <Comparison plan={plan} file={file} />}
    </div>
  );
}

function Comparison({ plan, file: { key, name, action, lines } }: { plan: Plan; file: KeyedFile }) {
  const { t } = usePage();
  const legend = lines ? "import.legend.lines" : action === "merge" ? "import.legend.merge" : "import.legend";
  return (
    <Loaded query={useQuery("importDiff", { planId: plan.planId, key, name })}>
      {({ diff, difference }) => {
        if (difference !== "text") return <p className="zm-hint">{t(`difference.${difference}`)}</p>;
        if (diff === null) return <p className="zm-hint">{t("import.tooLong")}</p>;
        return (
          <>
            <p className="zm-hint">{t(legend, sides(t, plan.kind))}</p>
            <Diff diff={diff} />
          </>
        );
      }}
    </Loaded>
  );
}
