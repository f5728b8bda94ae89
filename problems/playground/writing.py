"""Writes the site into a folder that may hold other people's files."""

import hashlib
import os
import re
import secrets
from collections.abc import Iterable
from pathlib import Path

from problems.playground.building import INNER

RECORD = f"{INNER}/written.txt"  # the hash of each file that was ever written here, one a line


def write_site(files: dict[str, bytes], folder: Path) -> None:
    """Replaces only what an earlier call wrote and nobody has changed since, or writes nothing."""
    for name in (RECORD, *files):
        _check_path(folder, name)
    present = {name: (folder / name).read_bytes() for name in files if (folder / name).exists()}
    ours = set(map(_hash, files.values()))
    inner = (_hash(data) for name, data in present.items() if name.startswith(INNER))
    ours |= _recorded(folder / RECORD, [*ours, *inner])
    for name, data in present.items():
        if _hash(data) not in ours:
            raise _not_ours(folder / name)
    for name, data in {RECORD: "\n".join(sorted(ours)).encode(), **files}.items():
        _replace(folder / name, data)


def _check_path(folder: Path, name: str) -> None:
    """The playground makes only plain files in plain folders. A link may lead anywhere."""
    file = folder / name
    for path in (file, *(folder / each for each in Path(name).parents[:-1])):
        is_plain = path.is_file() if path == file else path.is_dir()
        if path.is_symlink() or (path.exists() and not is_plain):
            raise _not_ours(path)


def _recorded(record: Path, site_hashes: Iterable[str]) -> set[str]:
    """A record of the playground's holds only hashes, and some are of the site's own files."""
    if not record.exists():
        return set()
    hashes = set(record.read_text("ascii", errors="replace").split("\n"))
    if hashes.isdisjoint(site_hashes) or not all(re.fullmatch("[0-9a-f]{64}", h) for h in hashes):
        raise _not_ours(record)
    return hashes


def _replace(file: Path, data: bytes) -> None:
    """By renaming, so that a hard link keeps its content, and a full disk leaves no half file."""
    file.parent.mkdir(parents=True, exist_ok=True)
    fresh = file.with_name(f".{secrets.token_hex(16)}")
    try:
        fresh.write_bytes(data)
        os.replace(fresh, file)
    finally:
        fresh.unlink(missing_ok=True)


def _not_ours(path: Path) -> ValueError:
    return ValueError(
        f"{path} would be lost, since it is not as the playground wrote it: "
        "move it away, or choose another folder"
    )


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
