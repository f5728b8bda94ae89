"""Translates the engine to C with mypyc, unless the C of the same source is still there."""

import hashlib
import json
import os
import shutil
import sys
import sysconfig
from importlib import metadata
from pathlib import Path
from typing import TypedDict

FOLDER = Path("build/mypyc")
RECORD = FOLDER / "translation.json"
LIBRARY = "csp._engine__mypyc"
# Interpreted modules count too: their types and constants shape the C of those that import them.
SOURCES = ["*.py*", "building/*.py", "csp/**/*.py*", "problems/**/*.py*"]


class Translation(TypedDict):
    key: str
    flags: list[str]
    include_dirs: list[str]
    extensions: dict[str, list[str]]  # the C files of each
    unit_flags: dict[str, list[str]]  # by C file; they follow `flags`


def translation(kinds: dict[Path, str]) -> Translation:
    """The C of the modules in `kinds`, which says whether each is hot or cold."""
    key = key_of_inputs()
    if RECORD.exists():
        kept: Translation = json.loads(RECORD.read_text("utf-8"))
        if kept["key"] == key and all(map(os.path.exists, kept["unit_flags"])):
            return kept
        RECORD.unlink()
    made = translate(kinds, key)
    if key_of_inputs() == key:  # or a file was edited meanwhile, and mypyc may have read either
        draft = RECORD.with_suffix(".draft")
        draft.write_text(json.dumps(made, indent=1), "utf-8")
        draft.replace(RECORD)
    return made


def key_of_inputs() -> str:
    """A digest of all that decides the C: the source, Python, and what mypy can import."""
    sources = {
        path.as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for pattern in SOURCES
        for path in Path().glob(pattern)
        if path.suffix in (".py", ".pyi") and path.is_file()
    }
    installed = {f"{found.name} {found.version}" for found in metadata.distributions()}
    others = sorted(name for name in installed if not name.startswith("unchoose "))
    variables = {name: value for name, value in os.environ.items() if name.startswith("MYPY")}
    inputs = [sources, others, variables, sys.version, sysconfig.get_config_var("EXT_SUFFIX")]
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()


def translate(kinds: dict[Path, str], key: str) -> Translation:
    from mypyc.build import include_dir, mypycify

    from building.units import FLAGS, sort_into_units

    if FOLDER.exists():
        shutil.rmtree(FOLDER)
    options = ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports"]
    library, *shims = mypycify(
        [*options, *(path.as_posix() for path in kinds)],
        group_name=LIBRARY.removesuffix("__mypyc"),
        multi_file=True,
        target_dir=str(FOLDER),
        debug_level="0",
    )
    unit_flags = {}
    for name, code in sort_into_units(FOLDER, list(map(Path, library.sources)), kinds).items():
        unit = FOLDER / f"{name}.c"
        unit.write_text(code, "utf-8")
        unit_flags[str(unit)] = FLAGS[name.partition("_")[0]]
    extensions = {LIBRARY: list(unit_flags)}
    # Free-threaded Python starts modules in another way, which is left to mypyc.
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        extensions |= {shim.name: shim.sources for shim in shims}

    # pip deletes the environment that holds mypyc's headers after each install.
    headers = str(shutil.copytree(include_dir(), FOLDER / "lib-rt"))
    include_dirs = [folder.replace(include_dir(), headers) for folder in library.include_dirs]
    return Translation(
        key=key,
        flags=[flag for flag in library.extra_compile_args if flag != "-Werror"],
        include_dirs=[*include_dirs[:2], *sorted(include_dirs[2:]), str(FOLDER / "csp")],
        extensions=extensions,
        unit_flags=unit_flags,
    )
