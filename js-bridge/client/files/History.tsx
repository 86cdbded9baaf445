import { Tag } from "@deepseek-ai/dsh-client-ui-primitives";
import { useState } from "react";
import type { Revision, Saved } from "../contract";
import { useAction, useQuery } from "../hooks";
import { usePage } from "../host";
import { useStore } from "../store";
import { Dialog, SmallButton } from "../ui/controls";
import { Diff } from "../ui/Diff";
import { size, when } from "../ui/format";
import { List, Row } from "../ui/List";
import { ActionError, Loaded } from "../ui/states";
import { useRestore } from "./useRestore";

interface Props {
  project: string;
  onRestored(saved: Saved): void;
}

/** The earlier texts of one memory or, without `name`, of the whole project. */
export function History({ project: key, name, onRestored }: Props & { name?: string }) {
  const { t } = usePage();
  const history = useQuery("history", { key, name });
  const [chosen, choose] = useState<string>();
  const revision = history.value?.revisions.find(({ revision }) => revision === chosen);
  return (
    <>
      <Loaded query={history}>
        {({ revisions }) =>
          revisions.length ? (
            <List
              label={t("history.title")}
              items={revisions}
              isSelected={(row) => row === revision}
              onSelect={(row) => choose(row.revision)}
            >
              {(row) => (
                <Row
                  title={row.name}
                  tags={<Tag tone={row.action === "delete" ? "warning" : "neutral"}>{t(`action.${row.action}`)}</Tag>}
                  figure={size(row.sizeBytes)}
                  detail={row.by ? `${t(`by.${row.by}`)} · ${when(t, row.atMs)}` : when(t, row.atMs)}
                />
              )}
            </List>
          ) : (
            <p className="zm-empty">{t("history.empty")}</p>
          )
        }
      </Loaded>
      {revision && <RevisionView key={chosen} project={key} revision={revision} onRestored={onRestored} />}
    </>
  );
}

function RevisionView({ project: key, revision: { revision, name }, onRestored }: Props & { revision: Revision }) {
  const { t, memory } = usePage();
  const read = useQuery("readRevision", { key, revision });
  const action = useAction();
  const [askingPurge, setAskingPurge] = useState(false);
  const { root } = useStore();
  const restoring = useRestore(key, onRestored);
  return (
    <>
      <div className="zm-line">
        <span className="zm-hint">{t("history.legend")}</span>
        <span className="zm-end zm-line">
          {read.value?.exists === false && (
            <SmallButton onClick={() => setAskingPurge(true)}>{t("history.purge")}</SmallButton>
          )}
          <SmallButton
            primary
            disabled={restoring.busy || !read.value}
            onClick={() => restoring.run(revision, read.value?.version ?? null)}
          >
            {t("history.restore")}
          </SmallButton>
        </span>
      </div>
      {restoring.view}
      <ActionError action={action} />
      <Loaded query={read}>
        {({ diff, content }) =>
          diff === null ? <textarea readOnly rows={14} aria-label={name} value={content} /> : <Diff diff={diff} />
        }
      </Loaded>
      {askingPurge && (
        <Dialog
          title={t("history.purge.title")}
          description={t("history.purge.explain", { name })}
          confirm={t("history.purge.confirm")}
          // Expecting no file spares a memory that has come back meanwhile.
          onConfirm={() =>
            action.run(() => memory.deleteMemory({ key, name, purge: true, expectedVersion: null, expectedRoot: root }))
          }
          onClose={() => setAskingPurge(false)}
        />
      )}
    </>
  );
}
