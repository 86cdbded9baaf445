"""Neither Linux nor Wine has junctions. After this, Python shows each symbolic link as Windows shows a junction."""

import os
import stat
from types import SimpleNamespace

real_lstat, real_scandir, real_realpath = os.lstat, os.scandir, os.path.realpath


def lstat(path, **options):
    info = real_lstat(path, **options)
    if stat.S_ISLNK(info.st_mode):
        return SimpleNamespace(st_mode=stat.S_IFDIR, st_reparse_tag=0xA0000003, st_dev=info.st_dev, st_ino=info.st_ino)
    return info


def realpath(path, **options):
    """Windows follows junctions here."""
    os.lstat = real_lstat
    try:
        return real_realpath(path, **options)
    finally:
        os.lstat = lstat


class Entry:
    def __init__(self, entry):
        self.name, self.path, self.stat, self.is_file = entry.name, entry.path, entry.stat, entry.is_file
        self.is_dir = lambda follow_symlinks=True: entry.is_dir()
        self.is_symlink = lambda: False


class Entries(list):
    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def close(self):
        pass


os.lstat, os.path.realpath = lstat, realpath
os.scandir = lambda path: Entries(map(Entry, real_scandir(path)))
