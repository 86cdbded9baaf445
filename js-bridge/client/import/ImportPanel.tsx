/** Importing from ZCode or Claude Code, sharing ZCode's store, and undoing earlier changes. */

import { Tag } from "@deepseek-ai/dsh-client-ui-primitives";
import { useState } from "react";
import type { Status } from "../contract";
import { useQuery } from "../hooks";
import { type Result, usePage } from "../host";
import { useStore } from "../store";
import { SmallButton, Tabs } from "../ui/controls";
import { FolderField } from "../ui/FolderField";
import { counted, when } from "../ui/format";
import { Group } from "../ui/Group";
import { Notice } from "../ui/states";
import { TransferView } from "./TransferView";
import { useTransfer } from "./transfer";
import { UndoButton } from "./UndoButton";

type Change = Result<"listImports">["imports"][number];

/** With `leading`, our store is empty and ZCode's is not, so this is the first thing to do. */
export function ImportPanel({ status, leading }: { status: Status; leading: boolean }) {
  const { t } = usePage();
  const transfer = useTransfer("import");
  const [opened, setOpened] = useState(false);
  const [source, setSource] = useState("");
  const [from, setFrom] = useState<"zcode" | "claude">("zcode");
  const [claudeDir, setClaudeDir] = useState("");
  const workspaces = useStore().folders.map(({ workspace }) => workspace);
  const changes = useQuery("listImports", transfer.idle ? { all: true } : null).value?.imports ?? [];
  const latest = changes.find(({ kind }) => kind !== "repair");
  const open = opened || leading || Boolean(transfer.stage);
  const running = transfer.stage && "running" in transfer.stage;
  const sharing = transfer.stage && "plan" in transfer.stage && transfer.stage.plan.kind === "share";

  const scan = (kind: string) => {
    setOpened(true);
    // After a plan that expired, the user's placements still hold.
    const { stage } = transfer;
    const expired = stage && "error" in stage && stage.error.code === "import/plan-expired" ? stage.request : undefined;
    const placements = expired?.kind === "claude" && expired.path === claudeDir ? expired.placements : [];
    if (kind === "claude") transfer.scan({ kind, path: claudeDir, workspaces, placements });
    else transfer.scan({ kind: kind === "share" ? "share" : "import", path: source });
  };
  const close = () => {
    setOpened(false);
    transfer.clear();
  };
  const shared = !source && status.zcodeRoot === status.memoryRoot;
  const zcode = (
    <>
      <p className="zm-hint">{t(leading ? "import.found" : "import.explain")}</p>
      <FolderField
        label={t("import.source")}
        placeholder={status.zcodeRoot ?? ""}
        value={source}
        start={status.zcodeRoot ?? undefined}
        onChange={setSource}
        onSubmit={() => scan("import")}
      >
        <SmallButton primary onClick={() => scan("import")}>
          {t("import.scan")}
        </SmallButton>
      </FolderField>
      <div className="zm-line">
        <span className="zm-hint zm-grow">
          {t(shared ? "share.already" : status.source === "config" ? "share.pinned" : "share.offer")}
        </span>
        <SmallButton disabled={shared || status.source === "config"} onClick={() => scan("share")}>
          {t("share.do")}
        </SmallButton>
      </div>
    </>
  );
  const claude = (
    <>
      <p className="zm-hint">{t("claude.explain")}</p>
      <FolderField
        label={t("claude.source")}
        placeholder={t("claude.source.hint")}
        value={claudeDir}
        onChange={setClaudeDir}
        onSubmit={() => scan("claude")}
      >
        <SmallButton primary onClick={() => scan("claude")}>
          {t("import.scan")}
        </SmallButton>
      </FolderField>
    </>
  );
  const form = (
    <>
      <div className="zm-line">
        <Tabs
          label={t("import.title")}
          value={from}
          options={{ zcode: "ZCode", claude: "Claude Code" }}
          onChange={setFrom}
        />
      </div>
      {from === "zcode" ? zcode : claude}
      <Group title={t("import.earlier")} items={changes}>
        {(change) => <ChangeRow key={change.importId} change={change} onUndo={transfer.undo} />}
      </Group>
    </>
  );

  return (
    <section className={open ? "zm-card zm-stack" : "zm-stack"} aria-label={t("import.title")}>
      <div className="zm-line">
        <h3>{t(sharing ? "share.title" : "import.title")}</h3>
        {(!leading || transfer.stage) && !running && (
          <span className="zm-end">
            <SmallButton aria-expanded={open} onClick={open ? close : () => setOpened(true)}>
              {t(open ? "close" : "import.open")}
            </SmallButton>
          </span>
        )}
      </div>
      {open && transfer.idle && form}
      <TransferView transfer={transfer} onRetry={scan} />
      {latest && !latest.finished && (
        <Notice warn action={<UndoButton key={latest.importId} importId={latest.importId} onUndo={transfer.undo} />}>
          {t("import.unfinished", { kind: t(`kind.${latest.kind}`), when: when(t, latest.atMs) })}
        </Notice>
      )}
    </section>
  );
}

function ChangeRow({ change, onUndo }: { change: Change; onUndo(importId: string): void }) {
  const { t } = usePage();
  return (
    <div className="zm-line">
      <div className="zm-grow">
        <div className="zm-line">
          <Tag>{t(`kind.${change.kind}`)}</Tag>
          {!change.finished && <Tag tone="warning">{t("import.unfinished.tag")}</Tag>}
          {when(t, change.atMs)} · {counted(t, "files", change.fileCount)}
        </div>
        <p className="zm-hint">{change.sourceRoot}</p>
      </div>
      <UndoButton importId={change.importId} onUndo={onUndo} />
    </div>
  );
}
