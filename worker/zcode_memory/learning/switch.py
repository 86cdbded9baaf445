"""Whether memory learns after a turn."""

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.runtime import Call

_NAME = "autoLearn"


def pinned_value(call: Call) -> bool | None:
    """Return what dsh's config says, if anything. It outranks the page."""
    return call.options.auto_learn if call.options.agent_writes else False


def is_on(call: Call, interactive: bool) -> bool:
    if (pinned := pinned_value(call)) is not None:
        return pinned
    return interactive and call.settings.saved().get(_NAME) in (None, True)


def set_enabled(call: Call, enabled: bool) -> None:
    """Switching on only restores the default, so that the page does not switch learning on for scripts."""
    if pinned_value(call) is not None:
        raise CodedError(ErrorCode.SETTINGS_PINNED, "autoLearn or memoryWriteAllow in dsh's config fixes this.")
    call.settings.save(_NAME, None if enabled else False)
