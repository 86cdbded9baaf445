"""Answering another agent's hooks."""

from dataclasses import replace

import msgspec

from zcode_memory.api.dispatch import run
from zcode_memory.app.wiring import Application, Options
from zcode_memory.cli.hook_notes import Note, Notes
from zcode_memory.cli.session import CONTEXT_RANGE
from zcode_memory.format.text import utf16_length, well_formed
from zcode_memory.job import Job
from zcode_memory.recall.embeddings.client import Embedder
from zcode_memory.recall.ranking import Ranker
from zcode_memory.rpc import framing

# Claude Code gives the model only a preview of a hook's output that is longer than 10,000.
_OUTPUT_CHARACTERS = 9_900


class Event(msgspec.Struct):
    hook_event_name: str
    session_id: str = ""
    cwd: str = "."
    prompt: str = ""
    source: str = ""


class _NoModel(Embedder):
    """A hook ends before the model could load, and the agent would wait for that process to close stderr."""

    def compare(self, *_: object, **__: object) -> None:
        return None


def parse(data: bytes) -> Event:
    fields = msgspec.convert(framing.parse(data.decode(errors="replace").encode()), dict[str, object])
    return msgspec.convert({name: value for name, value in fields.items() if value is not None}, Event)


def answer(event: Event, folder: str, options: Options) -> str:
    app = Application(options)
    notes = Notes(app.settings, event.session_id, folder)
    match event.hook_event_name:
        case "SessionStart":
            text, shown = _context(options, folder)
            # After /clear or a compaction, the model no longer sees what it was given.
            earlier = notes.read() if event.source == "resume" else Note()
            notes.write(Note(earlier.shown + shown, has_index=True))
            notes.prune()
        case "UserPromptSubmit":
            app.ranker = Ranker(app.ranker.indexes, _NoModel(app.settings))
            note = notes.read()
            params = {
                "workspace": folder,
                "prompt": event.prompt,
                "visible": note.shown,
                "subagent": not note.has_index,
            }
            if event.session_id:
                params["conversation"] = event.session_id[:200]
            value = run(app, "recallForPrompt", params, Job())
            text = value["text"]
            notes.write(Note(note.shown + value["shown"], note.has_index))
        case _:
            text = ""
    return well_formed(text)


def _context(options: Options, folder: str) -> tuple[str, list[str]]:
    """With less room for the indexes until it fits, so that the rules of choice say what is left out."""
    room = min(options.context_characters, _OUTPUT_CHARACTERS)
    while True:
        value = run(Application(replace(options, context_characters=room)), "context", {"workspace": folder}, Job())
        excess = utf16_length(value["text"]) - _OUTPUT_CHARACTERS
        if excess <= 0 or room <= CONTEXT_RANGE[0]:
            return value["text"], value["shown"]
        room = max(CONTEXT_RANGE[0], room - excess - 200)
