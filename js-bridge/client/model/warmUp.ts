import { type Remotes, settle } from "../host";

const PAUSE_MS = 60_000;

/** An idle worker unloads the model. This has it back by the time the prompt is sent. Gives the way to stop. */
export function warmUpOnTyping(memory: Remotes["memory"]): () => void {
  let last = Number.NEGATIVE_INFINITY;
  const onTyping = () => {
    // The wall clock, which goes on while the machine sleeps. It may also be set back.
    if (Math.abs(Date.now() - last) < PAUSE_MS) return;
    last = Date.now();
    settle(() => memory.warmUp({}));
  };
  // A rich editor may cancel this event, and then no `input` follows.
  window.addEventListener("beforeinput", onTyping, true);
  return () => window.removeEventListener("beforeinput", onTyping, true);
}
