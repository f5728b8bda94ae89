"""Compiles C files, and keeps each object under a digest of all that decides it.

That is the file with all that it includes, as the preprocessor gives it, the compiler and the
flags. Neither paths nor times count, so an object serves any virtual environment.
"""

import hashlib
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

FOLDER = Path("build/objects")
SECONDS_KEPT_UNUSED = 7 * 24 * 60 * 60


def object_of(source: str, command: list[str], include_dirs: list[str]) -> Path:
    """Compile `source` with `command`, which is gcc or clang with its flags, if that is new."""
    full_command = [*command, *(f"-I{folder}" for folder in include_dirs)]
    key = key_of(source, command, full_command)
    kept = FOLDER / f"{key}.o"
    if kept.exists():
        kept.touch()
        return kept
    print(f"compiling {source}\n", end="", flush=True)  # one write, or threads would mix lines
    FOLDER.mkdir(parents=True, exist_ok=True)
    # An object gets its name only when it is whole, since a build can be stopped at any time.
    with tempfile.TemporaryDirectory(dir=FOLDER) as drafts:
        draft = Path(drafts, kept.name)
        subprocess.run([*full_command, "-c", source, "-o", draft], check=True)
        if key_of(source, command, full_command) != key:
            return object_of(source, command, include_dirs)  # it was edited meanwhile
        draft.replace(kept)
    return kept


def key_of(source: str, command: list[str], full_command: list[str]) -> str:
    parts = [
        repr(command).encode(),
        output_of([*command, "--version"]),
        Path(shutil.which(command[0]) or command[0]).read_bytes(),  # it may be a script with flags
        # -dD keeps the macros, which name the target and the CPU that -march=native finds.
        output_of([*full_command, "-E", "-P", "-dD", source]),
    ]
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


def output_of(command: list[str]) -> bytes:
    in_english = os.environ | {"LC_ALL": "C"}
    return subprocess.run(command, stdout=subprocess.PIPE, env=in_english, check=True).stdout


def remove_unused() -> None:
    for kept in FOLDER.glob("*.o"):
        if kept.stat().st_mtime < time.time() - SECONDS_KEPT_UNUSED:
            kept.unlink(missing_ok=True)
