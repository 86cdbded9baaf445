import { useState } from "react";
import type { FolderMemory, Link, Project } from "../contract";
import { type NewNote, useDraft } from "../files/drafts";
import { BLANK_MEMORY } from "../files/NewMemory";
import { usePage } from "../host";
import type { Selection } from "../projects/selection";
import { useNames, useStore } from "../store";
import { SmallButton } from "../ui/controls";
import { Group } from "../ui/Group";
import { LinkDialog } from "./LinkDialog";
import { Unlink } from "./Unlink";

interface Props {
  projects: Project[];
  onSelect(selection: Selection): void;
}

/** Which memory each open folder uses, and each linked folder that is not open. */
export function Folders({ projects, onSelect }: Props) {
  const { t } = usePage();
  const { folders, links } = useStore();
  // A repository's subfolders are one row, as they have one link.
  const rows = new Map(folders.map((folder) => [folder.link?.workspace ?? folder.projectFolder, folder]));
  for (const link of links) {
    const { workspace, key } = link;
    if (!rows.has(workspace)) rows.set(workspace, { workspace, key, projectFolder: workspace, link, sameRemote: [] });
  }
  const isListed = (key: string) => projects.some((project) => project.key === key);
  // It unfolds when the folder in front needs something, and then folds only by the user's hand.
  const [front] = folders;
  const [unfolded, unfold] = useState(false);
  if (!unfolded && front && !front.link && (front.sameRemote.length || !isListed(front.key))) unfold(true);
  if (rows.size === 0) return null;
  return (
    <section className="zm-stack" aria-label={t("folders.title")}>
      {links.map((link) => link.missing && <MissingTarget key={link.workspace} link={link} />)}
      <Group open={unfolded} title={t("folders.title")} items={[...rows]}>
        {([path, folder]) => (
          <FolderRow key={path} {...{ path, folder, projects, onSelect }} listed={isListed(folder.key)} />
        )}
      </Group>
    </section>
  );
}

function FolderRow(props: Props & { path: string; folder: FolderMemory; listed: boolean }) {
  const { path, folder, listed, projects, onSelect } = props;
  const { key, link, sameRemote } = folder;
  const { t } = usePage();
  const { projectName } = useNames();
  const draft = useDraft<NewNote>(key);
  const [linking, setLinking] = useState(false);
  const begin = () => {
    draft.set(draft.value ?? BLANK_MEMORY);
    onSelect({ key });
  };
  const uses = link
    ? t(link.missing ? "folders.missing" : "folders.linked", { target: link.folder ?? projectName(key) })
    : t(listed ? "folders.own" : "folders.empty");
  return (
    <div className="zm-line">
      <div className="zm-grow">
        <p>{path}</p>
        <p className="zm-hint">
          {uses} {sameRemote[0] && t("folders.suggest", { name: projectName(sameRemote[0]) })}{" "}
          {!link?.missing && (
            <button type="button" className="zm-link" onClick={listed ? () => onSelect({ key }) : begin}>
              {t(listed ? "folders.show" : "folders.first")}
            </button>
          )}
        </p>
      </div>
      {link ? <Unlink link={link} /> : <SmallButton onClick={() => setLinking(true)}>{t("link.open")}</SmallButton>}
      {linking && (
        <LinkDialog
          folder={folder}
          projects={projects}
          onLinked={({ key }) => onSelect({ key })}
          onClose={() => setLinking(false)}
        />
      )}
    </div>
  );
}

function MissingTarget({ link }: { link: Link }) {
  const { t } = usePage();
  const { projectName } = useNames();
  return (
    <div className="zm-notice zm-error" role="alert">
      <div>
        <strong>{t("error.project/link-missing")}</strong>
        <p>{t("link.missing", { path: link.workspace, target: link.folder ?? projectName(link.key) })}</p>
      </div>
      <Unlink link={link} />
    </div>
  );
}
