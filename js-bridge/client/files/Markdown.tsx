/** Draws the worker's element tree. dsh's own Markdown view would fetch images, and cannot open a memory. */

import { createElement, type ReactNode } from "react";
import type { MarkdownNode } from "../contract";
import { usePage } from "../host";

export function Markdown({ nodes, onOpen }: { nodes: MarkdownNode[]; onOpen(name: string): void }) {
  const { t } = usePage();

  function draw(node: MarkdownNode, key: number): ReactNode {
    if (typeof node === "string") return node;
    const { tag, memory, href, start } = node;
    const children = node.children.length ? node.children.map(draw) : undefined;
    if (tag !== "a") return createElement(tag, { key, start }, children);
    if (memory) {
      return (
        <button key={key} type="button" className="zm-link" onClick={() => onOpen(memory)}>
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
