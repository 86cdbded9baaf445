import type { ReactNode } from "react";
import { usePage } from "../host";
import { reveal, SmallButton } from "../ui/controls";
import { ActionError, Notice } from "../ui/states";
import { useUndoing, whyStanding } from "./undoing";

interface Props {
  changeId: string;
  done: string;
  undone: string;
  /** Another button, shown until the change is undone. */
  children?: ReactNode;
  onUndone(): void;
}

/** Reports a change that the user has just made, with an Undo. */
export function UndoNotice({ changeId, done, undone, children, onUndone }: Props) {
  const { t } = usePage();
  const { action, outcome, run } = useUndoing((outcome) => whyStanding(t, outcome) || onUndone());
  const why = outcome && whyStanding(t, outcome);
  const buttons = (!outcome || why) && (
    <span className="zm-line">
      {children}
      <SmallButton disabled={action.busy} onClick={() => run(changeId)}>
        {t("undo")}
      </SmallButton>
    </span>
  );
  return (
    <div ref={reveal} className="zm-stack">
      <Notice warn={Boolean(why)} action={buttons}>
        {outcome ? why || undone : done}
      </Notice>
      <ActionError action={action} />
    </div>
  );
}
