"""Whether memory learns after a turn."""

from dataclasses import dataclass

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.store.settings import Settings

_NAME = "autoLearn"


@dataclass(frozen=True, slots=True)
class LearningSwitch:
    settings: Settings
    pinned: bool | None
    """By dsh's config, which outranks the page."""

    def is_on(self, interactive: bool) -> bool:
        if self.pinned is not None:
            return self.pinned
        return interactive and self.settings.saved().get(_NAME) in (None, True)

    def set(self, enabled: bool) -> None:
        """On is the default again, so that the page does not switch learning on for scripts."""
        if self.pinned is not None:
            raise CodedError(ErrorCode.SETTINGS_PINNED, "autoLearn or memoryWriteAllow in dsh's config fixes this.")
        self.settings.save(_NAME, None if enabled else False)
