"""Which memory the model means. It may spell a name as the index, a citation or a path does."""

import re
from urllib.parse import unquote

from zcode_memory.app.scope import Scope
from zcode_memory.format.index_links import canonical
from zcode_memory.format.names import is_markdown
from zcode_memory.store import layout
from zcode_memory.store.catalog import Catalog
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


def files_named(scope: Scope, catalog: Catalog, typed: str) -> list[ListedFile]:
    """In the scope's order. A file that has exactly that name wins over other readings of it."""
    listed = [file for listing in scope.listings(catalog) for file in listing.files]
    for spelling in (typed.strip(), plain_name(scope, catalog, typed)):
        name = scope.without_label(spelling)
        wanted = canonical(name if is_markdown(name) else f"{name}.md")
        found = [file for file in listed if canonical(file.name) == wanted]
        if found:
            return (
                found
                if name == spelling
                else [f for f in found if f.key == scope.find(catalog, f"{spelling[: -len(name)]}{f.name}").key]
            )
    cited = _CITATION.fullmatch(typed.strip())
    return [file for file in listed if file.header().name == cited[1].strip()] if cited else []
