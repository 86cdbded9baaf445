import { Input } from "@deepseek-ai/dsh-client-ui-primitives";
import { useAction } from "../hooks";
import { type Params, usePage } from "../host";
import { SmallButton, Tabs } from "../ui/controls";
import { ActionError } from "../ui/states";

type Draft = Pick<Params<"saveMemory">, "name" | "description" | "type" | "body">;

export const BLANK_MEMORY: Draft = { name: "", description: "", type: "project", body: "" };

interface Props {
  project: string;
  draft: Draft;
  onChange(draft: Draft | undefined): void;
  onSaved(name: string): void;
}

export function NewMemory({ project: key, draft, onChange, onSaved }: Props) {
  const { t, memory } = usePage();
  const saving = useAction();
  const save = () =>
    saving.run(
      () => memory.saveMemory({ key, ...draft, name: draft.name.trim() }),
      ({ name }) => {
        onChange(undefined);
        onSaved(name);
      },
    );
  const field = (name: "name" | "description" | "body") => ({
    "aria-label": t(`new.${name}`),
    placeholder: t(`new.${name}`),
    value: draft[name],
    onChange: (event: { target: { value: string } }) => onChange({ ...draft, [name]: event.target.value }),
  });
  const types = {
    user: t("type.user"),
    feedback: t("type.feedback"),
    project: t("type.project"),
    reference: t("type.reference"),
  };
  return (
    <section className="zm-card zm-stack" aria-label={t("files.new")}>
      <Input autoFocus {...field("name")} />
      <Input {...field("description")} />
      <Tabs
        label={t("new.type")}
        value={draft.type}
        options={types}
        onChange={(type) => onChange({ ...draft, type })}
      />
      <textarea rows={6} {...field("body")} />
      <ActionError action={{ ...saving, retry: save }} />
      <div className="zm-line zm-end">
        <SmallButton onClick={() => onChange(undefined)}>{t("cancel")}</SmallButton>
        <SmallButton primary disabled={saving.busy || !draft.name.trim() || !draft.description.trim()} onClick={save}>
          {t(saving.busy ? "saving" : "save")}
        </SmallButton>
      </div>
    </section>
  );
}
