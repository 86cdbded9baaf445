/** Scan, review, import, read the report, undo. */

import { useRef, useState } from "react";
import type { Plan, Report, Resolution, Status } from "../contract";
import { useAction, useQuery } from "../hooks";
import { type Reply, type Result, usePage } from "../host";
import { Dialog, SmallButton } from "../ui/controls";
import { FolderField } from "../ui/FolderField";
import { when } from "../ui/format";
import { Group } from "../ui/Group";
import { ActionError, Notice } from "../ui/states";
import { ReportView, UndoneView } from "./outcomes";
import { PlanReview } from "./PlanReview";
import { Progress } from "./Progress";

type Stage = { plan: Plan } | { report: Report; adopted?: boolean } | { undone: Result<"undoImport"> };

/** With `leading`, our store is empty and ZCode's is not, so this is the first thing to do. */
export function ImportPanel({ status, leading }: { status: Status; leading: boolean }) {
  const { t, memory } = usePage();
  const [opened, setOpened] = useState(false);
  const [source, setSource] = useState("");
  const [stage, setStage] = useState<Stage>();
  const [askingToShare, setAskingToShare] = useState(false);
  const action = useAction();
  const running = useRef<AbortController>();
  const open = opened || leading;
  const earlier = useQuery("listImports", open && !stage && !action.busy ? {} : null).value?.imports ?? [];

  function run<T>(start: (signal: AbortSignal) => Promise<Reply<T>>, next: (value: T) => Stage) {
    setOpened(true);
    setStage(undefined);
    const begin = () => {
      running.current = new AbortController();
      return start(running.current.signal);
    };
    action.run(begin, (value) => setStage(next(value)));
  }
  const scan = () =>
    run(
      (signal) => memory.importZcodeScan({ sourceRoot: source }, signal),
      (plan) => ({ plan }),
    );
  const execute = ({ planId, sourceRoot }: Plan, resolutions: Resolution[]) =>
    run(
      (signal) => memory.importZcodeExecute({ planId, sourceRoot, resolutions }, signal),
      (report) => ({ report }),
    );
  const undo = (importId: string) =>
    run(
      (signal) => memory.undoImport({ importId }, signal),
      (undone) => ({ undone }),
    );
  const share = () =>
    run(
      (signal) => memory.adoptZcodeStore({ storeRoot: source }, signal),
      (report) => ({ report, adopted: true }),
    );
  const close = () => {
    setOpened(false);
    setStage(undefined);
    action.clear();
  };

  const shared = !source && status.zcodeRoot === status.memoryRoot;
  const start = (
    <>
      <p className="zm-hint">{t(leading ? "import.found" : "import.explain")}</p>
      <FolderField
        label={t("import.source")}
        placeholder={status.zcodeRoot ?? ""}
        value={source}
        onChange={setSource}
        onSubmit={scan}
      >
        <SmallButton primary onClick={scan}>
          {t("import.scan")}
        </SmallButton>
      </FolderField>
      <div className="zm-line">
        <span className="zm-hint">
          {t(shared ? "share.already" : status.source === "config" ? "share.pinned" : "share.offer")}
        </span>
        <span className="zm-end">
          <SmallButton disabled={shared || status.source === "config"} onClick={() => setAskingToShare(true)}>
            {t("share.do")}
          </SmallButton>
        </span>
      </div>
      <Group title={t("import.earlier")} items={earlier}>
        {({ importId, atMs, sourceRoot }) => (
          <div className="zm-line">
            <span className="zm-clip" title={sourceRoot}>
              {when(t, atMs)} <span className="zm-hint">{sourceRoot}</span>
            </span>
            <span className="zm-end">
              <SmallButton onClick={() => undo(importId)}>{t("undo")}</SmallButton>
            </span>
          </div>
        )}
      </Group>
    </>
  );

  function body() {
    if (action.busy) return <Progress onCancel={() => running.current?.abort()} />;
    if (!stage) return start;
    if ("plan" in stage) return <PlanReview plan={stage.plan} onConfirm={execute} onBack={() => setStage(undefined)} />;
    return "report" in stage ? <ReportView {...stage} onUndo={undo} /> : <UndoneView undone={stage.undone} />;
  }

  return (
    <section className={open ? "zm-card zm-stack" : "zm-stack"} aria-label={t("import.title")}>
      <div className="zm-line">
        <h3>{t("import.title")}</h3>
        {(!leading || stage) && !action.busy && (
          <span className="zm-end">
            <SmallButton aria-expanded={open} onClick={open ? close : () => setOpened(true)}>
              {t(open ? "close" : "import.open")}
            </SmallButton>
          </span>
        )}
      </div>
      {open && body()}
      {action.error?.code.endsWith("/cancelled") ? (
        <Notice>{t("import.cancelled")}</Notice>
      ) : (
        <ActionError action={action.error?.code === "import/plan-expired" ? { ...action, retry: scan } : action} />
      )}
      {askingToShare && (
        <Dialog
          title={t("share.title")}
          description={t("share.explain")}
          confirm={t("share.confirm")}
          onConfirm={share}
          onClose={() => setAskingToShare(false)}
        />
      )}
    </section>
  );
}
