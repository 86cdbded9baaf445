"""What happens around a write by dsh's own file tools."""

import os
from pathlib import Path

from zcode_memory.agent.blocks import as_data
from zcode_memory.format import frontmatter
from zcode_memory.format.index_edit import Index
from zcode_memory.format.index_line import entry_line
from zcode_memory.format.index_load import load_index
from zcode_memory.format.names import INDEX, agent_may_write, is_index, is_name
from zcode_memory.format.text import decode
from zcode_memory.store.catalog import Catalog


def locate(catalog: Catalog, path: str) -> tuple[str, str] | None:
    """The key and name of the memory that a write to `path` would really change, if any."""
    if "\0" in path or not os.path.isabs(path):
        return None
    real, projects = Path(os.path.realpath(path)), os.path.realpath(os.path.join(catalog.root, "projects"))
    if not real.is_relative_to(projects):
        return None
    parts = real.relative_to(projects).parts
    name = "/".join(parts[2:])
    return (parts[0], name) if parts[1:2] == ("memory",) and is_name(name) else None


def allowed_dir(catalog: Catalog, keys: list[str], path: str) -> str | None:
    """The memory folder of `keys` that ZCode's rule lets this write into, judged on the path with links followed."""
    if "\0" in path or not os.path.isabs(path) or os.path.islink(path):
        return None
    real = Path(os.path.realpath(path))
    for key in keys:
        folder = os.path.realpath(catalog.memory_dir(key))
        if real.parent.is_relative_to(folder) and agent_may_write(real.relative_to(folder).as_posix()):
            return folder
    return None


def review(catalog: Catalog, key: str, name: str) -> str:
    """What the model should mend after writing this file; empty when all is well."""
    notes = []
    index = catalog.read_index(key)
    if not is_index(name) and (file := catalog.read(key, name)):
        header = frontmatter.parse(decode(file.data).text)
        if header.problem:
            notes.append(f"The frontmatter of {name} is broken: {header.problem}. Fix it now, or use memory_save.")
        elif not (header.description and header.type):
            notes.append(
                f"{name} needs frontmatter with a description and a metadata.type ({', '.join(frontmatter.TYPES)})."
            )
        if not any(Index(index).entries(name)):
            notes.append(f"{INDEX} has no line for it yet. Add one: {entry_line(name, header.description or '')}")
    if (loaded := load_index(index)).truncated:
        notes.append(f"{loaded.overflow} Shorten or merge entries.")
    return as_data("\n".join(f"Project memory: {note}" for note in notes))
