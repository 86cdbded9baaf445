import { Tag } from "@deepseek-ai/dsh-client-ui-primitives";
import { type ReactNode, useState } from "react";
import { usePage } from "../host";
import { SmallButton } from "./controls";

const STEP = 50;

/** A folding list with its count. It draws long lists a part at a time, and nothing when it is empty. */
export function Group<T>(props: {
  title: string;
  items: T[];
  open?: boolean;
  warn?: boolean;
  intro?: ReactNode;
  children(item: T): ReactNode;
}) {
  const { t } = usePage();
  const [shown, setShown] = useState(STEP);
  if (props.items.length === 0) return null;
  return (
    <details className="zm-group" open={props.open}>
      <summary>
        {props.title} <Tag tone={props.warn ? "warning" : "neutral"}>{props.items.length}</Tag>
      </summary>
      {props.intro}
      <ul aria-label={props.title}>
        {props.items.slice(0, shown).map((item, position) => (
          <li key={position}>{props.children(item)}</li>
        ))}
        {props.items.length > shown && (
          <li>
            <SmallButton onClick={() => setShown(shown * 4)}>
              {t("more", { n: props.items.length - shown })}
            </SmallButton>
          </li>
        )}
      </ul>
    </details>
  );
}
