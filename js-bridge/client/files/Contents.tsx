import { Fragment } from "react";
import type { IndexUsage, MarkdownNode } from "../contract";
import { type Result, usePage } from "../host";
import { Highlighted, splitAtMatches } from "../ui/Highlighted";
import { Detail, Notice } from "../ui/states";
import { Markdown } from "./Markdown";

const EXCERPT_CHARACTERS = 120;

interface Props {
  file: Result<"readFile">;
  raw: boolean;
  match?: string;
  onFollow(name: string, project?: string): void;
}

export function Contents({ file, raw, match, onFollow }: Props) {
  const { t } = usePage();
  const fields = flatten(file.frontmatter ?? {});
  const nodes = file.rendered?.nodes ?? [];
  const matchShows = [...fields.map(([, value]) => value), ...nodes].some((node) => holds(node, match));
  return (
    <>
      {file.index && <IndexMeter usage={file.index} />}
      {file.frontmatterProblem && (
        <Notice warn>
          {t("preview.problem")}
          <Detail message={file.frontmatterProblem} />
        </Notice>
      )}
      {raw ? (
        <textarea readOnly rows={14} aria-label={t("preview.raw")} value={file.content} />
      ) : (
        <>
          {!matchShows && <SourceMatch content={file.content} match={match} />}
          {fields.length > 0 && (
            <dl className="zm-fields">
              {fields.map(([name, value]) => (
                <Fragment key={name}>
                  <dt>{name}</dt>
                  <dd>
                    <Highlighted text={value} query={match} />
                  </dd>
                </Fragment>
              ))}
            </dl>
          )}
          {nodes.length ? (
            <Markdown nodes={nodes} match={match} onFollow={onFollow} />
          ) : (
            <p className="zm-empty">{t("preview.empty")}</p>
          )}
          {file.rendered?.truncated && <p className="zm-hint">{t("preview.truncated")}</p>}
        </>
      )}
    </>
  );
}

function holds(node: MarkdownNode, match?: string): boolean {
  if (typeof node === "string") return splitAtMatches(node, match).length > 1;
  return node.children.some((child) => holds(child, match));
}

/** For a match that the preview does not show, such as one in a comment or in a link's address. */
function SourceMatch({ content, match }: { content: string; match?: string }) {
  const { t } = usePage();
  const [before = "", found, after = ""] = splitAtMatches(content, match);
  if (!found) return null;
  return (
    <Notice>
      {t("preview.inSource")}{" "}
      <code>
        {before.slice(-EXCERPT_CHARACTERS).split("\n").at(-1)}
        <mark>{found}</mark>
        {after.slice(0, EXCERPT_CHARACTERS).split("\n")[0]}
      </code>
    </Notice>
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
