"""Versions as folders: finding them, checking them, and writing them whole or not at all."""

import hashlib
import json
import os
import re
import shutil
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rubric_miner.library.manifest import FORMAT, Manifest
from rubric_miner.records.digests import digest
from rubric_miner.records.errors import InputError
from rubric_miner.records.files import shipped

ROOT = Path("libraries")

MANIFEST = "manifest.json"
LESSONS, DROPPED, PROBES, SOURCES = "rubrics.jsonl", "dropped.jsonl", "probes.jsonl", "sources.jsonl"
LESSON_VECTORS, MEANINGS = "lesson-vectors.npy", "dedup-vectors.npy"
TASK_VECTORS, PATCH_VECTORS = "probe-task-vectors.npy", "probe-patch-vectors.npy"

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")
_VERSION = re.compile(rf"({_NAME.pattern})-v([1-9][0-9]*)")


def check_name(name: str) -> None:
    """Raises InputError unless versions can be published under `name`."""
    if not _NAME.fullmatch(name):
        raise InputError(
            f"{name!r} cannot name a library. Use up to 100 letters, digits, dots, hyphens and "
            "underscores, starting with a letter or digit."
        )
    if version := _VERSION.fullmatch(name):
        raise InputError(f"{name!r} names a version, and those are numbered for you. Use {version[1]!r}.")


def split(version: str) -> tuple[str, int]:
    name, _, number = version.rpartition("-v")
    return name, int(number)


def is_version(folder: Path) -> bool:
    return bool(_VERSION.fullmatch(folder.name)) and folder.is_dir()


def version_folders(root: Path, *, with_shipped: bool = True) -> dict[str, Path]:
    """Every version in `root` or shipped, by name and then number. One in `root` hides a shipped one."""
    places = [shipped("libraries"), Path(root)] if with_shipped else [Path(root)]
    found = {folder.name: folder for place in places for folder in place.glob("*-v*") if is_version(folder)}
    return {version: found[version] for version in sorted(found, key=split)}


def newest(name: str, root: Path) -> Path | None:
    folders = [folder for version, folder in version_folders(root).items() if split(version)[0] == name]
    return folders[-1] if folders else None


def find(ref: str | Path, root: Path) -> Path:
    """The folder that a path, a version or a name stands for."""
    if (Path(ref) / MANIFEST).is_file():
        return Path(ref)
    known = version_folders(root)
    if folder := known.get(str(ref)) or newest(str(ref), root):
        return folder
    if Path(ref).is_file():
        raise InputError(
            f"{ref} is a file, not a library. Make one of it with `rubric-miner library import`."
        )
    if Path(ref).is_dir():
        return Path(ref)
    others = f"There are: {', '.join(known)}." if known else "Make one with `rubric-miner mine`."
    raise InputError(f"No library {str(ref)!r}, in {root} or shipped. {others}")


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} is not a library, or is damaged: it has no {MANIFEST}.")
    try:
        fields = json.loads((folder / MANIFEST).read_bytes())
        if fields["format"] > FORMAT:
            raise InputError(
                f"{folder} has format {fields['format']}, which is newer than this release reads "
                f"(format {FORMAT}). Upgrade rubric-miner."
            )
        if fields["checksum"] != _checksum(fields):
            raise _damaged(folder, f"{MANIFEST} does not match its checksum")
        return Manifest.model_validate(fields)
    except (ValueError, KeyError, TypeError) as error:
        raise _damaged(folder, f"{MANIFEST} cannot be read ({type(error).__name__}: {error})") from error


def read_files(folder: Path, manifest: Manifest) -> dict[str, bytes]:
    files = {}
    for name, expected in manifest.files.items():
        if Path(name).name != name or not (folder / name).is_file():
            raise _damaged(folder, f"{name} is missing")
        files[name] = (folder / name).read_bytes()
        if sha256(files[name]) != expected:
            crlf = b"\r\n" in files[name] and name.endswith(".jsonl")
            hint = " (its line endings were changed; mark the folder -text in .gitattributes)" if crlf else ""
            raise _damaged(folder, f"{name} does not match its checksum{hint}")
    return files


def write_version(name: str, manifest: Manifest, files: Mapping[str, bytes], root: Path) -> Path:
    """Writes a hidden folder, then renames it to the next free number. A rename has only one winner."""
    draft = root / f".draft-{uuid.uuid4().hex}"
    draft.mkdir(parents=True)
    try:
        for file, content in files.items():
            _write(draft / file, content)
        taken = map(split, [*version_folders(root), *manifest.ancestors])
        number = max((number for other, number in taken if other == name), default=0)
        while True:
            number += 1
            folder = root / f"{name}-v{number}"
            fields = manifest.but(version=folder.name).model_dump(mode="json")
            fields["checksum"] = _checksum(fields)
            _write(draft / MANIFEST, f"{json.dumps(fields, indent=1)}\n".encode())
            try:
                return draft.rename(folder)
            except OSError:
                if not folder.exists():
                    raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _write(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _checksum(fields: dict[str, Any]) -> str:
    return digest({key: value for key, value in fields.items() if key != "checksum"})


def _damaged(folder: Path, cause: str) -> InputError:
    return InputError(
        f"The library in {folder} is damaged: {cause}. Restore it from version control or a copy. "
        "To change lessons, use `rubric-miner library export` and `import`."
    )
