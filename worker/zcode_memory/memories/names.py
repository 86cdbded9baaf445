"""Which memory a name means. The model may spell it as the index, a citation or a path does."""

import re
from urllib.parse import unquote

from zcode_memory.format.index.links import canonical
from zcode_memory.format.names import is_markdown, is_memory
from zcode_memory.memories.likeness import spelling
from zcode_memory.projects.scope import Label, Scope
from zcode_memory.store import layout
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.listing import ListedFile

_CITATION = re.compile(r"\[\[([^\[\]|#]+)[^\[\]]*\]\]")


def plain_name(scope: Scope, catalog: Catalog, typed: str) -> str:
    """Without brackets, escapes or the project's own folder."""
    name = typed.strip()
    if cited := _CITATION.fullmatch(name):
        name = cited[1].strip()
    if (ref := catalog.locate(name)) and scope.includes(ref):
        return scope.spell(catalog, ref)
    return unquote(name).removeprefix("./").removeprefix(f"{layout.MEMORY}/")


def spelt_like(scope: Scope, catalog: Catalog, name: str) -> list[ListedFile]:
    """The memories whose names differ from it at most in spelling, in the scope's order."""
    wanted = spelling(name)
    listed = (file for listing in scope.listings(catalog) for file in listing.files)
    return [file for file in listed if spelling(file.name) == wanted and is_memory(file.name)]


def existing(scope: Scope, catalog: Catalog, name: str, sure: bool = False) -> MemoryRef:
    """As `Scope.find`, but another spelling will do; with `sure`, only if one memory has it."""
    ref = scope.find(catalog, name)
    if not is_memory(ref.name):
        return ref
    keys = [ref.key] if name != ref.name else [place.key for place in scope.places if place.label != Label.GLOBAL]
    alike = [file.ref for key in keys for file in spelt_like(Scope.of_key(key), catalog, ref.name)]
    # Where case is ignored, `has` is true of a name that no file has.
    is_listed_otherwise = any(canonical(other.name).lower() == canonical(ref.name).lower() for other in alike)
    if not alike or ref in alike or (sure and alike[1:]) or (catalog.has(ref) and not is_listed_otherwise):
        return ref
    return alike[0]


def files_named(scope: Scope, catalog: Catalog, typed: str) -> list[ListedFile]:
    """In the scope's order. A file that has exactly that name wins over other readings of it."""
    listed = [file for listing in scope.listings(catalog) for file in listing.files]
    for written in (typed.strip(), plain_name(scope, catalog, typed)):
        name = scope.without_label(written)
        wanted = canonical(name if is_markdown(name) else f"{name}.md")
        found = [file for file in listed if canonical(file.name) == wanted]
        if found:
            return (
                found
                if name == written
                else [f for f in found if f.key == scope.find(catalog, f"{written[: -len(name)]}{f.name}").key]
            )
    cited = _CITATION.fullmatch(typed.strip())
    return [file for file in listed if file.header().name == cited[1].strip()] if cited else []
