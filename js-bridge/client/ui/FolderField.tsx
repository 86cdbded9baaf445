/** A path box with Browse…: the system's chooser, or a folder list in the page where dsh has none. */

import { Input } from "@deepseek-ai/dsh-client-ui-primitives";
import { type ReactNode, useState } from "react";
import { useAction, useLoad } from "../hooks";
import { usePage } from "../host";
import { Dialog, SmallButton } from "./controls";
import { List } from "./List";
import { ActionError, Loaded } from "./states";

interface Props {
  label: string;
  value: string;
  placeholder?: string;
  readOnly?: boolean;
  children?: ReactNode;
  onChange(path: string): void;
  onSubmit(): void;
}

export function FolderField({ label, value, placeholder, readOnly, children, onChange, onSubmit }: Props) {
  const { t, picker } = usePage();
  const picking = useAction(false);
  const [listing, setListing] = useState(false);
  const pick = async () => {
    const reply = await picker()?.pick();
    if (reply && (reply.ok || reply.error.code !== "directory-picker/unavailable")) return reply;
    setListing(true);
    return { ok: true as const, value: null };
  };
  return (
    <>
      <div className="zm-line">
        <Input
          className="zm-grow"
          aria-label={label}
          value={value}
          placeholder={placeholder}
          readOnly={readOnly}
          spellCheck={false}
          onChange={(event) => onChange(event.target.value)}
          onKeyDown={(event) => event.key === "Enter" && !event.nativeEvent.isComposing && onSubmit()}
        />
        {!readOnly && (
          <SmallButton
            aria-busy={picking.busy}
            onClick={() => picking.busy || picking.run(pick, (path) => path && onChange(path))}
          >
            {t("browse")}
          </SmallButton>
        )}
        {children}
      </div>
      <ActionError action={picking} />
      {listing && <FolderDialog onChoose={onChange} onClose={() => setListing(false)} />}
    </>
  );
}

function FolderDialog({ onChoose, onClose }: { onChoose(path: string): void; onClose(): void }) {
  const { t, picker } = usePage();
  const [trail, setTrail] = useState<string[]>([]);
  const path = trail.at(-1);
  const folder = useLoad(path ?? "", () => picker()?.list(path));
  const parent = folder.error ? undefined : folder.value?.crumbs.at(-2)?.path;
  return (
    <Dialog
      title={t("browse.title")}
      confirm={t("browse.choose")}
      disabled={!folder.value || folder.loading}
      onConfirm={() => folder.value && onChoose(folder.value.path)}
      onClose={onClose}
    >
      <div className="zm-line">
        <SmallButton
          disabled={!(parent || (folder.error && path))}
          onClick={() => setTrail(parent ? [...trail, parent] : trail.slice(0, -1))}
        >
          {t("browse.up")}
        </SmallButton>
        <span>{folder.value?.path ?? path}</span>
      </div>
      <Loaded query={folder}>
        {({ entries, truncated }) => (
          <>
            {entries.length === 0 && <p className="zm-empty">{t("browse.empty")}</p>}
            <List
              label={t("browse.folders")}
              items={entries}
              rows={7.5}
              rowPx={32}
              onSelect={(entry) => setTrail([...trail, entry.path])}
            >
              {(entry) => <span className="zm-clip">{entry.name}</span>}
            </List>
            {truncated && <p className="zm-hint">{t("browse.truncated")}</p>}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
