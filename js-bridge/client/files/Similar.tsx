import type { Saved } from "../contract";
import { usePage } from "../host";
import { type Linking, MemoryLink } from "../projects/MemoryLink";
import { idOf } from "../projects/names";
import { SmallButton } from "../ui/controls";
import { Notice } from "../ui/states";

/** After a save, the memories that say much the same. */
export function Similar({ saved, onClose, ...linking }: Linking & { saved: Saved; onClose(): void }) {
  const { t } = usePage();
  if (!saved.similar?.length) return null;
  return (
    <Notice warn action={<SmallButton onClick={onClose}>{t("close")}</SmallButton>}>
      {t("similar", { name: saved.name })}
      {saved.similar.map((memory) => (
        <p key={idOf(memory)}>
          <MemoryLink memory={memory} {...linking} /> <span className="zm-hint">{memory.description}</span>
        </p>
      ))}
    </Notice>
  );
}
