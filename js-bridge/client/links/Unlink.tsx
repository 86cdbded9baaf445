import type { Link } from "../contract";
import { useAction } from "../hooks";
import { usePage } from "../host";
import { SmallButton } from "../ui/controls";
import { ActionError } from "../ui/states";

/** It changes no file, so it does not ask. */
export function Unlink({ link: { workspace } }: { link: Link }) {
  const { t, memory } = usePage();
  const action = useAction();
  return (
    <>
      <SmallButton disabled={action.busy} onClick={() => action.run(() => memory.unlinkProject({ workspace }))}>
        {t("link.unlink")}
      </SmallButton>
      <ActionError action={action} />
    </>
  );
}
