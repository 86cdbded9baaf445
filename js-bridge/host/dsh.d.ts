/** The parts of dsh 0.2.1 and of our contract that the bridge uses. */

// biome-ignore lint/suspicious/noExplicitAny: values cross from Python as JSON, and the contract types them there.
export type Json = any;

export interface Failure {
  code: string;
  message: string;
  details: object;
}
export type Envelope = { ok: true; value: Json } | { ok: false; error: Failure };

export interface Contract {
  namespace: string;
  methods: Record<string, { browser: boolean }>;
  tools: Record<string, { description: string; parameters: object }>;
}

export interface TextBlock {
  type: string;
  text?: string;
}
export interface Message {
  id: string;
  role: string;
  content: TextBlock[];
  source?: { kind: string; shown?: string[]; memories?: object[] };
}
export interface Session {
  id: string;
  seq: number;
  requestHeader(): { config: Route } | undefined;
  header: { cwd: string; origin?: string; parentSession?: string };
  surface: { nodes: Iterable<number> };
  eventAt(seq: number): { type: string; data: Message & { message?: Message } } | undefined;
  append(type: "user/message", message: Message, options: { surfaceOp: "append" }): unknown;
}
export interface Route {
  provider: string;
  model: string;
}
export interface Usage {
  inputTokens: number;
  outputTokens: number;
}
export interface Agent {
  options: Route;
  session: Session;
}
export interface Decision {
  kind: string;
  messages: Message[];
}
export interface PreStep {
  agent: Agent;
  step: number;
  signal: AbortSignal;
}
export type Recovery = { kind: string } | undefined;
export interface Execution {
  name: string;
  agent?: Agent;
  signal?: AbortSignal;
}
export interface ToolResult {
  kind?: string;
  isError?: boolean;
  content?: TextBlock[];
  value?: { path?: unknown; before?: unknown; after?: unknown };
}

export interface Policy {
  mode: string;
  workspaceRoot: string;
  sessionId?: string;
}
export interface Target {
  displayPath: string;
  targetKey: string;
}
export type Mutation = (
  target: Target,
  payload: Json,
  expected: unknown,
  signal?: AbortSignal,
  policy?: Policy,
) => unknown;
export type FileSystem = Record<"writeText" | "editText", Mutation>;

export interface LaunchEnvironment {
  getFrom(name: string, sources: string[]): { value: string } | undefined;
}

export interface Context {
  fs: FileSystem & Record<symbol, FileSystem | undefined>;
  logger: { warn(format: string, ...values: unknown[]): void };
  typert: { register(manifest: object): unknown };
  tools: { register(tool: object): unknown };
  commands: {
    register(command: {
      name: string;
      description: string;
      input: { hint: string };
      handler(call: { rawInput?: string; agent: Agent; signal?: AbortSignal }): Promise<{ kind: string; text: string }>;
    }): unknown;
  };
  get(name: "profileContext"): { home: string; name: string } | undefined;
  get(name: "llm"): { stream(call: object): AsyncIterable<Json> };
  get(name: "clientModules"): object | undefined;
  get(name: "launchEnvironment"): LaunchEnvironment;
  get(name: "sandboxPolicy"): { resolve(request: { session: Session }): Policy } | undefined;
  provide(name: string, service: object): unknown;
  inject(services: string[], apply: (scope: Context) => void): unknown;
  effect(setUp: () => unknown): unknown;
  on(
    event: "agent/pre-step",
    hook: (step: PreStep, next: () => Promise<Decision>) => Promise<Decision>,
    options: { prepend: boolean },
  ): unknown;
  on(
    event: "agent/request-error",
    hook: (step: PreStep, next: () => Promise<Recovery>) => Promise<Recovery>,
    options: { prepend: boolean },
  ): unknown;
  on(
    event: "agent/turn-stopping",
    hook: (stop: { agent: Agent; turn: number; signal: AbortSignal }) => Promise<void>,
  ): unknown;
  on(event: "session/created", hook: (session: Session) => void): unknown;
  on(
    event: "session/event",
    hook: (session: Session, event: { type: string; seq: number; data: Json }) => void,
  ): unknown;
  on(
    event: "tools/post-execute",
    hook: (execution: Execution, result: ToolResult, next: () => Promise<ToolResult>) => Promise<ToolResult>,
  ): unknown;
}
