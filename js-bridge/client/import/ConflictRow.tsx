import type { Choice, PlanFile } from "../contract";
import { useQuery } from "../hooks";
import { usePage } from "../host";
import { Tabs } from "../ui/controls";
import { Diff } from "../ui/Diff";
import { fileLabel } from "../ui/format";
import { Loaded } from "../ui/states";

interface Props {
  planId: string;
  file: PlanFile & { id: string; key: string };
  choice: Choice;
  compared: boolean;
  onChoose(choice: Choice): void;
  onCompare(): void;
}

export function ConflictRow({ planId, file, choice, compared, onChoose, onCompare }: Props) {
  const { t } = usePage();
  const options = Object.fromEntries(file.choices.map((each) => [each, t(`choice.${each}`)]));
  return (
    <div className="zm-stack">
      <div className="zm-line">
        <div className="zm-grow">
          <div title={file.id}>{fileLabel(file)}</div>
          <p className="zm-hint">
            {file.reason && t(`reason.${file.reason}`)}{" "}
            <button type="button" className="zm-link" aria-expanded={compared} onClick={onCompare}>
              {t("import.compare")}
            </button>
          </p>
        </div>
        <Tabs<Choice> label={file.name} value={choice} options={options} onChange={onChoose} />
      </div>
      {compared && <Comparison planId={planId} project={file.key} name={file.name} />}
    </div>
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
