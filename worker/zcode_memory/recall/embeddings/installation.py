"""Putting the model in place, and taking it away. One lock covers everything in the models' folder."""

import contextlib
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.recall.embeddings import model
from zcode_memory.store import files
from zcode_memory.store.settings import Settings


class Installation:
    def __init__(self, settings: Settings) -> None:
        self.folder = model.model_folder(settings)
        self._settings = settings
        self._downloads = self.folder.with_name("download")
        self._staging = self.folder.with_name("staging")
        self._discarded = self.folder.with_name("discarded")
        self._lock_file = self.folder.with_name("install.lock")

    def install(
        self,
        source: Path | None = None,
        on_progress: Callable[[int], None] = lambda _: None,
        on_wait: Callable[[], None] = lambda: None,
    ) -> None:
        """Install the model unless an intact one is there. The worker must not call this: converting takes 1 GB."""
        with self._locked(on_wait):
            if model.problem_with(self.folder):
                self._replace(source or self._download(on_progress))
            _delete(self._downloads)

    def remove(self, on_wait: Callable[[], None]) -> None:
        with self._locked(on_wait):
            self._discard()
            for folder in (self._downloads, self._staging, self._settings.state_dir / "cache" / "meaning"):
                _delete(folder)

    def is_busy(self) -> bool:
        if not self._lock_file.exists():
            return False
        try:
            with FileLock(self._lock_file, blocking=False):
                return False
        except Timeout:
            return True

    def downloaded_bytes(self) -> int:
        return _bytes_in(self._downloads)

    def installed_bytes(self) -> int:
        return _bytes_in(self.folder)

    def _download(self, on_progress: Callable[[int], None]) -> Path:
        from zcode_memory.recall.embeddings.download import download

        self._downloads.mkdir(exist_ok=True)
        on_progress(self.downloaded_bytes())
        download(self._downloads, lambda: on_progress(self.downloaded_bytes()))
        on_progress(model.DOWNLOAD_BYTES)
        return self._downloads

    def _replace(self, source: Path) -> None:
        _delete(self._staging)
        self._staging.mkdir()
        try:
            if (source / model.CHECKSUMS).exists():
                _copy_installed(source, self._staging)
            else:
                _convert_published(source, self._staging)
            for name in model.CONVERTED:
                with (self._staging / name).open("r+b") as file:
                    files.flush(file.fileno())
            self._discard()
            files.put_in_place(self._staging, self.folder)
            files.sync_folders([self.folder.parent])
        finally:
            _delete(self._staging)

    def _discard(self) -> None:
        """Delete the installed model, renaming it first so that nobody finds half of it."""
        _delete(self._discarded)
        with contextlib.suppress(FileNotFoundError):
            files.put_in_place(self.folder, self._discarded)
        _delete(self._discarded)

    @contextlib.contextmanager
    def _locked(self, on_wait: Callable[[], None]) -> Iterator[None]:
        self._settings.make_state_dir(self.folder.parent.name)
        lock = FileLock(self._lock_file)
        while not lock.is_locked:
            try:
                lock.acquire(timeout=0.02, poll_interval=0.005)
            except Timeout:
                on_wait()
        try:
            yield
        finally:
            lock.release()


def _copy_installed(source: Path, target: Path) -> None:
    if problem := model.problem_with(source):
        raise CodedError(ErrorCode.MODEL_CHECKSUM, f"The model in {source} is damaged: {problem}. Copy it again.")
    for name in (*model.CONVERTED, model.CHECKSUMS):
        shutil.copyfile(source / name, target / name)


def _convert_published(source: Path, target: Path) -> None:
    published = f"{model.REPOSITORY} at revision {model.REVISION}"
    for name, (_, checksum) in model.DOWNLOADS.items():
        if not (source / name).is_file():
            wanted = f"{' and '.join(model.DOWNLOADS)} of {published}"
            message = f"{source} has no {name}. Give a folder with {wanted}, or an installed model's folder."
            raise CodedError(ErrorCode.MODEL_SOURCE_INVALID, message)
        if model.checksum_of(source / name) != checksum:
            message = f"{source / name} is not the published file. Fetch it again from {published}."
            raise CodedError(ErrorCode.MODEL_CHECKSUM, message)

    from zcode_memory.recall.embeddings.convert import convert

    convert(source, target)
    model.record_checksums(target)


def _delete(path: Path) -> None:
    if path.is_dir() and not files.is_link(path):
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _bytes_in(folder: Path) -> int:
    try:
        return sum(path.stat().st_size for path in folder.iterdir())
    except OSError:  # It is not there, or another process is deleting it.
        return 0
