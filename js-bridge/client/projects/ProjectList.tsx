import { Tag } from "@deepseek-ai/dsh-client-ui-primitives";
import { useState } from "react";
import type { Project } from "../contract";
import { FileRow } from "../files/FileRow";
import { useQuery, useSettled } from "../hooks";
import { usePage } from "../host";
import { useNames } from "../store";
import { SearchBox } from "../ui/controls";
import { counted, size, when } from "../ui/format";
import { List, Row } from "../ui/List";
import { Loaded } from "../ui/states";
import type { Selection } from "./selection";

interface Props {
  projects: Project[];
  selection?: Selection;
  onSelect(selection: Selection): void;
}

export function ProjectList({ projects, selection, onSelect }: Props) {
  const { t } = usePage();
  const [typed, setTyped] = useState("");
  const query = useSettled(typed.trim());
  const wanted = query.toLowerCase();
  const named = projects.filter(({ key, workspace }) => `${key}\n${workspace ?? ""}`.toLowerCase().includes(wanted));
  return (
    <section className="zm-stack" aria-label={t("projects.title")}>
      <div className="zm-line">
        <h3>{t("projects.title")}</h3>
        <span className="zm-hint">{projects.length}</span>
        <SearchBox label={t("projects.search")} value={typed} onChange={setTyped} />
      </div>
      {named.length > 0 && (
        <List
          label={t("projects.title")}
          items={named}
          rows={query ? 2.5 : 4.5}
          query={query}
          visit={selection?.key}
          isSelected={({ key }) => key === selection?.key}
          onSelect={({ key }) => onSelect({ key })}
        >
          {(project) => <ProjectRow project={project} />}
        </List>
      )}
      {query && <Matches query={query} underMatch={named.length > 0} selection={selection} onSelect={onSelect} />}
    </section>
  );
}

function ProjectRow({ project }: { project: Project }) {
  const { t } = usePage();
  const { projectName } = useNames();
  const tags = (
    <>
      {project.unreadable ? (
        <Tag tone="danger">{t("projects.unreadable.tag")}</Tag>
      ) : (
        <Tag tone={project.indexPresent ? "neutral" : "outline"}>
          {t(project.indexPresent ? "projects.indexed" : "projects.noIndex")}
        </Tag>
      )}
      {project.attachedTo ? (
        <Tag>{t("projects.attached")}</Tag>
      ) : (
        project.workspaceMissing && <Tag tone="warning">{t("projects.folderGone")}</Tag>
      )}
    </>
  );
  return (
    <Row
      title={projectName(project.key)}
      tags={tags}
      figure={`${counted(t, "files", project.memoryCount)} · ${size(project.totalBytes)}`}
      detail={<span title={project.workspace}>{project.workspace ?? project.key}</span>}
      note={when(t, project.lastModifiedMs)}
    />
  );
}

interface MatchesProps extends Omit<Props, "projects"> {
  query: string;
  /** A project's own name matches, in the list above. */
  underMatch: boolean;
}

function Matches({ query, underMatch, selection, onSelect }: MatchesProps) {
  const { t } = usePage();
  const found = useQuery("searchAll", { query, limit: 200 });
  const { projectName } = useNames();
  return (
    <Loaded query={found}>
      {({ total, files, unsearched }) => (
        <>
          <List
            label={t("projects.matches")}
            items={files}
            query={query}
            isSelected={({ key, name }) => key === selection?.key && name === selection.name}
            onSelect={({ key, name }) => onSelect({ key, name, match: query })}
          >
            {(file) => <FileRow file={file} query={query} project={projectName(file.key)} />}
          </List>
          <p className={total ? "zm-hint" : "zm-empty"} role="status">
            {total > files.length
              ? t("search.cut", { shown: files.length, total })
              : total
                ? counted(t, "files", total)
                : t(underMatch ? "search.noFiles" : "search.none")}
            {unsearched && ` ${t("search.unsearched", { n: unsearched.length })}`}
          </p>
        </>
      )}
    </Loaded>
  );
}
