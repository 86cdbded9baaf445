"""What happens around a write by dsh's own file tools."""

import os
from dataclasses import dataclass
from pathlib import Path

from zcode_memory.agent.review import review_text
from zcode_memory.app.scope import Scope
from zcode_memory.app.writing import Writing
from zcode_memory.enums import Action
from zcode_memory.format.names import agent_may_write, is_index
from zcode_memory.store import files, layout
from zcode_memory.store.catalog import Catalog


@dataclass(frozen=True, slots=True)
class FileTools:
    catalog: Catalog
    writing: Writing
    agent_writes: bool

    def prepare(self, scope: Scope, path: str) -> str | None:
        """Gives the folder to let the write into."""
        # In any project, and whatever the rule says: the user may approve a write that we would not.
        ref = layout.locate(self.catalog.root, path)
        if ref and (file := self.catalog.read(ref, files.MAX_READ_BYTES)):
            self.writing.remember(ref, file.data, Action.TOOL)
        return self._allowed_dir(scope, path) if self.agent_writes else None

    def review(self, scope: Scope, path: str) -> str:
        """What the model should mend; empty when all is well."""
        ref = layout.locate(self.catalog.root, path)
        if ref is None or not scope.includes(ref):
            return ""
        file = None if is_index(ref.name) else self.catalog.read(ref)
        return review_text(ref.name, file.data if file else None, self.catalog.read_index(ref.key))

    def _allowed_dir(self, scope: Scope, path: str) -> str | None:
        """ZCode's rule, judged on the path with links followed."""
        if "\0" in path or not os.path.isabs(path) or os.path.islink(path):
            return None
        real = Path(os.path.realpath(path))
        for place in scope.places:
            folder = os.path.realpath(self.catalog.memory_dir(place.key))
            if real.parent.is_relative_to(folder) and agent_may_write(real.relative_to(folder).as_posix()):
                return folder
        return None
