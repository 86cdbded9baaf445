import { Tag } from "@deepseek-ai/dsh-client-ui-primitives";
import { useEffect, useRef, useState } from "react";
import type { IndexUsage } from "../contract";
import { useQuery } from "../hooks";
import { type Result, usePage } from "../host";
import { SmallButton, Tabs } from "../ui/controls";
import { Loaded, Notice } from "../ui/states";
import { useDraft } from "./drafts";
import { type Draft, Editor } from "./Editor";
import { History } from "./History";
import { Markdown } from "./Markdown";

interface Props {
  project: string;
  name: string;
  onOpen(name: string): void;
  onDelete(name: string, version?: string): void;
}

export function Preview({ project: key, name, onOpen, onDelete }: Props) {
  const { t } = usePage();
  const read = useQuery("readFile", { key, name, render: true });
  const [view, setView] = useState<"rendered" | "raw" | "history">("rendered");
  const [draft, setDraft] = useDraft<Draft>(`${key}/${name}`);
  const card = useRef<HTMLElement>(null);
  const file = read.value;
  const arrived = Boolean(file || read.error);
  useEffect(() => {
    if (arrived) card.current?.scrollIntoView({ block: "nearest" });
  }, [arrived]);

  const tooLarge = read.error?.code === "file/too-large";
  const views = { rendered: t("preview.rendered"), raw: t("preview.raw"), history: t("history.title") };
  return (
    <section ref={card} className="zm-card zm-stack" aria-label={t("preview.title")}>
      <div className="zm-line">
        <strong>{name}</strong>
        {file && file.encoding !== "utf-8" && <Tag tone="warning">{file.encoding}</Tag>}
      </div>
      {draft ? (
        <Editor project={key} name={name} draft={draft} onChange={setDraft} />
      ) : (
        <>
          <div className="zm-line">
            <Tabs label={t("preview.title")} value={view} options={views} onChange={setView} />
            <span className="zm-end zm-line">
              <SmallButton
                disabled={!file}
                onClick={() =>
                  file && setDraft({ content: file.content, version: file.version, encoding: file.encoding })
                }
              >
                {t("edit")}
              </SmallButton>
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
            <Loaded query={read}>{(file) => <Contents file={file} raw={view === "raw"} onOpen={onOpen} />}</Loaded>
          )}
        </>
      )}
    </section>
  );
}

function Contents({ file, raw, onOpen }: { file: Result<"readFile">; raw: boolean; onOpen(name: string): void }) {
  const { t } = usePage();
  const fields = flatten(file.frontmatter ?? {});
  return (
    <>
      {file.index && <IndexMeter usage={file.index} />}
      {file.frontmatterProblem && <Notice warn>{t("preview.problem", { reason: file.frontmatterProblem })}</Notice>}
      {raw ? (
        <textarea readOnly rows={14} aria-label={t("preview.raw")} value={file.content} />
      ) : (
        <>
          {fields.length > 0 && (
            <dl className="zm-fields">
              {fields.map(([name, value]) => (
                <div key={name}>
                  <dt>{name}</dt>
                  <dd>{value}</dd>
                </div>
              ))}
            </dl>
          )}
          {file.rendered?.nodes.length ? (
            <Markdown nodes={file.rendered.nodes} onOpen={onOpen} />
          ) : (
            <p className="zm-empty">{t("preview.empty")}</p>
          )}
          {file.rendered?.truncated && <p className="zm-hint">{t("preview.truncated")}</p>}
        </>
      )}
    </>
  );
}

function flatten(mapping: object, prefix = ""): [string, string][] {
  return Object.entries(mapping).flatMap(([name, value]): [string, string][] => {
    if (typeof value === "string") return [[prefix + name, value]];
    return Array.isArray(value) ? [[prefix + name, JSON.stringify(value)]] : flatten(value, `${prefix}${name}.`);
  });
}

function IndexMeter({ usage }: { usage: IndexUsage }) {
  const { t } = usePage();
  const meters = [
    ["index.lines", usage.lines, usage.maxLines],
    ["index.characters", usage.characters, usage.maxCharacters],
  ] as const;
  const missing = { lines: usage.lines - usage.loadedLines, characters: usage.characters - usage.loadedCharacters };
  return (
    <>
      <div className="zm-line">
        {meters.map(([text, used, max]) => (
          <label key={text} className="zm-grow zm-hint" data-over={used > max}>
            {t(text, { used: used.toLocaleString("en"), max: max.toLocaleString("en") })}
            <progress value={used} max={max} />
          </label>
        ))}
      </div>
      {usage.truncated && <Notice warn>{t("index.over", missing)}</Notice>}
    </>
  );
}
