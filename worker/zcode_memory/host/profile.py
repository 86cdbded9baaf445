"""Installing into one dsh profile: the same two manifest edits as `dsh plugin add`, without Node or pnpm."""

import os
from pathlib import Path
from typing import Any

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError, describe
from zcode_memory.format.names import is_segment
from zcode_memory.host import bundle
from zcode_memory.host.dsh import find_dsh, require_dsh
from zcode_memory.store.settings import Settings, read_json, write_json

DESKTOP = "desktop"


class Profile:
    def __init__(self, home: Path, name: str) -> None:
        if not is_segment(name):
            raise CodedError(ErrorCode.PROFILE_INVALID, f"{name!r} is not a profile name.")
        self.name = name
        self.folder = home / "profiles" / name
        self.installed = self.folder / "node_modules" / bundle.NAME
        self._settings = Settings(home)
        self._manifest_file = self.folder / "package.json"
        # pnpm deletes a package that no dependency names, and copies it anew from here.
        self._source = self._settings.state_dir / "bundles" / name

    def is_listed(self) -> bool:
        manifest = self._manifest()
        return bundle.NAME in _bundles(manifest) and manifest.get("dependencies", {}).get(bundle.NAME) == self._spec

    def install(self, dsh_program: str | None) -> None:
        home = self._settings.home
        # The desktop app carries its own dsh, which checks the bundle's version range when it starts.
        dsh = find_dsh(home, dsh_program) if self.name == DESKTOP else require_dsh(home, dsh_program)
        if dsh:
            dsh.supported_version()
        if not self._manifest_file.exists():
            if dsh is None or self.name == DESKTOP:
                message = f"There is no profile in {self.folder}. Open the desktop app once, quit it, and try again."
                raise CodedError(ErrorCode.PROFILE_INVALID, message)
            dsh.run("--profile", self.name, "--dump-default-config")
        manifest = self._manifest()
        self._settings.make_state_dir("bundles")
        bundle.write_bundle(self._source)
        bundle.write_bundle(self.installed)
        manifest.setdefault("dependencies", {})[bundle.NAME] = self._spec
        if bundle.NAME not in _bundles(manifest):
            _bundles(manifest).append(bundle.NAME)
        self._save(manifest)

    def uninstall(self) -> bool:
        manifest = self._manifest()
        listed = manifest.get("dependencies", {}).pop(bundle.NAME, None) or bundle.NAME in _bundles(manifest)
        if listed:
            _bundles(manifest)[:] = [name for name in _bundles(manifest) if name != bundle.NAME]
            self._save(manifest)
        present = os.path.lexists(self.installed)
        bundle.remove(self.installed)
        bundle.remove(self._source)
        return bool(listed or present)

    @property
    def _spec(self) -> str:
        return f"file:{self._source.as_posix()}"

    def _manifest(self) -> dict[str, Any]:
        try:
            manifest = read_json(self._manifest_file)
            if not isinstance(_bundles(manifest), list) or not isinstance(manifest.get("dependencies", {}), dict):
                raise ValueError("dsh.profile.bundles or dependencies has the wrong shape")
        except (ValueError, OSError, AttributeError) as error:
            raise CodedError(
                ErrorCode.PROFILE_INVALID, f"Cannot read {self._manifest_file}: {describe(error)}."
            ) from None
        return manifest

    def _save(self, manifest: dict[str, Any]) -> None:
        write_json(self._manifest_file, manifest, self._manifest_file.stat().st_mode)


def _bundles(manifest: dict[str, Any]) -> list[str]:
    bundles: list[str] = manifest.setdefault("dsh", {}).setdefault("profile", {}).setdefault("bundles", [])
    return bundles
