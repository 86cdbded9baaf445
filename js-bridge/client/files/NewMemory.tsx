import { Input } from "@deepseek-ai/dsh-client-ui-primitives";
import type { Saved } from "../contract";
import { useAction } from "../hooks";
import { usePage } from "../host";
import { useStore } from "../store";
import { reveal, SmallButton, Tabs } from "../ui/controls";
import { ActionError } from "../ui/states";
import type { DraftHandle, NewNote } from "./drafts";

export const BLANK_MEMORY: NewNote = { name: "", description: "", type: "project", body: "" };

interface Props {
  project: string;
  note: NewNote;
  draft: DraftHandle<NewNote>;
  onSaved(saved: Saved): void;
}

export function NewMemory({ project: key, note, draft, onSaved }: Props) {
  const { t, memory } = usePage();
  const { root } = useStore();
  const saving = useAction();
  const { description, type, body, saved } = note;
  const name = note.name.trim();
  const update = saved?.name === name ? { expectedVersion: saved.version } : {};
  const save = () =>
    saving.run(
      () => memory.saveMemory({ key, name, description, type, body, ...update, expectedRoot: root }),
      (result) => {
        const latest = draft.latest() ?? note;
        draft.set(latest === note ? undefined : { ...latest, saved: { name, version: result.version } });
        if (latest === note) onSaved(result);
      },
    );
  const change = (changes: Partial<NewNote>) => {
    saving.clear();
    draft.set({ ...note, ...changes });
  };
  const field = (part: "name" | "description" | "body") => ({
    "aria-label": t(`new.${part}`),
    placeholder: t(`new.${part}`),
    value: note[part],
    onChange: (event: { target: { value: string } }) => change({ [part]: event.target.value }),
  });
  const types = {
    user: t("type.user"),
    feedback: t("type.feedback"),
    project: t("type.project"),
    reference: t("type.reference"),
  };
  return (
    <section ref={reveal} className="zm-card zm-stack" aria-label={t("files.new")}>
      <Input autoFocus {...field("name")} />
      <Input {...field("description")} />
      <Tabs label={t("new.type")} value={type} options={types} onChange={(type) => change({ type })} />
      <textarea rows={6} {...field("body")} />
      <div className="zm-line zm-end">
        <SmallButton onClick={() => draft.set(undefined)}>{t("cancel")}</SmallButton>
        <SmallButton primary disabled={saving.busy || !name || !description.trim()} onClick={save}>
          {t(saving.busy ? "saving" : "save")}
        </SmallButton>
      </div>
      <ActionError action={saving} />
    </section>
  );
}
