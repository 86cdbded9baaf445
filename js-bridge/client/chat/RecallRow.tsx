/** Under a prompt: the memories that were added to it. */

import { Tag } from "@deepseek-ai/dsh-client-ui-primitives";
import { PACKAGE } from "../../host/descriptors.js";
import type { RecalledMemory } from "../contract";
import { usePage } from "../host";
import { idOf } from "../projects/names";
import { type ChatProps, Frame } from "./Frame";
import { MemoryText, useOpenMemory } from "./MemoryText";
import { chatNode } from "./nodes";

interface Recall {
  memories: RecalledMemory[];
  /** Each is `name@version`, and perhaps a part. */
  shown: string[];
}

// Our message comes directly before the prompt.
export const recallNode = chatNode<{ source?: Partial<Recall> & { kind?: string } }>(
  "zcode-memory-recall",
  { offset: 1.5, groupTree: "input" },
  ({ type, data }) => {
    const source = type === "user/message" ? data?.source : undefined;
    return source?.kind === `${PACKAGE}/memory-recall` && source.memories?.length ? source : undefined;
  },
);

export function RecallRow({ node, t, remotes }: ChatProps & { node: { data: Recall } }) {
  return (
    <Frame t={t} remotes={remotes}>
      <Recalled {...node.data} />
    </Frame>
  );
}

function Recalled({ memories, shown }: Recall) {
  const { t } = usePage();
  const { opened, link } = useOpenMemory<RecalledMemory>();
  const wasSeen = (version: string) => shown.some((id) => id.includes(`@${version}`));
  return (
    <section className="zm-row" aria-label={t("chat.recall")}>
      <p className="zm-parts">
        <Tag tone="neutral">{t("chat.lead")}</Tag>
        {[false, true].map((hints) => {
          const group = memories.filter(({ hint }) => hint === hints);
          return (
            group.length > 0 && (
              <span key={String(hints)} className="zm-names">
                {t(hints ? "event.hinted" : "event.recalled")} {group.map((each) => link(each, each.description))}
              </span>
            )
          );
        })}
      </p>
      {opened?.hint && <p>{t("chat.hintOnly")}</p>}
      {opened && <MemoryText key={idOf(opened)} memory={opened} wasSeen={wasSeen} />}
    </section>
  );
}
