/** Registers the "ZCode Memory" section in dsh's settings, and our rows in the chat. */

import type { ComponentType } from "react";
import { descriptors, PACKAGE } from "../host/descriptors.js";
import { CommandLine, commandEcho } from "./chat/Command";
import { RecallRow, recallNode } from "./chat/RecallRow";
import { RECORDS, turnRecords } from "./chat/records";
import { TidyRow, tidyNode } from "./chat/TidyRow";
import { TOOLS, ToolCard } from "./chat/ToolCard";
import { TurnTail } from "./chat/TurnTail";
import type { Remotes, Translate } from "./host";
import { en } from "./locales/en";
import { zh } from "./locales/zh";
import { warmUpOnTyping } from "./model/warmUp";
import { Section } from "./Section";
import styles from "./styles.css";

interface Context {
  remote: { $mount(contribution: object): Promise<() => unknown>; zcodeMemory: Remotes["memory"] };
  locale: { register(namespace: string, texts: object): () => void; bind(namespace: string): Translate };
  slots: {
    inject(slot: string, register: () => unknown): unknown;
    register<Props>(options: object, component: ComponentType<Props>): unknown;
  };
  uiConversation: { events: { register(definition: object): unknown } };
  get(name: "remote.directoryPicker"): ReturnType<Remotes["picker"]>;
  get(name: "remote.session"): ReturnType<Remotes["session"]>;
  inject(services: string[], apply: (scope: Context) => void): unknown;
  effect(setUp: () => () => unknown): unknown;
}

// Naming our own namespace here would block dsh's whole UI, since we mount it ourselves.
export const inject = ["slots", "locale", "remote"];

export async function apply(ctx: Context): Promise<void> {
  try {
    ctx.effect(() => ctx.locale.register(PACKAGE, { en, zh }));
    ctx.effect(addStyles);
    const unmount = await ctx.remote.$mount({ package: PACKAGE, descriptors: descriptors(CONTRACT) });
    ctx.effect(() => unmount);
    ctx.inject([`remote.${CONTRACT.namespace}`], registerSection);
    ctx.inject([`remote.${CONTRACT.namespace}`], (scope) =>
      scope.effect(() => warmUpOnTyping(scope.remote.zcodeMemory)),
    );
    ctx.inject(["uiConversation", `remote.${CONTRACT.namespace}`], registerChat);
  } catch (error) {
    // So would throwing.
    console.error(`${PACKAGE}:`, error);
  }
}

function remotesOf(ctx: Context): Remotes {
  return {
    memory: ctx.remote.zcodeMemory,
    picker: () => ctx.get("remote.directoryPicker"),
    session: () => ctx.get("remote.session"),
  };
}

function registerSection(ctx: Context): void {
  const remotes = remotesOf(ctx);
  const name = "settings.section";
  const label = () => ctx.locale.bind(PACKAGE)("title");
  const options = { name, id: "zcode-memory", order: 60, label, locale: PACKAGE, inject: () => ({ remotes }) };
  ctx.slots.inject(name, () => ctx.slots.register(options, Section));
}

/** Once for the page and all rows. It comes after dsh's own, which are in the head. */
function addStyles(): () => void {
  const element = document.body.appendChild(document.createElement("style"));
  element.textContent = styles;
  return () => element.remove();
}

function registerChat(ctx: Context): void {
  const remotes = remotesOf(ctx);
  function fill<Props>(name: string, place: object, component: ComponentType<Props>, props = {}) {
    const options = { name, ...place, locale: PACKAGE, inject: () => ({ remotes, ...props }) };
    ctx.slots.inject(name, () => ctx.slots.register(options, component));
  }
  for (const events of [commandEcho, recallNode, tidyNode, turnRecords]) ctx.uiConversation.events.register(events);
  fill("conversation.chat.node", { key: commandEcho.kind }, CommandLine);
  fill("conversation.chat.node", { key: recallNode.kind }, RecallRow);
  fill("conversation.chat.node", { key: tidyNode.kind }, TidyRow);
  fill("conversation.chat.turnTail", { id: RECORDS, order: 100 }, TurnTail);
  for (const tool of TOOLS) fill("tool.call.toolview", { key: tool }, ToolCard, { tool });
}
