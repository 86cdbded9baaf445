"""The preview's Markdown dialect: GitHub's, with what people write in memories, and with HTML left as text."""

import re
import unicodedata

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline, emphasis

from zcode_memory.format import markdown

# Short rows are padded to the header's width, so a small text can ask for millions of cells.
MAX_TABLE_CELLS = 5_000

# Stopping at the next opener keeps a text full of unclosed comments linear.
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)


def _loose_link(state: StateInline, silent: bool) -> bool:
    """Parse `[[name]]`, or a link whose path has bare spaces."""
    if found := markdown.CITATION.match(state.src, state.pos, state.posMax):
        title, meta = found["alias"] or found[0][2:-2], {"cites": found["name"]}
    elif (found := markdown.SPACED_LINK.match(state.src, state.pos, state.posMax)) and " " in found[2]:
        title, meta = found[1], {"href": found[2]}
    else:
        return False
    if not silent:
        token = state.push("loose_link", "a", 0)
        token.content, token.meta = title, meta
    state.pos = found.end()
    return True


def _inline_comment(state: StateInline, silent: bool) -> bool:
    found = _COMMENT.match(state.src, state.pos, state.posMax)
    if found:
        state.pos = found.end()
    return bool(found)


def _block_comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    is_comment = state.src.startswith("<!--", state.bMarks[start] + state.tShift[start])
    return is_comment and rules_block.html_block(state, start, end, silent)


def _emphasis(state: StateInline, silent: bool) -> bool:
    """CommonMark wants a space after `**为什么：**`, and Chinese is written without spaces."""
    start, first = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    before = state.src[start - 1] if start else " "
    after = state.src[state.pos] if state.pos < state.posMax else " "
    if state.src[start] == "*" and (_is_wide(before) or _is_wide(after)):
        for delimiter in state.delimiters[first:]:
            delimiter.open, delimiter.close = not after.isspace(), not before.isspace()
    return True


def _is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in ("W", "F")


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Rows past the text's allowance of cells stay plain lines."""
    if not rules_block.table(state, start, end, True):
        return False
    columns = state.src.count("|", state.bMarks[start + 1], state.eMarks[start + 1]) + 1
    cells_left = state.env.get("cells_left", MAX_TABLE_CELLS)
    if not rules_block.table(state, start, min(end, start + cells_left // columns), silent):
        return False
    if not silent:
        state.env["cells_left"] = cells_left - columns * (state.line - start)
    return True


PARSER = MarkdownIt("js-default", {"maxNesting": 20, "html": True, "tasklists": True})
PARSER.inline.ruler.before("link", "loose_link", _loose_link)
PARSER.inline.ruler.at("html_inline", _inline_comment)
PARSER.inline.ruler.at("emphasis", _emphasis)
PARSER.block.ruler.at("html_block", _block_comment, {"alt": ["paragraph", "reference", "blockquote"]})
PARSER.block.ruler.at("table", _table, {"alt": ["paragraph", "reference"]})
