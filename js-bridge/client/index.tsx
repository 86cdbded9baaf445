/** Registers the "ZCode Memory" section in dsh's settings, and our rows in the chat. */

import type { ComponentType } from "react";
import { descriptors, PACKAGE } from "../host/descriptors.js";
import { COMMAND_NODE, CommandLine, commandEcho } from "./chat/Command";
import { RECORDS, turnRecords } from "./chat/records";
import { TurnTail } from "./chat/TurnTail";
import type { Remotes, Translate } from "./host";
import { en } from "./locales/en";
import { zh } from "./locales/zh";
import { warmUpOnTyping } from "./model/warmUp";
import { Section } from "./Section";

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
    const unmount = await ctx.remote.$mount({ package: PACKAGE, descriptors: descriptors(CONTRACT) });
    ctx.effect(() => unmount);
    ctx.inject([`remote.${CONTRACT.namespace}`], registerSection);
    ctx.inject([`remote.${CONTRACT.namespace}`], (scope) =>
      scope.effect(() => warmUpOnTyping(scope.remote.zcodeMemory)),
    );
    ctx.inject(["uiConversation"], registerCommandEcho);
    ctx.inject(["uiConversation", `remote.${CONTRACT.namespace}`], registerTurnTail);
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

function registerTurnTail(ctx: Context): void {
  const remotes = remotesOf(ctx);
  const name = "conversation.chat.turnTail";
  const options = { name, id: RECORDS, order: 100, locale: PACKAGE, inject: () => ({ remotes }) };
  ctx.uiConversation.events.register(turnRecords);
  ctx.slots.inject(name, () => ctx.slots.register(options, TurnTail));
}

function registerCommandEcho(ctx: Context): void {
  const name = "conversation.chat.node";
  ctx.uiConversation.events.register(commandEcho);
  ctx.slots.inject(name, () => ctx.slots.register({ name, key: COMMAND_NODE }, CommandLine));
}
