import type { ChangedMemory, EventKind, Usage, Via } from "../contract";
import { usePage } from "../host";
import { UndoButton } from "../import/UndoButton";
import { type Linking, MemoryLink } from "../projects/MemoryLink";
import { idOf } from "../projects/names";
import { useNames } from "../store";
import { SmallButton } from "../ui/controls";
import { counted, tokens, when } from "../ui/format";
import type { Undoing } from "./undoing";

const NAMED = 5;

/** One whole change, or one recall or side call. */
export interface Entry {
  atMs: number;
  via: Via;
  /** What happened, where no memory is named: a side call, or a whole import, Share, attach or repair. */
  kind?: EventKind;
  memories: ChangedMemory[];
  fileCount: number;
  changeId?: string;
  undone?: "all" | "partly";
  conversation?: string;
  usage?: Usage;
}

export function LogRow({ entry, undoing, ...linking }: Linking & { entry: Entry; undoing: Undoing }) {
  const { t } = usePage();
  const { atMs, via, kind, fileCount, changeId, undone, conversation, usage } = entry;
  // A rename comes before the notes whose links it updated.
  const named = [...entry.memories].sort((a, b) => Number(!a.from) - Number(!b.from)).slice(0, NAMED);
  const notes = [
    fileCount > named.length && counted(t, "files", fileCount),
    t(`via.${via}`),
    usage && tokens(t, usage),
    undone && t(undone === "all" ? "change.undone" : "change.partly"),
  ];
  const disabled = undoing.action.busy;
  return (
    <div className="zm-line">
      <div className="zm-grow">
        <div className="zm-parts">
          {kind && t(`event.${kind}`)}
          {[...new Set(named.map(({ kind }) => kind))].map((label) => (
            <span key={label} className="zm-names">
              {t(`event.${label}`)}{" "}
              {named.map((each) => each.kind === label && <Named key={idOf(each)} memory={each} {...linking} />)}
            </span>
          ))}
        </div>
        <p className="zm-hint" title={conversation && t("usage.conversation", { id: conversation })}>
          {[...notes, when(t, atMs)].filter(Boolean).join(" · ")}
        </p>
      </div>
      {changeId &&
        via !== "undo" &&
        undone !== "all" &&
        (kind ? (
          <UndoButton importId={changeId} disabled={disabled} onUndo={undoing.run} />
        ) : (
          <SmallButton disabled={disabled} onClick={() => undoing.run(changeId)}>
            {t("undo")}
          </SmallButton>
        ))}
    </div>
  );
}

function Named({ memory, ...linking }: Linking & { memory: ChangedMemory }) {
  const { fileName } = useNames();
  const { from } = memory;
  return (
    <>
      {from && <span>{from.key === linking.project ? from.name : fileName(from)} → </span>}
      <MemoryLink memory={memory} {...linking} />
    </>
  );
}
