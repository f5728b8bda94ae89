"""Compiles the engine with mypyc and the counting kernel with the C compiler, if there is one."""

import compileall
import os
import re
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

# What mypyc compiles. Hot code runs at every node of a search, and is inlined across modules.
HOT = [
    "csp/engine/*.py",
    "csp/propagators/**/*.py",
    "csp/search/*.py",
    "csp/search/branching/*.py",
    "csp/search/learning/*.py",
    "csp/search/portfolio/assumptions.py",
    "csp/search/portfolio/jump_walk.py",
    "csp/search/portfolio/ruin_walk.py",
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
    "csp/search/portfolio/freeing.py",
    "csp/search/portfolio/phases.py",
    "csp/search/portfolio/precedences.py",
    "csp/flatzinc/syntax/*.py",
    "csp/flatzinc/formatting.py",
]
# The clock must be interpreted to see Ctrl-C; the others, so that their classes pickle.
INTERPRETED = {"__init__.py", "clock.py", "config.py", "domain.py", "errors.py", "ranges.py"}
INTERPRETED |= {"highs.py"}  # it only calls a library, and tests replace it

# mypyc's C is sorted into three files, which compile side by side. These flags follow its -O3.
UNITS = {
    "hot": [
        # mypyc's error paths make small functions look too large to inline. Clang ignores these.
        "--param=max-inline-insns-auto=800",
        "--param=inline-unit-growth=150",
        # Loading two fields at once stalls the CPU when one of them has just been written.
        "-fno-tree-slp-vectorize",
    ],
    "cold": [],  # with every __init__, and most of mypyc's runtime
    "glue": ["-Og"],  # half of the C: top levels, type objects and the wrappers that Python calls
}
# Where the CPU can fuse a multiplication with an addition, as on Arm, floats would otherwise round
# differently from Python's.
UNFUSED = "-ffp-contract=off"
# MSVC knows none of those flags. Without this one, it limits the functions in a file.
MSVC_FLAGS = ["/bigobj"]
HOT_RUNTIME = {"float_ops.c", "int_ops.c", "list_ops.c"}
FUNCTION = re.compile(r"^(\w[^\n(]*CPyDef_(\w+)\([^\n]*\) \{\n.*?^\}\n)", re.MULTILINE | re.DOTALL)
# The C compiler takes mypyc's test for a negative index, and its freeing of objects, to be usual.
# Saying that they are not makes the search 3 to 11% faster.
IN_BOUNDS = re.compile(r"((cpy_r_\w+) = \(uint64_t\)\w+ < \(uint64_t\)\w+;\s+if \()\2\)")
RARE = """
#ifdef __GNUC__
CPy_COLD void _Py_Dealloc(PyObject *);
CPy_COLD void CPy_AddTraceback(const char *, const char *, int, PyObject *);
#endif
"""
# Python runs signal handlers while it multiplies large integers, and mypyc aborts if one raises,
# as that of Ctrl-C does. This puts the exception off until interpreted code runs.
UNINTERRUPTED = """
static int raise_later(void *error) {
    PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_DECREF(error);
    return -1;
}
static PyObject *multiply(PyObject *a, PyObject *b) {
    PyObject *result, *type, *error, *traceback;
    while (!(result = PyNumber_Multiply(a, b)) && !PyErr_ExceptionMatches(PyExc_MemoryError)
           && !PyErr_ExceptionMatches(PyExc_OverflowError)) {
        PyErr_Fetch(&type, &error, &traceback);
        PyErr_NormalizeException(&type, &error, &traceback);
        Py_DECREF(type);
        Py_XDECREF(traceback);
        Py_AddPendingCall(raise_later, error);
    }
    return result;
}
#define PyNumber_Multiply multiply
#include "int_ops.c"
#undef PyNumber_Multiply
"""
# mypyc would build an extension per module, only to call the function in one of the library's
# capsules. With this second module in the library, csp/_loading.py makes that call.
STARTER = """
#include <Python.h>
static PyObject *start(PyObject *self, PyObject *capsule) {
    void *function = PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule));
    return function ? ((PyObject *(*)(void))function)() : NULL;
}
static PyMethodDef methods[] = {{"start", start, METH_O}, {NULL}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "csp._starter", NULL, 0, methods};
PyMODINIT_FUNC PyInit__starter(void) { return PyModuleDef_Init(&module); }
"""
GENERATED = Path("build/mypyc")
PACKAGES = ("csp", "problems")
BUILDING_COMMANDS = {"bdist_wheel", "build", "build_ext", "editable_wheel", "install"}
SKIPPED = os.environ.get("UNCHOOSE_NO_COMPILE", "0") not in ("", "0")


class AllOrNothing(build_ext):
    """Leaves a plain Python install if the engine fails: a part of it could not be imported."""

    def run(self) -> None:
        folders = [self.build_lib, "."] if self.inplace else [self.build_lib]
        remove_extensions(folders)  # those of an earlier build would hide the newer source
        if SKIPPED:
            self.extensions = []
        try:
            super().run()
        except (BaseError, CCompilerError, OSError) as error:
            print(f"unchoose is not compiled, and will be slow: {error}", file=sys.stderr)
            remove_extensions(folders)
            self.extensions = []
        if self.editable_mode:  # pip does this for other installs; it halves the time to import
            for package in PACKAGES:
                compileall.compile_dir(package, quiet=1)

    def build_extension(self, extension: Extension) -> None:
        def compile_unit(unit: str) -> str:
            is_msvc = self.compiler.compiler_type == "msvc"
            flags = MSVC_FLAGS if is_msvc else [*UNITS[unit], UNFUSED]
            return self.compiler.compile(
                [str(GENERATED / f"{unit}.c")],
                output_dir=self.build_temp,
                include_dirs=extension.include_dirs,
                extra_postargs=extension.extra_compile_args + flags,
            )[0]

        if extension.name == "csp._engine__mypyc":
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                extension.extra_objects = list(pool.map(compile_unit, UNITS))
        super().build_extension(extension)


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
    from mypyc.build import mypycify

    units = dict.fromkeys(modules(HOT), "hot") | dict.fromkeys(modules(COLD), "cold")
    flags = ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports"]
    library, *shims = mypycify(
        [*flags, *(path.as_posix() for path in units)],
        group_name="csp._engine",
        multi_file=True,
        target_dir=str(GENERATED),
        debug_level="0",
    )
    write_units([Path(source) for source in library.sources], units)
    (GENERATED / "starter.c").write_text(STARTER)
    library.sources = [str(GENERATED / "starter.c")]
    library.include_dirs.append(str(GENERATED / "csp"))
    if "-Werror" in library.extra_compile_args:
        library.extra_compile_args.remove("-Werror")
    # Free-threaded Python starts modules in another way, which is left to mypyc.
    return [library, *shims] if sysconfig.get_config_var("Py_GIL_DISABLED") else [library]


def write_units(sources: list[Path], units: dict[Path, str]) -> None:
    """Sort the functions in mypyc's files into one file for each of `UNITS`."""
    from mypyc.namegen import exported_name

    code = dict.fromkeys(UNITS, '#include "__native_internal__engine.h"\n')
    code["hot"] += RARE
    for module, unit in units.items():
        source = GENERATED / f"__native_{exported_name('.'.join(module.with_suffix('').parts))}.c"
        sources.remove(source)
        text = source.read_text("utf-8")
        for function, name in FUNCTION.findall(text):
            if not name.endswith("__top_level__"):
                code["cold" if name.endswith("__init__") else unit] += function
                text = text.replace(function, "")
        code["glue"] += text
    for source in sources:  # the runtime, and the tables that all modules share
        unit = "hot" if source.name in HOT_RUNTIME else "cold"
        include = f'#include "{source.relative_to(GENERATED).as_posix()}"\n'
        code[unit] += UNINTERRUPTED if source.name == "int_ops.c" else include

    code["hot"], hints = IN_BOUNDS.subn(r"\1likely(\2))", code["hot"])
    if not hints:
        sys.exit("setup.py: FUNCTION or IN_BOUNDS no longer matches the C that mypyc writes")
    for unit, text in code.items():
        (GENERATED / f"{unit}.c").write_text(text, "utf-8")


def kernel() -> Extension:
    return Extension(
        "problems.nqueens._kernel",
        ["problems/nqueens/kernel/module.c"],
        depends=[path.as_posix() for path in Path("problems/nqueens/kernel").glob("*.h")],
        extra_compile_args=[] if os.name == "nt" else ["-O3"],
        optional=True,  # it stands alone, so a compiler that rejects it still builds the engine
    )


setup(ext_modules=[kernel(), *engine()], cmdclass={"build_ext": AllOrNothing})
