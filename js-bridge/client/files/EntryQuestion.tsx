import type { MemoryRef } from "../contract";
import { useAction } from "../hooks";
import { usePage } from "../host";
import { useStore } from "../store";
import { SmallButton } from "../ui/controls";
import { ActionError } from "../ui/states";
import { useQuestions } from "./questions";

interface Props {
  file: MemoryRef;
  entry: string;
  description: string;
}

/** The description changed, and the index entry is in the user's own words, so only they know if it still holds. */
export function EntryQuestion({ file: { key, name }, entry, description }: Props) {
  const { t, memory } = usePage();
  const { root } = useStore();
  const questions = useQuestions();
  const action = useAction();
  const answer = (keep: boolean) =>
    action.run(
      () => memory.settleEntry({ key, name, entry, keep, expectedRoot: root }),
      () => questions.drop({ key, name }),
    );
  return (
    <div className="zm-stack">
      <p>{t("entry.question", { name })}</p>
      <dl className="zm-fields">
        <dt>{t("entry.entry")}</dt>
        <dd>{entry}</dd>
        <dt>{t("entry.description")}</dt>
        <dd>{description}</dd>
      </dl>
      <div className="zm-line">
        <SmallButton primary disabled={action.busy} onClick={() => answer(false)}>
          {t("entry.replace")}
        </SmallButton>
        <SmallButton disabled={action.busy} onClick={() => answer(true)}>
          {t("entry.keep")}
        </SmallButton>
      </div>
      <ActionError action={action} />
    </div>
  );
}
