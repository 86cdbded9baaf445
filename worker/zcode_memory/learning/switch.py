"""Whether memory learns after a turn."""

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.runtime import Call

_NAME = "autoLearn"


class LearningSwitch:
    def __init__(self, call: Call) -> None:
        self.settings = call.settings
        self.pinned = call.options.auto_learn if call.options.agent_writes else False
        """What dsh's config says, which outranks the page."""

    def is_on(self, interactive: bool) -> bool:
        if self.pinned is not None:
            return self.pinned
        return interactive and self.settings.saved().get(_NAME) in (None, True)

    def set(self, enabled: bool) -> None:
        """On is the default again, so that the page does not switch learning on for scripts."""
        if self.pinned is not None:
            raise CodedError(ErrorCode.SETTINGS_PINNED, "autoLearn or memoryWriteAllow in dsh's config fixes this.")
        self.settings.save(_NAME, None if enabled else False)
