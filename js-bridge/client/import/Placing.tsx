/** Claude Code's projects whose folder is not known. Only the user can say where they belong. */

import { useState } from "react";
import type { Placement, Unplaced } from "../contract";
import { useAction } from "../hooks";
import { type Reply, usePage } from "../host";
import { SmallButton } from "../ui/controls";
import { FolderField } from "../ui/FolderField";
import { counted } from "../ui/format";
import { Group } from "../ui/Group";
import { ActionError } from "../ui/states";

interface Props {
  unplaced: Unplaced[];
  placements: Placement[];
  replan(placements: Placement[]): Promise<Reply<unknown>>;
}

export function Placing({ unplaced, placements, replan }: Props) {
  const { t } = usePage();
  const action = useAction(false);
  // Here and not in the rows, which move up as others are placed.
  const [typed, setTyped] = useState<ReadonlyMap<string, string>>(new Map());
  const change = (next: Placement[]) => action.busy || action.run(() => replan(next));
  return (
    <>
      <Group
        open
        warn
        title={t("claude.unplaced")}
        items={unplaced}
        intro={<p className="zm-hint">{t("claude.why")}</p>}
      >
        {({ name, sourceDir, fileCount, candidates }) => {
          const workspace = typed.get(name) ?? "";
          const type = (path: string) => setTyped(new Map(typed).set(name, path));
          const place = () => workspace.trim() && change([...placements, { name, workspace }]);
          return (
            <div key={name} className="zm-stack">
              <p title={sourceDir}>
                {name} <span className="zm-hint">{counted(t, "files", fileCount)}</span>
              </p>
              {candidates.map((path) => (
                <button key={path} type="button" className="zm-link" onClick={() => type(path)}>
                  {path}
                </button>
              ))}
              <FolderField
                label={t("claude.folder", { name })}
                placeholder={t("claude.folder.hint")}
                value={workspace}
                onChange={type}
                onSubmit={place}
              >
                <SmallButton disabled={action.busy || !workspace.trim()} onClick={place}>
                  {t("claude.place")}
                </SmallButton>
              </FolderField>
            </div>
          );
        }}
      </Group>
      <ActionError action={action} />
      <Group open title={t("claude.placed")} items={placements}>
        {(placed) => (
          <div className="zm-line">
            <span className="zm-grow">{`${placed.name} → ${placed.workspace}`}</span>
            <SmallButton disabled={action.busy} onClick={() => change(placements.filter((each) => each !== placed))}>
              {t("claude.unplace")}
            </SmallButton>
          </div>
        )}
      </Group>
    </>
  );
}
