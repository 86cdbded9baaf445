"""What the model is told after it wrote a memory with dsh's file tools."""

from zcode_memory.enums import MemoryType
from zcode_memory.format import frontmatter
from zcode_memory.format.blocks import as_data
from zcode_memory.format.index.line import entry_line
from zcode_memory.format.index.load import load_index
from zcode_memory.format.names import INDEX
from zcode_memory.format.text import one_line

_QUOTED_CHARACTERS = 400


def entry_notes(name: str, written: bool, outdated: str | None, description: str) -> list[str]:
    if outdated:
        return [
            f'The line of {name} in {INDEX} still says "{one_line(outdated, _QUOTED_CHARACTERS)}", and its description '
            f'is now "{one_line(description, _QUOTED_CHARACTERS)}". If that line is no longer true, edit it.'
        ]
    return [f"The line of {name} in {INDEX} now has the new description."] if written else []


def review_text(name: str, memory: str | None, listed: bool, index: bytes, about_entry: list[str]) -> str:
    """`memory` is None when the index itself was written."""
    notes = []
    if memory is not None:
        header = frontmatter.parse(memory)
        if header.problem:
            notes.append(f"The frontmatter of {name} is broken: {header.problem}. Fix it now, or use memory_save.")
        elif not (header.description and header.type):
            notes.append(f"{name} needs frontmatter with a description and a metadata.type ({', '.join(MemoryType)}).")
        if not listed:
            notes.append(f"{INDEX} has no line for it yet. Add one: {entry_line(name, header.description or '')}")
    notes += about_entry
    if (loaded := load_index(index)).truncated:
        notes.append(f"{loaded.overflow} Shorten or merge entries.")
    return as_data("\n".join(f"Project memory: {note}" for note in notes))
