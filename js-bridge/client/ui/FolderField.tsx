/** A path box with Browse…: the system's chooser, or a folder list in the page where that is absent or fails. */

import { Input } from "@deepseek-ai/dsh-client-ui-primitives";
import { type ReactNode, useState } from "react";
import { useQuery } from "../hooks";
import { settle, usePage } from "../host";
import { Dialog, SmallButton } from "./controls";
import { List } from "./List";
import { Loaded } from "./states";

interface Props {
  label: string;
  value: string;
  placeholder?: string;
  /** Where Browse starts while the box is empty. */
  start?: string;
  readOnly?: boolean;
  children?: ReactNode;
  onChange(path: string): void;
  onSubmit(): void;
}

export function FolderField({ label, value, placeholder, start, readOnly, children, onChange, onSubmit }: Props) {
  const { t, picker } = usePage();
  const [picking, setPicking] = useState(false);
  const [listing, setListing] = useState(false);
  const pick = async () => {
    setPicking(true);
    const reply = await settle(() => picker()?.pick());
    setPicking(false);
    if (!reply.ok) setListing(true);
    else if (reply.value) onChange(reply.value);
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
          <SmallButton aria-busy={picking} onClick={() => picking || pick()}>
            {t("browse")}
          </SmallButton>
        )}
        {children}
      </div>
      {listing && <FolderDialog start={value.trim() || start} onChoose={onChange} onClose={() => setListing(false)} />}
    </>
  );
}

function FolderDialog({ start, onChoose, onClose }: { start?: string; onChoose(path: string): void; onClose(): void }) {
  const { t } = usePage();
  const [trail, setTrail] = useState<string[]>([]);
  const path = trail.at(-1);
  const folder = useQuery("listFolders", { path: path ?? start ?? "" });
  const parent = folder.value?.parent;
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
          data-repeats
          disabled={!(parent || (folder.error && path))}
          onClick={() => setTrail(parent ? [...trail, parent] : trail.slice(0, -1))}
        >
          {t("browse.up")}
        </SmallButton>
        <span>{folder.value?.path ?? path}</span>
      </div>
      <Loaded query={folder}>
        {({ folders, truncated }) => (
          <>
            {folders.length === 0 && <p className="zm-empty">{t("browse.empty")}</p>}
            <List
              label={t("browse.folders")}
              items={folders}
              query={folder.value?.path}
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
