"""What the model is told after it wrote a memory with dsh's file tools."""

from zcode_memory.agent.blocks import as_data
from zcode_memory.enums import MemoryType
from zcode_memory.format import frontmatter
from zcode_memory.format.index_edit import Index
from zcode_memory.format.index_line import entry_line
from zcode_memory.format.index_load import load_index
from zcode_memory.format.names import INDEX
from zcode_memory.format.text import decode


def review_text(name: str, memory: bytes | None, index: bytes) -> str:
    """`memory` is None when the index itself was written."""
    notes = []
    if memory is not None:
        header = frontmatter.parse(decode(memory).text)
        if header.problem:
            notes.append(f"The frontmatter of {name} is broken: {header.problem}. Fix it now, or use memory_save.")
        elif not (header.description and header.type):
            notes.append(f"{name} needs frontmatter with a description and a metadata.type ({', '.join(MemoryType)}).")
        if not any(Index(index).entries(name)):
            notes.append(f"{INDEX} has no line for it yet. Add one: {entry_line(name, header.description or '')}")
    if (loaded := load_index(index)).truncated:
        notes.append(f"{loaded.overflow} Shorten or merge entries.")
    return as_data("\n".join(f"Project memory: {note}" for note in notes))
