import { Checkbox } from "@deepseek-ai/dsh-client-ui-primitives";
import { type ReactNode, useState } from "react";
import { UndoNotice } from "../activity/UndoNotice";
import type { Saved } from "../contract";
import { type Query, useAction, useQuery, useSettled } from "../hooks";
import { usePage } from "../host";
import { GLOBAL } from "../projects/names";
import type { Open, Selection } from "../projects/selection";
import { useStore } from "../store";
import { reveal, SearchBox, SmallButton } from "../ui/controls";
import { counted } from "../ui/format";
import { List } from "../ui/List";
import { ActionError, Loaded, Notice } from "../ui/states";
import { type NewNote, useDraft } from "./drafts";
import { type FileInfo, FileRow } from "./FileRow";
import { BLANK_MEMORY, NewMemory } from "./NewMemory";
import { Preview } from "./Preview";
import { Renamed, type Renaming } from "./Rename";
import { Similar } from "./Similar";
import { useRestore } from "./useRestore";

const BEST_MATCHES = 20;

interface Props {
  selection: Selection;
  /** Part of the project cannot be listed, so an empty list does not mean that it is empty. */
  unreadable: boolean;
  findings: ReactNode;
  onOpen: Open;
  onSelect(selection: Selection): void;
}

export function Files({ selection, unreadable, findings, onOpen, onSelect }: Props) {
  const { t, memory } = usePage();
  const { root } = useStore();
  const { key, name } = selection;
  const [typed, setTyped] = useState("");
  const [ranked, setRanked] = useState(false);
  const [deleted, setDeleted] = useState<{ name: string; revision: string }>();
  const [promoted, setPromoted] = useState<Saved & { from: string }>();
  const [renaming, setRenaming] = useState<Renaming>();
  const [saved, setSaved] = useState<Saved>();
  const newMemory = useDraft<NewNote>(key);
  const action = useAction();
  const query = useSettled(typed.trim());
  const recalling = ranked && query !== "";
  const literal = useQuery("searchFiles", recalling ? null : { key, query, details: true });
  const recalled = useQuery("recall", recalling ? { key, query, limit: BEST_MATCHES } : null);
  const rankedFiles = recalled.value?.memories.map(({ name, excerpt }) => ({ name, firstSnippet: excerpt }));
  const listed: Query<FileInfo[]> = recalling
    ? { ...recalled, value: rankedFiles }
    : { ...literal, value: literal.value?.files };
  // The check is the slowest call, and the worker answers in order, so the list goes first.
  // The preview waits for it too, or the list would push it out of view.
  const [listedOnce, setListedOnce] = useState(false);
  if ((listed.value || listed.error) && !listedOnce) setListedOnce(true);

  const open: Open = (file) => {
    action.clear();
    setPromoted(undefined);
    onOpen(file);
  };
  const remove = (name: string, expectedVersion?: string) =>
    action.run(
      () => memory.deleteMemory({ key, name, expectedVersion, expectedRoot: root }),
      ({ revision }) => {
        setSaved(undefined);
        setRenaming(undefined);
        setPromoted(undefined);
        setDeleted(revision ? { name, revision } : undefined);
        onOpen(undefined);
      },
    );
  const restoring = useRestore(key, ({ name }) => {
    setDeleted(undefined);
    onOpen({ name });
  });

  return (
    <>
      {listedOnce && findings}
      <div className="zm-line">
        <SmallButton disabled={Boolean(newMemory.value)} onClick={() => newMemory.set(BLANK_MEMORY)}>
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
              query={recalling ? `ranked:${query}` : literal.value?.query}
              visit={selection}
              isSelected={(file) => file.name === name}
              onSelect={(file) => open({ name: file.name, match: query })}
            >
              {(file) => <FileRow file={{ key, ...file }} query={literal.value?.query ?? query} />}
            </List>
          ) : (
            !unreadable && (
              <p className="zm-empty">{t(query ? "search.none" : key === GLOBAL ? "global.empty" : "files.empty")}</p>
            )
          )
        }
      </Loaded>
      {literal.value?.unsearched && (
        <p className="zm-hint">{t("search.unsearched", { n: literal.value.unsearched.length })}</p>
      )}
      {recalling && rankedFiles?.length === BEST_MATCHES && (
        <p className="zm-hint">{t("search.best", { n: BEST_MATCHES })}</p>
      )}
      {deleted && (
        <div ref={reveal}>
          <Notice
            action={
              <SmallButton disabled={restoring.busy} onClick={() => restoring.run(deleted.revision, null)}>
                {t("undo")}
              </SmallButton>
            }
          >
            {t("files.deleted", { name: deleted.name })}
          </Notice>
        </div>
      )}
      {promoted?.changeId && (
        <UndoNotice
          key={promoted.changeId}
          changeId={promoted.changeId}
          done={t("promote.done", { name: promoted.from })}
          undone={t("promote.undone", { name: promoted.from })}
          onUndone={() => onOpen({ name: promoted.from })}
        >
          <SmallButton onClick={() => onSelect({ key: GLOBAL, name: promoted.name })}>{t("folders.show")}</SmallButton>
        </UndoNotice>
      )}
      {renaming && <Renamed key={renaming.changeId} renaming={renaming} onBack={(name) => onOpen({ name })} />}
      {saved && <Similar saved={saved} project={key} onSelect={onSelect} onClose={() => setSaved(undefined)} />}
      {restoring.view}
      <ActionError action={action} />
      {newMemory.value && (
        <NewMemory
          project={key}
          note={newMemory.value}
          draft={newMemory}
          onSaved={(saved) => {
            setSaved(saved);
            setRenaming(undefined);
            onOpen({ name: saved.name });
          }}
        />
      )}
      {name && listedOnce && (
        <Preview
          key={name}
          name={name}
          selection={selection}
          onOpen={open}
          onDelete={remove}
          onRenamed={(renaming) => {
            setRenaming(renaming);
            setPromoted(undefined);
            setSaved(undefined);
            onOpen({ name: renaming.name, focus: true });
          }}
          onPromoted={(saved) => {
            setPromoted({ ...saved, from: name });
            setRenaming(undefined);
            onOpen(undefined);
          }}
        />
      )}
    </>
  );
}
