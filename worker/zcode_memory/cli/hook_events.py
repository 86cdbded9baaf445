"""Answering another agent's hooks."""

from dataclasses import replace

import msgspec

from zcode_memory.api.dispatch import run
from zcode_memory.cli.session import CONTEXT_RANGE
from zcode_memory.format.text import utf16_length, well_formed
from zcode_memory.job import Job
from zcode_memory.rpc import framing
from zcode_memory.runtime import Options, Runtime
from zcode_memory.store.settings import path_id
from zcode_memory.store.state import Kind

# Claude Code gives the model only a preview of a hook's output that is longer than 10,000.
_OUTPUT_CHARACTERS = 9_900


class Event(msgspec.Struct):
    hook_event_name: str
    session_id: str = ""
    cwd: str = "."
    prompt: str = ""
    source: str = ""


def parse(data: bytes) -> Event:
    fields = msgspec.convert(framing.parse(data.decode(errors="replace").encode()), dict[str, object])
    return msgspec.convert({name: value for name, value in fields.items() if value is not None}, Event)


def answer(event: Event, folder: str, options: Options) -> str:
    runtime = Runtime(replace(options, embeddings=False))
    # Each hook is a process of its own, so what a conversation was given is kept in the home.
    state, key = runtime.settings.state, path_id(f"{event.session_id}\n{folder}")
    shown, has_index = state.get(Kind.HOOK, key) or ([], False)
    match event.hook_event_name:
        case "SessionStart":
            text, new = _context(options, folder)
            # After /clear or a compaction, the model no longer sees what it was given.
            shown, has_index = shown if event.source == "resume" else [], True
        case "UserPromptSubmit":
            params: dict[str, object] = {
                "workspace": folder,
                "prompt": event.prompt,
                "visible": shown,
                "subagent": not has_index,
            }
            if event.session_id:
                params["conversation"] = event.session_id[:200]
            value = run(runtime, "recallForPrompt", params, Job())
            text, new = value["text"], value["shown"]
        case _:
            return ""
    if event.session_id and new:
        state.note(Kind.HOOK, key, [shown + new, has_index])
    return well_formed(text)


def _context(options: Options, folder: str) -> tuple[str, list[str]]:
    """Build the context, with less room for the indexes until it fits, so that our rules choose what is cut."""
    room = min(options.context_characters, _OUTPUT_CHARACTERS)
    while True:
        value = run(Runtime(replace(options, context_characters=room)), "context", {"workspace": folder}, Job())
        excess = utf16_length(value["text"]) - _OUTPUT_CHARACTERS
        if excess <= 0 or room <= CONTEXT_RANGE[0]:
            return value["text"], value["shown"]
        room = max(CONTEXT_RANGE[0], room - excess - 200)
