/** Draws the worker's element tree. dsh's own Markdown view would fetch images, and cannot open a memory. */

import { createElement, type ReactNode } from "react";
import type { MarkdownNode } from "../contract";
import { usePage } from "../host";
import { Highlighted } from "../ui/Highlighted";

interface Props {
  nodes: MarkdownNode[];
  match?: string;
  onFollow(name: string, project?: string): void;
}

export function Markdown({ nodes, match, onFollow }: Props) {
  const { t } = usePage();

  function draw(node: MarkdownNode, key: number): ReactNode {
    if (typeof node === "string") return match ? <Highlighted key={key} text={node} query={match} /> : node;
    const { tag, memory, href, start, checked } = node;
    const children = node.children.length ? node.children.map(draw) : undefined;
    if (checked !== undefined) {
      return (
        <li key={key} className="zm-task">
          <input type="checkbox" disabled checked={checked} aria-label={t("preview.task")} />
          {children}
        </li>
      );
    }
    if (tag !== "a") return createElement(tag, { key, start }, children);
    if (memory) {
      return (
        <button key={key} type="button" className="zm-link" onClick={() => onFollow(memory, node.key)}>
          {children}
        </button>
      );
    }
    return href ? (
      <a key={key} className="zm-link" href={href} title={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    ) : (
      <span key={key} className="zm-dead" title={t("preview.deadLink")}>
        {children}
      </span>
    );
  }

  return <article className="zm-markdown">{nodes.map(draw)}</article>;
}
