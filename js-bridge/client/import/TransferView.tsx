import { type ReactNode, useMemo } from "react";
import { usePage } from "../host";
import { StoreContext, useStore } from "../store";
import { ErrorCard, Notice } from "../ui/states";
import { ReportView, UndoneView } from "./outcomes";
import { Placing } from "./Placing";
import { PlanReview } from "./PlanReview";
import { Progress } from "./Progress";
import type { Plan, Request, Transfer } from "./transfer";

/** Whatever stage a transfer has reached. `onRetry` plans again, from what the form holds now. */
export function TransferView({ transfer, onRetry }: { transfer: Transfer; onRetry(kind: Request["kind"]): void }) {
  const { t } = usePage();
  const { stage } = transfer;
  if (!stage) return null;
  if ("running" in stage) return <Progress onCancel={() => stage.running.abort()} />;
  if ("undone" in stage) return <UndoneView undone={stage.undone} />;
  if ("error" in stage) {
    const { error, request } = stage;
    if (error.code.endsWith("/cancelled")) return <Notice>{t("import.cancelled")}</Notice>;
    return <ErrorCard error={error} onRetry={request && (() => onRetry(request.kind))} onClose={transfer.clear} />;
  }
  return (
    <WithPlannedProjects plan={stage.plan}>
      {"report" in stage ? (
        <ReportView report={stage.report} kind={stage.plan.kind} onUndo={transfer.undo} />
      ) : (
        <PlanReview
          plan={stage.plan}
          onConfirm={(resolutions) => transfer.execute(stage.request, stage.plan, resolutions)}
          onBack={transfer.clear}
        >
          <Placements transfer={transfer} {...stage} />
        </PlanReview>
      )}
    </WithPlannedProjects>
  );
}

function Placements({ transfer, plan, request }: { transfer: Transfer; plan: Plan; request: Request }) {
  if (request.kind !== "claude") return null;
  return (
    <Placing
      unplaced={plan.unplaced ?? []}
      placements={request.placements}
      replan={(placements) => transfer.amend({ ...request, placements })}
    />
  );
}

/** Projects that are not here yet need names too, and ones that differ from ours. */
function WithPlannedProjects({ plan, children }: { plan: Plan; children: ReactNode }) {
  const store = useStore();
  const widened = useMemo(() => {
    const here = new Set(store.projects.map(({ key }) => key));
    return { ...store, projects: [...store.projects, ...plan.projects.filter(({ key }) => !here.has(key))] };
  }, [store, plan]);
  return <StoreContext.Provider value={widened}>{children}</StoreContext.Provider>;
}
