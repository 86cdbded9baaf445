import { Tag } from "@deepseek-ai/dsh-client-ui-primitives";
import { useState } from "react";
import type { Project } from "../contract";
import { FileRow } from "../files/FileRow";
import { useQuery, useSettled } from "../hooks";
import { type Translate, usePage } from "../host";
import { useNames, useStore } from "../store";
import { SearchBox } from "../ui/controls";
import { counted, size, when } from "../ui/format";
import { List, Row } from "../ui/List";
import { Loaded } from "../ui/states";
import { isNamed } from "./names";
import type { Selection } from "./selection";
import { useWarmSearch } from "./warmSearch";

interface Props {
  global: Project;
  projects: Project[];
  selection?: Selection;
  onSelect(selection: Selection): void;
}

export function ProjectList({ global, projects, selection, onSelect }: Props) {
  const { t } = usePage();
  const [typed, setTyped] = useState("");
  const query = useSettled(typed.trim());
  useWarmSearch(projects, selection?.key);
  const named = projects.filter((project) => isNamed(project, query));
  return (
    <section className="zm-stack" aria-label={t("projects.title")}>
      <List
        label={t("global.title")}
        items={[global]}
        isSelected={({ key }) => key === selection?.key}
        onSelect={({ key }) => onSelect({ key })}
      >
        {() => (
          <Row
            title={t("global.title")}
            figure={extent(t, global)}
            detail={t("global.explain")}
            note={when(t, global.lastModifiedMs)}
          />
        )}
      </List>
      <div className="zm-line zm-apart">
        <h3>{t("projects.title")}</h3>
        <span className="zm-hint">{projects.length}</span>
        <SearchBox label={t("projects.search")} value={typed} onChange={setTyped} />
      </div>
      {projects.length === 0 && !query && <p className="zm-empty">{t("projects.empty")}</p>}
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

function extent(t: Translate, { memoryCount, totalBytes }: Project): string {
  return `${counted(t, "files", memoryCount)} · ${size(totalBytes)}`;
}

function ProjectRow({ project }: { project: Project }) {
  const { t } = usePage();
  const { projectName } = useNames();
  const linked = useStore().links.some(({ key }) => key === project.key);
  const path = project.linkedFolder ?? project.workspace;
  const tags = (
    <>
      {project.unreadable ? (
        <Tag tone="danger">{t("projects.unreadable.tag")}</Tag>
      ) : (
        <Tag tone={project.indexPresent ? "neutral" : "outline"}>
          {t(project.indexPresent ? "projects.indexed" : "projects.noIndex")}
        </Tag>
      )}
      {linked ? (
        <Tag tone="info">{t("link.tag")}</Tag>
      ) : project.attachedTo ? (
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
      figure={extent(t, project)}
      detail={<span title={path}>{path ?? project.key}</span>}
      note={when(t, project.lastModifiedMs)}
    />
  );
}

interface MatchesProps extends Omit<Props, "global" | "projects"> {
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
