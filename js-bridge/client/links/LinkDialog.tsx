import { Tag } from "@deepseek-ai/dsh-client-ui-primitives";
import { useState } from "react";
import type { FolderMemory, Link, Project } from "../contract";
import { useAction } from "../hooks";
import { usePage } from "../host";
import { isNamed } from "../projects/names";
import { useNames } from "../store";
import { Dialog, SearchBox, Tabs } from "../ui/controls";
import { FolderField } from "../ui/FolderField";
import { counted } from "../ui/format";
import { List, Row } from "../ui/List";
import { ActionError } from "../ui/states";

interface Props {
  folder: FolderMemory;
  projects: Project[];
  onLinked(link: Link): void;
  onClose(): void;
}

export function LinkDialog({ folder, projects, onLinked, onClose }: Props) {
  const { t, memory } = usePage();
  const { workspace, projectFolder, sameRemote, claudeFolder, committedFolder } = folder;
  const others = projects.filter(({ key }) => key !== folder.key);
  const [to, setTo] = useState<"project" | "folder">(
    sameRemote.length || (others.length && !claudeFolder && !committedFolder) ? "project" : "folder",
  );
  const [key, setKey] = useState(sameRemote[0]);
  const [path, setPath] = useState("");
  const action = useAction();
  const target = to === "project" ? key && { key } : path.trim() && { folder: path };
  const link = () => {
    if (!target || action.busy) return;
    action.run(
      () => memory.linkProject({ workspace, ...target }),
      (made) => {
        onClose();
        onLinked(made);
      },
    );
  };
  return (
    <Dialog
      staysOpen
      title={t("link.title")}
      confirm={t("link.do")}
      disabled={!target || action.busy}
      onConfirm={link}
      onClose={onClose}
    >
      <p className="zm-hint">{t("link.explain", { path: projectFolder })}</p>
      <Tabs
        label={t("link.title")}
        value={to}
        options={{ project: t("link.project"), folder: t("link.folder") }}
        onChange={(next) => {
          action.clear();
          setTo(next);
        }}
      />
      {to === "project" ? (
        <ProjectChoice projects={others} suggested={sameRemote} chosen={key} onChoose={setKey} />
      ) : (
        <>
          <FolderField label={t("link.folder")} value={path} start={projectFolder} onChange={setPath} onSubmit={link} />
          {committedFolder && (
            <button type="button" className="zm-link" title={committedFolder} onClick={() => setPath(committedFolder)}>
              {t("link.committed")}
            </button>
          )}
          {claudeFolder && (
            <button type="button" className="zm-link" title={claudeFolder} onClick={() => setPath(claudeFolder)}>
              {t("link.claude")}
            </button>
          )}
          <p className="zm-hint">{t("link.folder.explain")}</p>
        </>
      )}
      <ActionError action={action} />
    </Dialog>
  );
}

function ProjectChoice(props: {
  projects: Project[];
  suggested: string[];
  chosen?: string;
  onChoose(key: string): void;
}) {
  const { t } = usePage();
  const { projectName } = useNames();
  const [query, setQuery] = useState("");
  const isSuggested = ({ key }: Project) => props.suggested.includes(key);
  const found = props.projects
    .filter((project) => isNamed(project, query))
    .sort((a, b) => Number(isSuggested(b)) - Number(isSuggested(a)));
  return (
    <>
      {props.projects.length > 4 && <SearchBox label={t("link.search")} value={query} onChange={setQuery} />}
      {found.length === 0 && <p className="zm-empty">{t(query ? "search.none" : "link.noProjects")}</p>}
      <List
        label={t("link.project")}
        items={found}
        query={query}
        isSelected={({ key }) => key === props.chosen}
        onSelect={({ key }) => props.onChoose(key)}
      >
        {(project) => (
          <Row
            title={projectName(project.key)}
            tags={isSuggested(project) && <Tag tone="info">{t("link.sameRemote")}</Tag>}
            figure={counted(t, "files", project.memoryCount)}
            detail={project.linkedFolder ?? project.workspace ?? project.key}
          />
        )}
      </List>
    </>
  );
}
