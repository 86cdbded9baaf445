"""The plugin's config in dsh's patch files, so that commands use the same memory as conversations.

Only dsh can evaluate a `!!js` value, so the worker that dsh starts notes what such a config came to.
"""

import contextlib
import os
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError, describe
from zcode_memory.store import files
from zcode_memory.store.settings import Settings
from zcode_memory.store.state import Kind

T = TypeVar("T", str, bool, int)

_TYPES = {str: "string", bool: "boolean", int: "number"}
_ROW = "zcode-memory"
_PATCH = "cordis.patch.yml"
_USUAL_PROFILES = ("web", "desktop")


class _Expression(NamedTuple):
    source: str


def followed_profile(home: Path) -> str:
    """Return the profile whose shell this is, or else the first that has the plugin."""
    if running := os.environ.get("DSH_PROFILE"):
        return running
    installed = sorted(path.parents[1].name for path in home.glob(f"profiles/*/node_modules/dsh-{_ROW}"))
    usual = [name for name in _USUAL_PROFILES if name in installed]
    return (*usual, *installed, "web")[0]


class Config:
    def __init__(self, home: Path, profile: str) -> None:
        self._profile = profile
        self._state = Settings(home).state
        # In dsh's order. A later config replaces an earlier one whole.
        self._patches = (home / "profiles" / profile / _PATCH, home / _PATCH)

    def get(self, name: str, default: T) -> T:
        value = self._written(name)
        if isinstance(value, _Expression):
            value = self._evaluated(name, value)
        if value is None:
            return default
        if not isinstance(value, type(default)) or isinstance(value, bool) != isinstance(default, bool):
            raise self._invalid(f"{name} must be a {_TYPES[type(default)]}")
        return value

    def note_evaluated(self, values: dict[str, object]) -> None:
        """Record the values of `!!js` settings. A failure is ignored, and the command that needs one says so."""
        with contextlib.suppress(CodedError, OSError, TypeError):
            if not any(b"!!js" in (files.read_bytes(patch) or b"") for patch in self._patches):
                return
            noted = {
                name: {"js": written.source, "value": value}
                for name, value in values.items()
                if isinstance(written := self._written(name), _Expression)
            }
            if noted:
                self._state.put(Kind.CONFIG, self._profile, noted)

    def _written(self, name: str) -> object:
        config = self._in_force[0]
        if isinstance(config, _Expression):
            return config
        return config.get(name) if isinstance(config, dict) else None

    def _evaluated(self, name: str, expression: _Expression) -> object:
        match (self._state.get(Kind.CONFIG, self._profile) or {}).get(name):
            case {"js": expression.source, "value": value}:
                return value
        raise self._invalid(
            f"{name} is a !!js value, which only dsh can work out. Start dsh's {self._profile} profile once"
        )

    @cached_property
    def _in_force(self) -> tuple[object, Path | None]:
        """Return the config, and the file that gave it."""
        found: tuple[object, Path | None] = None, None
        for patch in self._patches:
            for row in _rows(patch):
                match row:
                    case {"id": row_id, "config": config} if row_id == _ROW:
                        found = config, patch
        return found

    def _invalid(self, reason: str) -> CodedError:
        return CodedError(ErrorCode.SETTINGS_INVALID, f"In {self._in_force[1]}, {reason}.")


def _rows(patch: Path) -> list[object]:
    data = files.read_bytes(patch) or b""
    if _ROW.encode() not in data:
        return []
    import yaml  # Deferred: it takes as long to import as many commands take to run.

    class Loader(yaml.SafeLoader):
        pass

    Loader.add_constructor("tag:yaml.org,2002:js", lambda _, node: _Expression(str(node.value)))
    try:
        rows = yaml.load(data, Loader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        reason = " ".join(describe(error).split())
        raise CodedError(ErrorCode.SETTINGS_INVALID, f"Cannot read {patch}: {reason}") from None
    return rows if isinstance(rows, list) else []
