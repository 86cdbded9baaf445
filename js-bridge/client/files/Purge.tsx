/** Erasing a deleted memory for good, and saying what an erasure could not reach. */

import { useState } from "react";
import type { Erased, Revision } from "../contract";
import { useAction, useQuery } from "../hooks";
import { usePage } from "../host";
import { isAbsent } from "../projects/names";
import { useNames, useStore } from "../store";
import { Dialog, reveal, SmallButton } from "../ui/controls";
import { Group } from "../ui/Group";
import { ErrorCard, Notice } from "../ui/states";

/** The revision says which memory is meant, since a newer one may have its name. */
export function usePurge(key: string, { name, revision }: Revision, onErased: (erased?: Erased) => void) {
  const { t, memory, refresh } = usePage();
  const { projectName } = useNames();
  const wanted = { key, name, revision, purge: true, expectedRoot: useStore().root };
  const planned = useQuery("deleteMemory", { ...wanted, dryRun: true });
  const [asked, setAsked] = useState<Erased>();
  const action = useAction();
  // Expecting no file spares a memory that has come back meanwhile.
  const purge = () =>
    action.run(
      () => memory.deleteMemory({ ...wanted, expectedVersion: null }),
      ({ erased }) => onErased(erased),
    );
  const erased = planned.value?.erased;
  const button = erased?.exists === false && (
    <SmallButton disabled={action.busy} onClick={() => setAsked(erased)}>
      {t("history.purge")}
    </SmallButton>
  );
  const view = (
    <>
      {planned.error && !isAbsent(planned.error) && <ErrorCard error={planned.error} onRetry={refresh} />}
      {action.error && <ErrorCard error={action.error} onClose={action.clear} />}
      {asked && (
        <Dialog
          title={t("history.purge.title")}
          description={t("history.purge.explain", { name: asked.name, project: projectName(key), n: asked.revisions })}
          confirm={t("history.purge.confirm")}
          onConfirm={purge}
          onClose={() => setAsked(undefined)}
        >
          {asked.earlierNames.length > 0 && (
            <p>{t("history.purge.names", { names: asked.earlierNames.join(t("comma")) })}</p>
          )}
        </Dialog>
      )}
    </>
  );
  return { button, view };
}

export function ErasedNotice({ done, elsewhere = [] }: { done: string; elsewhere?: string[] }) {
  const { t } = usePage();
  return (
    <div ref={reveal} className="zm-stack">
      <Notice>
        {done} {t("erased.logs")}
      </Notice>
      <Group open warn title={t("erased.elsewhere")} items={elsewhere}>
        {(path) => path}
      </Group>
    </div>
  );
}
