import { Checkbox } from "@deepseek-ai/dsh-client-ui-primitives";
import { type ReactNode, useState } from "react";
import { type Query, useAction, useQuery, useSettled } from "../hooks";
import { usePage } from "../host";
import { SearchBox, SmallButton } from "../ui/controls";
import { counted } from "../ui/format";
import { List } from "../ui/List";
import { ActionError, Loaded, UndoNotice } from "../ui/states";
import { useDraft } from "./drafts";
import { type FileInfo, FileRow } from "./FileRow";
import { BLANK_MEMORY, NewMemory } from "./NewMemory";
import { Preview } from "./Preview";

interface Props {
  project: string;
  name?: string;
  findings: ReactNode;
  onOpen(name?: string): void;
}

export function Files({ project: key, name, findings, onOpen }: Props) {
  const { t, memory } = usePage();
  const [typed, setTyped] = useState("");
  const [ranked, setRanked] = useState(false);
  const [deleted, setDeleted] = useState<{ name: string; revision: string }>();
  const [newMemory, setNewMemory] = useDraft<typeof BLANK_MEMORY>(key);
  const action = useAction();
  const query = useSettled(typed.trim());
  const recalling = ranked && query !== "";
  const literal = useQuery("searchFiles", recalling ? null : { key, query, details: true });
  const recalled = useQuery("recall", recalling ? { key, query, limit: 20 } : null);
  const rankedFiles = recalled.value?.memories.map(({ name, excerpt }) => ({ name, firstSnippet: excerpt }));
  const listed: Query<FileInfo[]> = recalling
    ? { ...recalled, value: rankedFiles }
    : { ...literal, value: literal.value?.files };
  // The check is the slowest call, and the worker answers in order, so the list goes first.
  const [listedOnce, setListedOnce] = useState(false);
  if (listed.value && !listedOnce) setListedOnce(true);

  const remove = (name: string, expectedVersion?: string) =>
    action.run(
      () => memory.deleteMemory({ key, name, expectedVersion }),
      ({ revision }) => {
        setDeleted(revision ? { name, revision } : undefined);
        onOpen(undefined);
      },
    );
  const restore = (revision: string) =>
    action.run(
      () => memory.restore({ key, revision }),
      ({ name }) => {
        setDeleted(undefined);
        onOpen(name);
      },
    );

  return (
    <>
      {listedOnce && findings}
      <div className="zm-line">
        <SmallButton disabled={Boolean(newMemory)} onClick={() => setNewMemory(BLANK_MEMORY)}>
          {t("files.new")}
        </SmallButton>
        <span className="zm-hint" role="status">
          {listed.value && counted(t, "files", listed.value.length)}
        </span>
        <span className="zm-end zm-line">
          <Checkbox checked={ranked} label={t("files.ranked")} onChange={setRanked} />
          <SearchBox label={t("files.search")} value={typed} onChange={setTyped} />
        </span>
      </div>
      <Loaded query={listed}>
        {(files) =>
          files.length ? (
            <List
              label={t("files.title")}
              items={files}
              isSelected={(file) => file.name === name}
              onSelect={(file) => onOpen(file.name)}
            >
              {(file) => <FileRow file={file} query={literal.value?.query ?? query} />}
            </List>
          ) : (
            <p className="zm-empty">{t(query ? "search.none" : "files.empty")}</p>
          )
        }
      </Loaded>
      {literal.value?.unsearched && (
        <p className="zm-hint">{t("search.unsearched", { n: literal.value.unsearched.length })}</p>
      )}
      {deleted && (
        <UndoNotice busy={action.busy} onUndo={() => restore(deleted.revision)}>
          {t("files.deleted", { name: deleted.name })}
        </UndoNotice>
      )}
      <ActionError action={action} />
      {newMemory && <NewMemory project={key} draft={newMemory} onChange={setNewMemory} onSaved={onOpen} />}
      {name && <Preview key={name} project={key} name={name} onOpen={onOpen} onDelete={remove} />}
    </>
  );
}
