/** A memory's name in the chat, and the text that it opens. */

import { useState } from "react";
import type { MemoryRef } from "../contract";
import { useQuery } from "../hooks";
import { usePage } from "../host";
import { GLOBAL, idOf, isAbsent } from "../projects/names";
import { Loaded } from "../ui/states";

/** One memory of a row is open at a time, and it is read only then. */
export function useOpenMemory<Ref extends MemoryRef>() {
  const { t } = usePage();
  const [opened, open] = useState<Ref>();
  function link(memory: Ref, title?: string) {
    const isOpen = opened !== undefined && idOf(opened) === idOf(memory);
    const name = memory.name.replace(/\.md$/, "");
    return (
      <button
        key={idOf(memory)}
        type="button"
        className="zm-link"
        title={title}
        aria-expanded={isOpen}
        onClick={() => open(isOpen ? undefined : memory)}
      >
        {memory.key === GLOBAL ? t("chat.global", { name }) : name}
      </button>
    );
  }
  return { opened, link };
}

/** The source, since a rendering hides comments and addresses that the model is given. */
export function MemoryText({ memory, wasSeen }: { memory: MemoryRef; wasSeen?(version: string): boolean }) {
  const { t } = usePage();
  const read = useQuery("readFile", { key: memory.key, name: memory.name });
  if (isAbsent(read.error)) return <p role="status">{t("chat.gone", { name: memory.name })}</p>;
  return (
    <Loaded query={read}>
      {({ content, bodyLine, description, version }) => (
        <>
          {wasSeen?.(version) === false && <p role="status">{t("chat.changed")}</p>}
          <pre className="zm-source">
            {description && <b>{`${description}\n\n`}</b>}
            {content.split("\n").slice(bodyLine).join("\n").trim()}
          </pre>
        </>
      )}
    </Loaded>
  );
}
