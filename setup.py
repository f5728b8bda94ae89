"""Compiles the engine with mypyc and the counting kernel with the C compiler, if there is one."""

import compileall
import copy
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from subprocess import CalledProcessError

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError, CompileError

sys.path.insert(0, str(Path(__file__).parent))  # pip leaves this folder out
from building import objects
from building.translation import translation

# What mypyc compiles. Hot code runs at every node of a search, and is inlined across modules.
HOT = [
    "csp/engine/*.py",
    "csp/propagators/**/*.py",
    "csp/local/**/*.py",
    "csp/search/*.py",
    "csp/search/branching/*.py",
    "csp/search/learning/*.py",
    "csp/search/portfolio/assumptions.py",
    "problems/nqueens/propagators.py",
    "problems/nqueens/row_by_row.py",
    "problems/nqueens/boards/drawing.py",
    "problems/nqueens/finding/repair.py",
    "problems/nqueens/sampling/guided_draws.py",
]
# Cold code runs once per model, and builds twice as fast without that.
COLD = [
    "csp/flat/*.py",
    "csp/presolve/*.py",
    "csp/lowering/*.py",
    "csp/relaxation/*.py",
    "csp/symmetry/*.py",
    "csp/local/choices.py",
    "csp/local/definitions.py",
    "csp/local/grid.py",
    "csp/local/network.py",
    "csp/local/schedules/lags.py",
    "csp/local/schedules/shop.py",
    "csp/local/schedules/wiring.py",
    "csp/local/look_ups.py",
    "csp/local/sequences/arc_rules.py",
    "csp/local/sequences/look_up_rules.py",
    "csp/local/sequences/probing.py",
    "csp/local/sequences/recognition.py",
    "csp/local/sequences/tour_finder.py",
    "csp/search/branching/lp_guide.py",
    "csp/search/branching/pseudo_costs.py",
    "csp/search/portfolio/freeing.py",
    "csp/search/portfolio/phases.py",
    "csp/search/portfolio/precedences.py",
    "csp/flatzinc/syntax/*.py",
    "csp/flatzinc/formatting.py",
]
# The clock must be interpreted to see Ctrl-C; the others, so that their classes pickle.
INTERPRETED = {"__init__.py", "clock.py", "config.py", "domain.py", "errors.py", "ranges.py"}
INTERPRETED |= {"finders.py", "member.py"}  # they only call the parts of local search
INTERPRETED |= {"reading.py"}  # NumPy does its work
INTERPRETED |= {"breaking.py"}  # it posts only a few constraints
INTERPRETED |= {"highs.py"}  # it only calls a library, and tests replace it

# Where the CPU can fuse a multiplication with an addition, as on Arm, floats would otherwise round
# differently from Python's.
UNFUSED = "-ffp-contract=off"
# MSVC knows none of those flags. Without this one, it limits the functions in a file.
MSVC_FLAGS = ["/bigobj"]
PACKAGES = ("csp", "problems")
BUILDING_COMMANDS = {"bdist_wheel", "build", "build_ext", "editable_wheel", "install"}
SKIPPED = os.environ.get("UNCHOOSE_NO_COMPILE", "0") not in ("", "0")


class SplitExtension(Extension):
    """An extension some of whose C files have flags of their own."""

    def __init__(self, name: str, sources: list[str], flags: dict[str, list[str]]) -> None:
        super().__init__(name, sources)
        self.flags_by_source = flags


class AllOrNothing(build_ext):
    """Leaves a plain Python install if the engine fails: a part of it could not be imported."""

    def run(self) -> None:
        folders = [self.build_lib, "."] if self.inplace else [self.build_lib]
        remove_extensions(folders)  # those of an earlier build would hide the newer source
        if SKIPPED:
            self.extensions = []
        self.parallel = True  # the kernel beside the engine
        try:
            super().run()
        except (BaseError, CCompilerError, OSError) as error:
            print(f"unchoose is not compiled, and will be slow: {error}", file=sys.stderr)
            remove_extensions(folders)
            self.extensions = []
        objects.remove_unused()
        if self.editable_mode:  # pip does this for other installs; it halves the time to import
            for package in PACKAGES:
                compileall.compile_dir(package, quiet=1)

    def build_extension(self, extension: Extension) -> None:
        largest_first = sorted(extension.sources, key=os.path.getsize, reverse=True)
        linked = copy.copy(extension)
        linked.sources = []
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            linked.extra_objects = list(pool.map(partial(self.compile, extension), largest_first))
        super().build_extension(linked)

    def compile(self, extension: Extension, source: str) -> str:
        """The path of the object for one C file of `extension`."""
        flags = extension.extra_compile_args
        if self.compiler.compiler_type == "msvc":  # its objects are not kept
            return self.compiler.compile(
                [source],
                output_dir=self.build_temp,
                include_dirs=extension.include_dirs,
                extra_postargs=flags + MSVC_FLAGS,
            )[0]
        if isinstance(extension, SplitExtension):
            flags = [*flags, *extension.flags_by_source.get(source, []), UNFUSED]
        include_dirs = extension.include_dirs + self.compiler.include_dirs
        try:
            return str(objects.object_of(source, self.compiler.compiler_so + flags, include_dirs))
        except (CalledProcessError, OSError) as error:
            raise CompileError(error) from error


def remove_extensions(folders: list[str]) -> None:
    for folder in folders:
        for package in PACKAGES:
            for path in list(Path(folder, package).rglob(f"*{EXTENSION_SUFFIXES[0]}")):
                path.unlink()


def modules(patterns: list[str]) -> list[Path]:
    found = []
    for pattern in patterns:
        paths = sorted(Path().glob(pattern))
        if not paths:
            sys.exit(f"setup.py: no file matches {pattern}")
        found += [path for path in paths if path.name not in INTERPRETED]
    return found


def engine() -> list[Extension]:
    if SKIPPED or BUILDING_COMMANDS.isdisjoint(sys.argv):
        return []  # pip also runs this file twice for its metadata, and mypyc is slow
    made = translation(dict.fromkeys(modules(HOT), "hot") | dict.fromkeys(modules(COLD), "cold"))
    extensions = []
    for name, sources in made["extensions"].items():
        extension = SplitExtension(name, sources, made["unit_flags"])
        extension.include_dirs = made["include_dirs"]
        extension.extra_compile_args = made["flags"]
        extensions.append(extension)
    return extensions


def kernel() -> Extension:
    return Extension(
        "problems.nqueens._kernel",
        ["problems/nqueens/kernel/module.c"],
        depends=[path.as_posix() for path in Path("problems/nqueens/kernel").glob("*.h")],
        extra_compile_args=[] if os.name == "nt" else ["-O3"],
        optional=True,  # it stands alone, so a compiler that rejects it still builds the engine
    )


setup(ext_modules=[kernel(), *engine()], cmdclass={"build_ext": AllOrNothing})
