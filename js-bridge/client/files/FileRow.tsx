import { Tag } from "@deepseek-ai/dsh-client-ui-primitives";
import type { Hit } from "../contract";
import { usePage } from "../host";
import { counted, when } from "../ui/format";
import { Highlighted } from "../ui/Highlighted";
import { Row } from "../ui/List";
import { useDraft } from "./drafts";

export type FileInfo = Pick<Hit, "name"> & Partial<Hit>;

export function FileRow({
  file,
  query,
  project,
}: {
  file: FileInfo & { key: string };
  query: string;
  project?: string;
}) {
  const { t } = usePage();
  const draft = useDraft(file.key, file.name);
  const detail = file.firstSnippet || file.description;
  const placeholder =
    file.name === "MEMORY.md" ? t("files.indexHint") : file.description === null && t("files.noDescription");
  const tags = (
    <>
      {draft.value && <Tag tone="warning">{t("drafts.tag")}</Tag>}
      {file.name === "MEMORY.md" && <Tag tone="info">{t("files.index")}</Tag>}
      {file.type && <Tag tone="neutral">{t(`type.${file.type}`)}</Tag>}
    </>
  );
  return (
    <Row
      title={<Highlighted text={file.name} query={query} />}
      tags={tags}
      figure={file.matchCount ? counted(t, "matches", file.matchCount) : when(t, file.lastModifiedMs ?? 0)}
      detail={
        <>
          {project && `${project} · `}
          {detail ? <Highlighted text={detail} query={query} /> : placeholder}
        </>
      }
    />
  );
}
