/** A call of one of our tools: one line, which opens to what was sent and what the model was told. */

import type { Tool } from "../contract";
import { usePage } from "../host";
import { type ChatProps, Frame } from "./Frame";

export const TOOLS: Tool[] = ["memory_search", "memory_save", "memory_edit", "memory_forget"];
const FIELDS = ["description", "body", "oldText", "newText"] as const;

interface Call {
  tool: Tool;
  phase: "preparing" | "start" | "result";
  block?: { argsRaw?: string; call?: { argsRaw?: string }; content?: { text?: string }[]; isError?: boolean };
}

export function ToolCard({ t, remotes, tool, phase, block }: ChatProps & Call) {
  return (
    <Frame t={t} remotes={remotes}>
      <Card tool={tool} phase={phase} block={block} />
    </Frame>
  );
}

/** The model's arguments may be unfinished, or of any type. */
function textsOf(json = ""): Record<string, string | undefined> {
  try {
    const entries = Object.entries(JSON.parse(json));
    return Object.fromEntries(entries.filter((entry): entry is [string, string] => typeof entry[1] === "string"));
  } catch {
    return {};
  }
}

function Card({ tool, phase, block }: Call) {
  const { t } = usePage();
  const given = textsOf(block?.call?.argsRaw ?? block?.argsRaw);
  const reply = phase === "result" ? (block?.content ?? []).map(({ text }) => text ?? "").join("\n") : "";
  const subject = [given.query ?? given.name ?? given.type, given.newName].filter(Boolean).join(" → ");
  const title = t(`tool.${tool}`);
  const fields = FIELDS.filter((field) => given[field]);
  return (
    <details className="zm-tool" aria-label={title}>
      <summary className="zm-clip">
        {title} <span className="zm-subject">{subject}</span> {phase !== "result" && t("working")}
        {block?.isError && (
          <>
            <span className="zm-failed">{t("tool.failed")}</span> {reply.split("\n")[0]}
          </>
        )}
      </summary>
      <div className="zm-stack">
        {fields.length > 0 && (
          <dl className="zm-fields">
            {fields.flatMap((field) => [
              <dt key={field}>{t(`tool.${field}`)}</dt>,
              <dd key={`${field}:value`}>{given[field]}</dd>,
            ])}
          </dl>
        )}
        {reply && <pre className="zm-source">{reply}</pre>}
      </div>
    </details>
  );
}
