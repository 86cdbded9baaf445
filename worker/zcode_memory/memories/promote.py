"""Moving a memory to global memory, which only the user may ask for."""

from dataclasses import dataclass

from zcode_memory.changes.write import Change, Writing
from zcode_memory.enums import Action, Actor, ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.format.names import INDEX, check_new_name, is_index
from zcode_memory.format.text import decode
from zcode_memory.format.versions import version_of
from zcode_memory.memories.names import existing
from zcode_memory.memories.save import Expected, Saved, check_version
from zcode_memory.projects.scope import Scope
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.layout import GLOBAL


@dataclass(frozen=True, slots=True)
class Promoting:
    catalog: Catalog
    writing: Writing

    def promote(self, scope: Scope, name: str, expected: Expected, replaces: str | None) -> Saved:
        """The copy comes first, so a crash leaves two and not none."""
        source = existing(scope, self.catalog, scope.with_suffix(name), sure=True)
        target = existing(Scope.of_key(GLOBAL), self.catalog, source.name)
        if is_index(source.name) or source == target:
            problem = "is in global memory already" if source == target else f"is an index, as {INDEX} is"
            raise CodedError(ErrorCode.FILE_INVALID_NAME, f"{source.name} {problem}.")
        check_new_name(target.name)
        with self.writing.locked():
            file = self.writing.read(source)
            if file is None:
                raise CodedError(ErrorCode.FILE_NOT_FOUND, f"There is no memory {source.name} in {source.key}.")
            check_version(source, file, expected)
            self.writing.check_case(target)
            there = self.writing.read(target)
            if there and there.data != file.data and version_of(there.data) != replaces:
                message = f"Global memory has another {target.name}. Nothing was changed."
                content, version = decode(there.data).text, version_of(there.data)
                raise CodedError(ErrorCode.FILE_EXISTS, message, content=content, version=version)
            entry = self.writing.commit(Change(target, there, file.data, Action.SAVE, Actor.USER, file.stat)).entry
            self.writing.commit(Change(source, file, None, Action.DELETE, Actor.USER))
        return Saved(target, version_of(file.data), entry)
