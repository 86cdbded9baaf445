import { Tag } from "@deepseek-ai/dsh-client-ui-primitives";
import { useEffect, useRef, useState } from "react";
import type { Saved } from "../contract";
import { useQuery } from "../hooks";
import { usePage } from "../host";
import { GLOBAL } from "../projects/names";
import type { Open, Selection } from "../projects/selection";
import { reveal, SmallButton, Tabs, useTab } from "../ui/controls";
import { Highlighted } from "../ui/Highlighted";
import { Loaded, Notice } from "../ui/states";
import { Contents } from "./Contents";
import { type Edit, useDraft } from "./drafts";
import { Editor } from "./Editor";
import { EntryQuestion } from "./EntryQuestion";
import { History } from "./History";
import { useQuestions } from "./questions";
import { RenameDialog, type Renaming } from "./Rename";
import { usePromote } from "./usePromote";

interface Props {
  name: string;
  selection: Selection;
  onOpen: Open;
  onDelete(name: string, version?: string): void;
  onPromoted(saved: Saved): void;
  onRenamed(renaming: Renaming): void;
}

export function Preview({ name, selection, onOpen, onDelete, onPromoted, onRenamed }: Props) {
  const { t } = usePage();
  const { key, match } = selection;
  const read = useQuery("readFile", { key, name, render: true });
  const [view, setView] = useTab<"rendered" | "raw" | "history">("rendered", selection);
  const outdated = useQuestions().about({ key, name });
  const draft = useDraft<Edit>(key, name);
  const promoting = usePromote({ key, name }, onPromoted);
  const [renaming, setRenaming] = useState(false);
  const card = useRef<HTMLElement>(null);
  const file = read.value;
  const arrived = Boolean(file || read.error);
  useEffect(() => {
    if (!arrived) return;
    if (selection.focus) card.current?.focus({ preventScroll: true });
    reveal(card.current);
    const mark = card.current?.querySelector("article mark") ?? card.current?.querySelector("mark");
    mark?.scrollIntoView({ block: "center" });
  }, [arrived, selection]);

  const tooLarge = read.error?.code === "file/too-large";
  const views = { rendered: t("preview.rendered"), raw: t("preview.raw"), history: t("history.title") };
  const follow = (name: string, project = key) => onOpen({ key: project, name, focus: true });
  return (
    <section ref={card} tabIndex={-1} className="zm-card zm-stack" aria-label={t("preview.title")}>
      <div className="zm-line">
        <strong>
          <Highlighted text={name} query={match} />
        </strong>
        {file && file.encoding !== "utf-8" && <Tag tone="warning">{file.encoding}</Tag>}
        {file && !file.index && key !== GLOBAL && !draft.value && (
          <span className="zm-end">
            <SmallButton disabled={promoting.busy} onClick={() => promoting.run(file)}>
              {t("promote.do")}
            </SmallButton>
          </span>
        )}
      </div>
      {promoting.view}
      {renaming && <RenameDialog file={{ key, name }} onRenamed={onRenamed} onClose={() => setRenaming(false)} />}
      {outdated && outdated.description === file?.description && (
        <div ref={reveal} className="zm-notice zm-warn" role="status">
          <EntryQuestion file={{ key, name }} {...outdated} />
        </div>
      )}
      {draft.value ? (
        <Editor project={key} name={name} edit={draft.value} draft={draft} />
      ) : (
        <>
          <div className="zm-line">
            <Tabs label={t("preview.title")} value={view} options={views} onChange={setView} />
            <span className="zm-end zm-line">
              <SmallButton
                disabled={!file}
                onClick={() =>
                  file && draft.set({ content: file.content, version: file.version, encoding: file.encoding })
                }
              >
                {t("edit")}
              </SmallButton>
              {!file?.index && (
                <SmallButton disabled={!file} onClick={() => setRenaming(true)}>
                  {t("rename.do")}
                </SmallButton>
              )}
              <SmallButton disabled={!(file || tooLarge)} onClick={() => onDelete(name, file?.version)}>
                {t("delete")}
              </SmallButton>
            </span>
          </div>
          {view === "history" ? (
            <History project={key} name={name} onRestored={() => setView("rendered")} />
          ) : tooLarge ? (
            <Notice warn>{t("preview.tooLarge")}</Notice>
          ) : (
            <Loaded query={read}>
              {(file) => <Contents file={file} raw={view === "raw"} match={match} onFollow={follow} />}
            </Loaded>
          )}
        </>
      )}
    </section>
  );
}
