"""Compiles the engine with mypyc and the counting kernel with the C compiler, if there is one."""

import compileall
import os
import re
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

# The clock must be interpreted to see Ctrl-C; Domain, so that its subclasses pickle.
INTERPRETED = {"__init__.py", "clock.py", "domain.py", "errors.py"}
SOURCES = [
    "csp/engine/*.py",
    "csp/propagators/**/*.py",
    "csp/search/**/*.py",
    "csp/model/linear.py",
    "csp/flatzinc/compiled/*.py",
    "problems/nqueens/propagators.py",
    "problems/nqueens/row_by_row.py",
    "problems/nqueens/boards/drawing.py",
    "problems/nqueens/finding/repair.py",
]
COMPILED = [
    path.as_posix()
    for pattern in SOURCES
    for path in sorted(Path().glob(pattern))
    if path.name not in INTERPRETED
]
TUNING = [
    # mypyc's error paths make small functions look too large to inline. Clang ignores these two.
    "--param=max-inline-insns-auto=800",
    "--param=inline-unit-growth=100",
    # Loading two fields at once stalls the CPU when one of them has just been written.
    "-fno-tree-slp-vectorize",
]
# The C compiler takes mypyc's test for a negative index, and its freeing of objects, to be usual.
IN_BOUNDS = re.compile(r"((cpy_r_\w+) = \(uint64_t\)\w+ < \(uint64_t\)\w+;\s+if \()\2\)")
RARE = """
CPy_COLD void _Py_Dealloc(PyObject *);
CPy_COLD void CPy_AddTraceback(const char *, const char *, int, PyObject *);
"""
BUILDING_COMMANDS = {"bdist_wheel", "build", "build_ext", "editable_wheel", "install"}


class AllOrNothing(build_ext):
    """Leaves a plain Python install if the engine fails: a part of it could not be imported."""

    def run(self) -> None:
        # An earlier build in place goes too, or it would hide the newer source.
        folders = [self.build_lib, "."] if self.inplace else [self.build_lib]
        try:
            super().run()
        except (BaseError, CCompilerError, OSError) as error:
            print(f"unchoose is not compiled, and will be slow: {error}", file=sys.stderr)
            for extension in self.extensions:
                for folder in folders:
                    Path(folder, self.get_ext_filename(extension.name)).unlink(missing_ok=True)
            self.extensions = []
        if self.editable_mode:  # pip does this for other installs; it halves the time to import
            for package in ("csp", "problems"):
                compileall.compile_dir(package, quiet=1)


def engine() -> list[Extension]:
    if BUILDING_COMMANDS.isdisjoint(sys.argv):
        return []  # pip also runs this file twice for its metadata, and mypyc is slow
    from mypyc.build import mypycify

    flags = ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports"]
    extensions = mypycify([*flags, *COMPILED], group_name="csp._native", debug_level="0")
    for extension in extensions:
        kept = [flag for flag in extension.extra_compile_args if flag != "-Werror"]
        extension.extra_compile_args = kept if os.name == "nt" else kept + TUNING
    if os.name != "nt":
        add_branch_hints(Path(extensions[0].sources[0]))
    return extensions


def add_branch_hints(generated: Path) -> None:
    """They change where code is laid out, not what it does."""
    head, *rest = generated.read_text().rpartition("\n#include")
    include, _, code = rest[1].partition("\n")
    generated.write_text(head + rest[0] + include + RARE + IN_BOUNDS.sub(r"\1likely(\2))", code))


def kernel() -> Extension:
    return Extension(
        "problems.nqueens._kernel",
        ["problems/nqueens/kernel.c"],
        depends=[path.as_posix() for path in Path("problems/nqueens").glob("*.h")],
        extra_compile_args=[] if os.name == "nt" else ["-O3"],
        optional=True,  # it stands alone, so a compiler that rejects it still builds the engine
    )


setup(ext_modules=[*engine(), kernel()], cmdclass={"build_ext": AllOrNothing})
