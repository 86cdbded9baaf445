/** dsh resolves this for a bundle at run time. */
declare module "@deepseek-ai/dsh-session" {
  export function appendPluginRecord(session: object, type: `plugin:${string}`, data: object): unknown;
}
