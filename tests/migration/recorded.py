"""A folder with a home in it as one JSON file, in which paths and their hashes are placeholders."""

import contextlib
import json
import sqlite3
from pathlib import Path

from zcode_memory.format.keys import project_key
from zcode_memory.store.settings import path_id

FOLDER = Path(__file__).with_name("homes")
ROOTS = ("dsh/memories", "store")
NOTES = (*ROOTS, "linked")
_NAMED_BY_HASH = (*NOTES, "shop", "site")


def _placeholders(base):
    keys = {f"@key {name}@": project_key(str(base / name)) for name in _NAMED_BY_HASH}
    ids = {f"@id {name}@": path_id(str(base / name)) for name in ROOTS}
    return keys | ids | {"@base@": str(base)}


def save(name, base, recording):
    text = json.dumps(recording, indent=1, sort_keys=True)
    for placeholder, value in _placeholders(base).items():
        text = text.replace(value, placeholder)
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / f"{name}.json").write_text(text + "\n")


def load(name, base):
    text = (FOLDER / f"{name}.json").read_text()
    for placeholder, value in _placeholders(base).items():
        text = text.replace(placeholder, value)
    return json.loads(text)


def pack(base):
    """Return each file's text, each database's statements, and None for an empty folder."""
    packed = {}
    for path in base.rglob("*"):
        name = path.relative_to(base).as_posix()
        if "cache" in name.split("/") or path.suffix == ".lock":
            continue
        if path.suffix in (".sqlite", ".db"):
            with contextlib.closing(sqlite3.connect(path)) as db:
                version = db.execute("PRAGMA user_version").fetchone()[0]
                packed[name] = [*db.iterdump(), f"PRAGMA user_version = {version};"]
        elif path.is_file():
            packed[name] = path.read_bytes().decode()
        elif not any(path.iterdir()):
            packed[name] = None
    return packed


def unpack(base, packed):
    for name, content in packed.items():
        path = base / name
        (path if content is None else path.parent).mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_bytes(content.encode())
        elif content:
            with contextlib.closing(sqlite3.connect(path)) as db:
                db.executescript("\n".join(["PRAGMA synchronous = OFF;", *content]))


def notes(base):
    paths = (path for folder in NOTES for path in (base / folder).rglob("*.md"))
    return {path.relative_to(base).as_posix(): path.read_bytes().decode() for path in paths}


def difference(before, after):
    return {name: after.get(name) for name in {*before, *after} if before.get(name) != after.get(name)}
