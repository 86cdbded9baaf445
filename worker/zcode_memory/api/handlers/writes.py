"""What happens before and after a write by dsh's own file tools."""

from __future__ import annotations

from typing import TYPE_CHECKING

from zcode_memory.agent.file_tools import Replacement, after_write, before_write
from zcode_memory.api import params
from zcode_memory.api.changes import change_of
from zcode_memory.changes.write import Change
from zcode_memory.enums import Via
from zcode_memory.projects.locate import locate, scope_of
from zcode_memory.runtime import Call

if TYPE_CHECKING:
    from zcode_memory.api import results


def prepare_write(call: Call, given: params.PrepareWriteParams) -> results.PrepareWriteResult:
    replacement = Replacement(given.content or given.new_string or "", given.old_string)
    change = Change(call, Via.AGENT)
    return {"allowedDir": before_write(change, locate(call, given.workspace), given.path, replacement)}


def review_write(call: Call, given: params.ReviewWriteParams) -> results.ReviewWriteResult:
    change = Change(call, Via.AGENT, given.conversation)
    text = after_write(change, scope_of(call, given.workspace), given.path, given.created)
    written = change_of(change)
    return {"text": text, "change": written} if written else {"text": text}
