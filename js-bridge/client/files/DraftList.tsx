import { usePage } from "../host";
import { useKept } from "../kept";
import type { Selection } from "../projects/selection";
import { useNames, useStore } from "../store";
import { SmallButton } from "../ui/controls";
import { Group } from "../ui/Group";
import { type Draft, drafts } from "./drafts";

/** Leads to every draft that is not on show, even one whose file, project or root has gone. */
export function DraftList({ selection, onSelect }: { selection?: Selection; onSelect(selection: Selection): void }) {
  const { t } = usePage();
  const { root, projects } = useStore();
  const { fileName } = useNames();
  const onShow = (draft: Draft) =>
    draft.root === root && draft.key === selection?.key && (!draft.name || draft.name === selection.name);
  return (
    <Group open warn title={t("drafts.title")} items={[...useKept(drafts)].filter(([, draft]) => !onShow(draft))}>
      {([id, draft]) => {
        const { key, name } = draft;
        const label = fileName({ key, name: name ?? t("files.new") });
        if (draft.root === root && projects.some((project) => project.key === key)) {
          return (
            <button type="button" className="zm-link" onClick={() => onSelect({ key, name })}>
              {label}
            </button>
          );
        }
        return (
          <div className="zm-stack">
            <p className="zm-hint">{t("drafts.elsewhere", { name: label, root: draft.root })}</p>
            <textarea readOnly rows={4} aria-label={label} value={textOf(draft)} />
            <div>
              <SmallButton onClick={() => drafts.set(id, undefined)}>{t("editor.discard")}</SmallButton>
            </div>
          </div>
        );
      }}
    </Group>
  );
}

function textOf({ value }: Draft): string {
  return "content" in value ? value.content : [value.name, value.description, value.body].join("\n");
}
