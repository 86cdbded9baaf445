"""Which memory a name or a link means.

Every lookup compares names under one of a few rules. Links may use all of them. A name that chooses the file to be
written uses only the strict ones, and is never settled by picking among several memories.
"""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote
from weakref import WeakKeyDictionary

from zcode_memory.enums import ErrorCode, MemoryType
from zcode_memory.errors import CodedError
from zcode_memory.format.index.links import canonical
from zcode_memory.format.markdown import CITATION
from zcode_memory.format.names import is_markdown, is_memory
from zcode_memory.format.text import normalized
from zcode_memory.job import Job
from zcode_memory.projects.scope import Label, Scope
from zcode_memory.store import layout
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.layout import GLOBAL, MemoryRef
from zcode_memory.store.listing import ListedFile, Listing

GLOBAL_PREFIX = f"{Label.GLOBAL}:"

# Thousands of notes can share a name such as `note`, and each may be cited.
_MOST_FITTING = 20
# Between digits a separator means something: 1-12 is not 11-2.
_SEPARATOR = re.compile(r"(?<!\d)-|-(?!\d)")
_TYPE_PREFIX = re.compile(rf"^(?:{'|'.join(MemoryType)})[-_ ]", re.IGNORECASE)


@lru_cache(maxsize=12_000)
def spelling(name: str) -> str:
    """Return a key that is equal for names that differ only in case, separators or Unicode form."""
    folded = normalized(name, "NFKC").casefold().removesuffix(".md")
    return _SEPARATOR.sub("", re.sub(r"[\s_\u2010-\u2015-]+", "-", folded))


class _Rule(NamedTuple):
    """A name fits a file when `key` gives the same for it as for the file's `name_of`."""

    name_of: Callable[[ListedFile], str | None]
    key: Callable[[str], str]


_PATH = _Rule(lambda file: file.name, lambda name: canonical(name if is_markdown(name) else f"{name}.md"))
_SPELLING = _Rule(lambda file: file.name if is_memory(file.name) else None, spelling)
_TITLE = _Rule(lambda file: file.header().name, canonical)
_TITLE_SPELLING = _Rule(_TITLE.name_of, spelling)
_BASE_NAME = _Rule(lambda file: posixpath.basename(file.name), spelling)
_WITHOUT_TYPE = _Rule(lambda file: _TYPE_PREFIX.sub("", posixpath.basename(file.name)), spelling)
_ANY_CASE = _Rule(_PATH.name_of, lambda name: canonical(name).casefold())

_tables = WeakKeyDictionary[Listing, dict[_Rule, dict[str, list[ListedFile]]]]()


def _fitting(listings: Iterable[Listing], rule: _Rule, name: str, job: Job | None = None) -> list[ListedFile]:
    """Return the files that `name` fits. Each listing is indexed once for each rule."""
    found = []
    for listing in listings:
        tables = _tables.setdefault(listing, {})
        if rule not in tables:
            table, files = dict[str, list[ListedFile]](), sorted(listing.files, key=lambda file: file.name)
            for file in job.paced(files) if job else files:
                if own_name := rule.name_of(file):
                    table.setdefault(rule.key(own_name), []).append(file)
            tables[rule] = table
        found += tables[rule].get(rule.key(name), [])[:_MOST_FITTING]
    return found


def listings_of(catalog: Catalog, keys: Iterable[str]) -> list[Listing]:
    """Return the listings that exist. Global memory that is out of reach must not stop work in a project."""
    found = []
    for key in dict.fromkeys(keys):
        try:
            found.append(catalog.find(key))
        except (CodedError, OSError):
            if key != GLOBAL:
                raise
    return list(filter(None, found))


def link_target(
    listings: Sequence[Listing], source: MemoryRef, target: str, cites: bool, job: Job | None = None
) -> MemoryRef | None:
    """Return the file that a link in `source` means: `[[target]]` if it `cites`, or else a path in its project."""
    own = [listing for listing in listings if listing.key == source.key]
    name = target.removeprefix(GLOBAL_PREFIX)
    if not cites:
        places, attempts = own, [(_PATH, target), (_ANY_CASE, target)]
    else:
        places = [*own, *(listing for listing in listings if listing.key != source.key)]
        attempts = [(rule, name) for rule in (_PATH, _TITLE, _SPELLING, _BASE_NAME, _TITLE_SPELLING)]
        if name != target:
            places = [listing for listing in listings if listing.key == GLOBAL]
        elif beside := _fitting(own, _PATH, posixpath.normpath(posixpath.join(posixpath.dirname(source.name), name))):
            return beside[0].ref
    for listing in places:
        for rule, wanted in attempts:
            if found := _fitting([listing], rule, wanted, job):
                return found[0].ref
    found = _fitting(places, _WITHOUT_TYPE, name) if cites else []
    return found[0].ref if len(found) == 1 else None


def spelt_like(scope: Scope, catalog: Catalog, name: str) -> list[ListedFile]:
    """Return the memories whose names differ from `name` at most in spelling, in the scope's order."""
    return _fitting(_labelled(scope, catalog, name), _SPELLING, scope.without_label(name))


def existing(scope: Scope, catalog: Catalog, name: str, sure: bool = False) -> MemoryRef:
    """Do as `Scope.find`, but accept another spelling.

    A name that several memories are spelt like is refused or, with `sure`, taken as it is written.
    """
    ref = scope.find(catalog, name)
    keys = [ref.key] if name != ref.name else [place.key for place in scope.places if place.label != Label.GLOBAL]
    listings = listings_of(catalog, keys) if is_memory(ref.name) else []
    alike = [file.ref for file in _fitting(listings, _SPELLING, ref.name)]
    # Where case is ignored, `has` is true of a name that no file has.
    if not alike or ref in alike or (catalog.has(ref) and not _fitting(listings, _ANY_CASE, ref.name)):
        return ref
    return ref if sure and alike[1:] else _only(name, alike)


def files_named(scope: Scope, catalog: Catalog, typed: str) -> list[ListedFile]:
    """Return the files to show for a name, a path or a `[[link]]`, in the scope's order."""
    name = _plain_name(scope, catalog, typed)
    if found := _exactly_named(scope, catalog, typed) or spelt_like(scope, catalog, name):
        return found
    listings = _labelled(scope, catalog, name) if CITATION.fullmatch(typed.strip()) else []
    ref = link_target(listings, MemoryRef(scope.saves_to.key, ""), scope.without_label(name), cites=True)
    return [file for listing in listings if ref and listing.key == ref.key and (file := listing.file(ref.name))]


def name_to_write(scope: Scope, catalog: Catalog, typed: str, as_new: bool = False) -> str:
    """Return the file name that the model means to change. With `as_new`, no existing memory is looked for."""
    if not as_new and (found := [file.ref for file in _exactly_named(scope, catalog, typed) if file.key != GLOBAL]):
        return scope.spell(catalog, _only(typed, found))
    name = scope.with_suffix(_plain_name(scope, catalog, typed))
    return name if as_new or name.startswith(GLOBAL_PREFIX) else scope.spell(catalog, existing(scope, catalog, name))


def in_global(catalog: Catalog, name: str) -> MemoryRef:
    """Return the global memory that is spelt like `name`, or else where it would be."""
    alike = [file.ref for file in spelt_like(Scope.of_key(GLOBAL), catalog, name)]
    return alike[0] if alike and MemoryRef(GLOBAL, name) not in alike else MemoryRef(GLOBAL, name)


def _only(typed: str, refs: list[MemoryRef]) -> MemoryRef:
    """Return the memory of the first place, unless that place has several."""
    if len(names := [ref.name for ref in refs if ref.key == refs[0].key]) > 1:
        message = f"{typed} could mean {names[0]} or {names[1]}. Give the exact file name."
        raise CodedError(ErrorCode.FILE_INVALID_NAME, message)
    return refs[0]


def _exactly_named(scope: Scope, catalog: Catalog, typed: str) -> list[ListedFile]:
    """Look for the name as typed, then undecorated, and then for a `[[link]]` to a frontmatter name."""
    plain = _plain_name(scope, catalog, typed)
    attempts = [
        (_PATH, typed.strip()),
        (_PATH, plain),
        *([(_TITLE, plain)] if CITATION.fullmatch(typed.strip()) else []),
    ]
    found = (_fitting(_labelled(scope, catalog, name), rule, scope.without_label(name)) for rule, name in attempts)
    return next(filter(None, found), [])


def _plain_name(scope: Scope, catalog: Catalog, typed: str) -> str:
    """Strip brackets, escapes and the project's own folder."""
    name = cited["name"] if (cited := CITATION.fullmatch(typed.strip())) else typed.strip()
    if (ref := catalog.locate(name)) and scope.includes(ref):
        return scope.spell(catalog, ref)
    return unquote(name).removeprefix("./").removeprefix(f"{layout.MEMORY}/")


def _labelled(scope: Scope, catalog: Catalog, name: str) -> list[Listing]:
    """Return the listing that a label such as `global:` names, or all of the scope's."""
    places = [place for place in scope.also_reads if name.startswith(f"{place.label}:")] or scope.places
    return listings_of(catalog, (place.key for place in places))
