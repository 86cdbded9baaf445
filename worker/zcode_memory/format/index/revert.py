"""Taking a change back from an index that may have been edited since, by way of the merge."""

from collections.abc import Collection

from zcode_memory.enums import Choice
from zcode_memory.format.index.edit import Index
from zcode_memory.format.index.line import entry_line, restates
from zcode_memory.format.index.merge import merge


def revert(now: Index, before: Index, after: Index, spared: Collection[str] = ()) -> Index:
    """Return `now` without the change that turned `before` into `after`. Later edits win, as do `spared` entries."""
    # An entry that has gone since must not count as a neighbour, or come back on a line that it shared.
    ignored = (after.listed() - now.listed()) | set(spared)
    base, theirs = after.without(ignored), before.without(ignored)
    return now.with_bytes(merge(base, now, theirs, lambda _: Choice.OURS, theirs_first=True))


def with_entries(now: Index, earlier: Index, names: Collection[str]) -> Index:
    """Return `now` with the entries that `earlier` had for these memories, in their old places."""
    missing = set(names) - now.listed()
    theirs = earlier.without(earlier.linked() - now.linked() - missing)
    base = theirs.without(missing)
    result = now.with_bytes(merge(base, now, theirs, lambda _: Choice.OURS, theirs_first=True))
    # The line that an entry shared, or the heading above it, may be gone.
    for name in sorted(missing & earlier.listed()):
        if not result.own_entry(name):
            result.add([entry_line(name, earlier.summary_of(name) or "")])
    return result


def drop_entries(index: Index, descriptions: dict[str, str], written: Collection[str]) -> None:
    """Remove the entries of memories that are gone, given with their descriptions.

    `written` has the lines that came with those memories. Any other words are the user's, and stay without the link.
    """
    # Each step changes the links of its line, so the next entry is looked up anew.
    doomed = [entry for entry in index.entries() if entry.name in descriptions and entry.link.words]
    for name, is_written in reversed([(entry.name, index.lines[entry.line] in written) for entry in doomed]):
        if not (entries := [entry for entry in index.entries(name) if entry.link.words]):
            continue
        entry = entries[-1]
        line, link, summary = index.lines[entry.line], entry.link, index.summary(entry)
        if not is_written and summary and not restates(summary, descriptions[name]):
            index.rewrite({entry.line: line[: link.start] + link.title + line[link.end :]})
            continue
        below = range(index.wrapped_end(entry.line), entry.line + len(index.item(entry)))
        own = [index.lines[n].strip() for n in below if index.lines[n] not in written and not index.owners(n)]
        index.remove_entries([entry])
        index.insert({entry.line: list(filter(None, own))} if any(own) else {})
