/** What `/memory tidy` proposes. Nothing is written until the user accepts it. */

import { Checkbox } from "@deepseek-ai/dsh-client-ui-primitives";
import { useState } from "react";
import type { TidyProposal } from "../contract";
import { useAction } from "../hooks";
import { type Params, usePage } from "../host";
import { idOf } from "../projects/names";
import { SmallButton } from "../ui/controls";
import { changedLines, DiffLines } from "../ui/Diff";
import { tokens } from "../ui/format";
import { ActionError, ErrorCard, Notice } from "../ui/states";
import { ChangeRow } from "./ChangeRow";
import { type ChatProps, Frame } from "./Frame";
import { chatNode } from "./nodes";
import { PREFIX, type Proposed } from "./records";
import { originOf, useTidying } from "./useTidying";

// A row of its own, since a command belongs to no turn. The command's answer is the next event.
export const tidyNode = chatNode<{ value?: Partial<Proposed> }>(
  "zcode-memory-tidy",
  { offset: 1.5 },
  ({ type, data }) => (type === `${PREFIX}tidy` && data?.value?.proposals?.length ? data.value : undefined),
);

export function TidyRow({ node, t, remotes }: ChatProps & { node: { data: Proposed } }) {
  return (
    <Frame t={t} remotes={remotes}>
      <Proposals {...node.data} />
    </Frame>
  );
}

function Proposals(proposed: Proposed) {
  const { t, memory, refresh } = usePage();
  const { proposals, conversation, usage } = proposed;
  const { value, error } = useTidying(proposed);
  const [ticked, setTicked] = useState<number[]>([]);
  const applying = useAction();
  const accepted = proposals.filter((_, at) => ticked.includes(at) && value?.standings[at] === "open");
  const apply = () =>
    applying.run(
      () =>
        memory.applyTidy({
          rewrites: accepted.flatMap(({ rewrites }) => rewrites),
          conversation,
          origin: originOf(proposed),
        } as Params<"applyTidy">),
      () => setTicked([]),
    );
  const tick = (at: number, on: boolean) => {
    applying.clear();
    setTicked((last) => [...last.filter((each) => each !== at), ...(on ? [at] : [])]);
  };
  return (
    <section className="zm-card zm-stack" aria-label={t("proposals.title")}>
      <div className="zm-line">
        <h3>{t("proposals.title")}</h3>
        {usage && <span className="zm-hint zm-end">{tokens(t, usage)}</span>}
      </div>
      {proposals.map((proposal, at) => {
        const standing = value?.standings[at];
        return (
          <section key={at} className="zm-stack zm-proposal" aria-label={proposal.reason}>
            <div className="zm-line">
              <p className="zm-grow">{proposal.reason}</p>
              {standing === "open" ? (
                <Checkbox checked={ticked.includes(at)} label={t("proposals.accept")} onChange={(on) => tick(at, on)} />
              ) : (
                <span className="zm-hint" role="status">
                  {standing && t(`proposals.${standing}`)}
                </span>
              )}
            </div>
            <Diffs proposal={proposal} open={standing === "open"} />
          </section>
        );
      })}
      {error && <ErrorCard error={error} onRetry={refresh} />}
      {applying.error?.code === "file/changed" ? (
        <Notice warn>{t("proposals.changed")}</Notice>
      ) : (
        <ActionError action={applying} />
      )}
      {value?.standings.includes("open") && (
        <div className="zm-line">
          <p className="zm-hint zm-grow">{t("proposals.explain")}</p>
          <SmallButton primary disabled={applying.busy || accepted.length === 0} onClick={apply}>
            {t("proposals.apply", { n: accepted.length })}
          </SmallButton>
        </div>
      )}
      {value?.changes.map((change) => (
        <ChangeRow key={change.changeId} changes={[change]} />
      ))}
    </section>
  );
}

function Diffs({ proposal: { rewrites, diffs }, open }: { proposal: TidyProposal; open: boolean }) {
  const { t } = usePage();
  return rewrites.map((rewrite, at) =>
    diffs[at] === "" ? (
      <p key={idOf(rewrite)}>{t("proposals.keep", { name: rewrite.name })}</p>
    ) : (
      <details key={idOf(rewrite)} className="zm-tool" open={open}>
        <summary>
          {t(rewrite.content === null ? "proposals.delete" : "proposals.rewrite", { name: rewrite.name })}
        </summary>
        <DiffLines still lines={changedLines(diffs[at] ?? "")} />
      </details>
    ),
  );
}
