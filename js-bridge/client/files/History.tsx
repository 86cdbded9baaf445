import { Tag } from "@deepseek-ai/dsh-client-ui-primitives";
import { useState } from "react";
import type { Erased, Revision, Saved } from "../contract";
import { useQuery } from "../hooks";
import { usePage } from "../host";
import { SmallButton } from "../ui/controls";
import { Diff } from "../ui/Diff";
import { size, when } from "../ui/format";
import { List, Row } from "../ui/List";
import { Loaded } from "../ui/states";
import { ErasedNotice, usePurge } from "./Purge";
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
  const [erased, setErased] = useState<Erased>();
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
              onSelect={(row) => {
                choose(row.revision);
                setErased(undefined);
              }}
            >
              {(row) => (
                <Row
                  title={row.name}
                  tags={<Tag tone={row.action === "delete" ? "warning" : "neutral"}>{t(`action.${row.action}`)}</Tag>}
                  figure={size(row.sizeBytes)}
                  detail={[
                    row.earlierName && t("history.earlierName", { name: row.earlierName }),
                    row.by && t(`by.${row.by}`),
                    when(t, row.atMs),
                  ]
                    .filter(Boolean)
                    .join(" · ")}
                />
              )}
            </List>
          ) : (
            <p className="zm-empty">{t("history.empty")}</p>
          )
        }
      </Loaded>
      {revision && (
        <RevisionView key={chosen} project={key} revision={revision} onRestored={onRestored} onErased={setErased} />
      )}
      {erased && <ErasedNotice done={t("history.purged", { name: erased.name })} elsewhere={erased.elsewhere} />}
    </>
  );
}

function RevisionView(props: Props & { revision: Revision; onErased(erased?: Erased): void }) {
  const { t } = usePage();
  const { project: key, onRestored } = props;
  const { revision, name } = props.revision;
  const read = useQuery("readRevision", { key, revision });
  const purging = usePurge(key, props.revision, props.onErased);
  const restoring = useRestore(key, onRestored);
  return (
    <>
      <div className="zm-line">
        <span className="zm-hint">{t("history.legend")}</span>
        <span className="zm-end zm-line">
          {purging.button}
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
      {purging.view}
      <Loaded query={read}>
        {({ diff, content }) =>
          diff === null ? <textarea readOnly rows={14} aria-label={name} value={content} /> : <Diff diff={diff} />
        }
      </Loaded>
    </>
  );
}
