import { Tag } from "@deepseek-ai/dsh-client-ui-primitives";
import type { Hit } from "../contract";
import { usePage } from "../host";
import { counted, when } from "../ui/format";
import { Row } from "../ui/List";

export type FileInfo = Pick<Hit, "name"> & Partial<Hit>;

export function FileRow({ file, query, project }: { file: FileInfo; query: string; project?: string }) {
  const { t } = usePage();
  const detail = file.firstSnippet || file.description;
  const placeholder =
    file.name === "MEMORY.md" ? t("files.indexHint") : file.description === null && t("files.noDescription");
  const tags = (
    <>
      {project && <Tag>{project}</Tag>}
      {file.name === "MEMORY.md" && <Tag tone="info">{t("files.index")}</Tag>}
      {file.type && <Tag tone="neutral">{t(`type.${file.type}`)}</Tag>}
    </>
  );
  return (
    <Row
      title={<Highlighted text={file.name} query={query} />}
      tags={tags}
      figure={file.matchCount ? counted(t, "matches", file.matchCount) : when(t, file.lastModifiedMs ?? 0)}
      detail={detail ? <Highlighted text={detail} query={query} /> : placeholder}
    />
  );
}

function Highlighted({ text, query }: { text: string; query: string }) {
  if (!query) return text;
  const literal = query.normalize().replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  // With one group in the pattern, every second part is a match.
  const parts = text.split(new RegExp(`(${literal})`, "iu"));
  return parts.map((part, position) => (position % 2 ? <mark key={position}>{part}</mark> : part));
}
