"""Compiles the engine with mypyc and the counting kernel with the C compiler, if there is one."""

import os
import sys
from pathlib import Path

from mypyc.build import mypycify
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

# The clock must be interpreted to see Ctrl-C; Domain, so that its subclasses pickle.
INTERPRETED = {"__init__.py", "clock.py", "domain.py", "errors.py"}
COMPILED = [
    path.as_posix()
    for package in ("csp/engine", "csp/propagators", "csp/search", "problems/nqueens/compiled")
    for path in sorted(Path(package).glob("*.py"))
    if path.name not in INTERPRETED
]
# mypyc's error paths make small functions look too large to inline. Clang ignores these.
INLINING = ["--param=max-inline-insns-auto=120", "--param=inline-unit-growth=100"]


class AllOrNothing(build_ext):
    """Leaves a plain Python install if any extension fails: half of them could not be imported."""

    def run(self) -> None:
        try:
            super().run()
        except (BaseError, CCompilerError, OSError) as error:
            print(f"unchoose is not compiled, and will be slow: {error}", file=sys.stderr)
            for extension in self.extensions:
                built = self.get_ext_filename(extension.name)
                Path(self.build_lib, built).unlink(missing_ok=True)
            self.extensions = []


def extensions() -> list[Extension]:
    flags = ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports"]
    engine = mypycify([*flags, *COMPILED], group_name="csp._native", debug_level="0")
    for extension in engine:
        kept = [flag for flag in extension.extra_compile_args if flag != "-Werror"]
        extension.extra_compile_args = kept if os.name == "nt" else kept + INLINING
    kernel = Extension(
        "problems.nqueens._kernel",
        ["problems/nqueens/kernel.c"],
        depends=[path.as_posix() for path in Path("problems/nqueens").glob("*.h")],
        extra_compile_args=[] if os.name == "nt" else ["-O3"],
    )
    return [*engine, kernel]


setup(ext_modules=extensions(), cmdclass={"build_ext": AllOrNothing})
