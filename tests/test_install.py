"""Which engine is loaded, and what each way of installing leaves behind.

The tests marked `install` are slow and run only on request: `pytest -m install`.
`.ci/wheel` tests a compiled wheel.
"""

import os
import re
import shutil
import subprocess
import sys
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pytest

import csp

ROOT = Path(__file__).parents[1]
LOADED = """
import sys, csp, problems.nqueens
names = ["csp.engine.store", "csp.search.loop", "problems.nqueens.propagators"]
print(csp.COMPILED, *{"source" if sys.modules[n].__file__.endswith(".py") else "native"
                      for n in names})
"""
# What builds of other versions may have left in a checkout.
STALE = ["csp/engine/store", "csp/engine/clock", "csp/_native__mypyc", "problems/moved/module"]
MAIN_JOB = "from problems import nqueens; print(len(nqueens.solve(8)), nqueens.count(9))"
BAD_PRIORITY = """
import csp, traceback
assert csp.COMPILED
try:
    csp.Propagator([], priority=9)
except ValueError as error:
    print(traceback.extract_tb(error.__traceback__)[-1].lineno, error, sep="\\n")
"""
# Pretends to compile everything but one part of the engine.
FLAKY_COMPILER = """#!/bin/sh
case "$*" in *glue_shared.c*) exit 1;; esac
while [ $# -gt 1 ]; do [ "$1" = -o ] && : > "$2"; shift; done
exit 0
"""


def run(*command, cwd, **variables):
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("UNCHOOSE_") and name not in ("PYTHONPATH", "PYTHONWARNINGS")
    }
    done = subprocess.run(
        command, cwd=cwd, env=inherited | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def leave_stale_extensions(checkout):
    for name in STALE:
        path = checkout / (name + EXTENSION_SUFFIXES[0])
        path.parent.mkdir(exist_ok=True)
        path.touch()


def test_compiled_tells_which_engine_is_running():
    assert sys.modules["csp.engine.store"].__file__.endswith(".py") != csp.COMPILED


@pytest.mark.skipif(not csp.COMPILED, reason="needs the compiled engine")
def test_every_module_in_the_library_imports_from_it():
    capsules = [name for name in dir(sys.modules["csp._engine__mypyc"]) if name.startswith("init_")]
    names = [name.removeprefix("init_").replace("___", ".") for name in capsules]
    assert "csp.engine.store" in names
    assert [name for name in names if import_module(name).__file__.endswith(".py")] == []


def test_the_source_runs_on_request_without_a_warning():
    done = run(sys.executable, "-c", LOADED, cwd=ROOT, UNCHOOSE_INTERPRETED="1")
    assert (done.stdout, done.stderr) == ("False source\n", "")


def test_a_checkout_that_was_not_built_says_so_in_one_line(tmp_path):
    for package in ("csp", "problems"):
        unbuilt = shutil.ignore_patterns("*.so", "*.pyd")
        shutil.copytree(ROOT / package, tmp_path / package, ignore=unbuilt)
    leave_stale_extensions(tmp_path)
    done = run(sys.executable, "-m", "problems.cli", "queens", "solve", "1", cwd=tmp_path)
    assert done.stdout == "Q\n"
    assert re.fullmatch(r"unchoose: warning: .*slow.*C compiler.*\n", done.stderr)


@pytest.fixture
def checkout(tmp_path):
    """The files that git tracks, as a clone would have them."""
    for name in run("git", "ls-files", "-z", cwd=ROOT).stdout.split("\0")[:-1]:
        copy = tmp_path / "checkout" / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy)
    return tmp_path / "checkout"


@pytest.fixture
def scripts(tmp_path):
    """The `bin` folder of a new virtual environment."""
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    return tmp_path / "venv" / "bin"


@pytest.mark.install
@pytest.mark.parametrize(
    ("compiler", "options"),
    [("missing", []), ("missing", ["-e"]), ("flaky", [])],
    ids=["no compiler", "no compiler, editable", "partial failure"],
)
def test_a_failed_compile_leaves_a_working_install(compiler, options, checkout, scripts, tmp_path):
    (tmp_path / "flaky").write_text(FLAKY_COMPILER)
    (tmp_path / "flaky").chmod(0o755)
    if options:
        leave_stale_extensions(checkout)
    run(scripts / "pip", "install", *options, checkout, cwd=tmp_path, CC=str(tmp_path / compiler))

    assert list(tmp_path.glob("**/csp/**/*.so")) == []
    assert list(tmp_path.glob("**/problems/**/*.so")) == []
    assert run(scripts / "python", "-c", LOADED, cwd=tmp_path).stdout == "False source\n"
    done = run(scripts / "python", "-c", MAIN_JOB, cwd=tmp_path)
    assert done.stdout == "92 352\n"
    assert re.search("slow.*C compiler", done.stderr)
    assert run(scripts / "unchoose", "queens", "count", "8", cwd=tmp_path).stdout == "92\n"


@pytest.mark.install
def test_an_install_can_skip_compiling(checkout, scripts, tmp_path):
    leave_stale_extensions(checkout)
    (checkout / f"csp/_engine__mypyc{EXTENSION_SUFFIXES[0]}").touch()
    run(scripts / "pip", "install", "-e", checkout, cwd=tmp_path, UNCHOOSE_NO_COMPILE="1")

    assert list(checkout.rglob("*.so")) == []
    assert not (checkout / "build/mypyc").exists()
    done = run(scripts / "unchoose", "queens", "solve", "1", cwd=tmp_path)
    assert done.stdout == "Q\n"
    assert re.fullmatch(r"unchoose: warning: .*slow.*UNCHOOSE_NO_COMPILE.*\n", done.stderr)


@pytest.mark.install
def test_installing_again_compiles_only_what_changed(checkout, scripts, tmp_path):
    def install(*options):
        """The names of the files that were compiled."""
        done = run(scripts / "pip", "install", "-v", *options, checkout, cwd=tmp_path)
        return set(re.findall(r"compiling \S*?(\w+)\.c$", done.stdout + done.stderr, re.MULTILINE))

    def edit(name, old, new):
        text = (checkout / name).read_text()
        assert old in text
        (checkout / name).write_text(text.replace(old, new, 1))

    def failure():
        """The line of the source at which a bad priority is refused, and the message."""
        done = run(scripts / "python", "-c", BAD_PRIORITY, cwd=tmp_path)
        line, message = done.stdout.splitlines()
        return int(line), message

    if (ROOT / "build/objects").exists():  # it saves minutes
        shutil.copytree(ROOT / "build/objects", checkout / "build/objects")
    install("-e")
    line, message = failure()
    translated = (checkout / "build/mypyc/hot.c").stat().st_mtime_ns

    assert install() == set()
    assert (checkout / "build/mypyc/hot.c").stat().st_mtime_ns == translated
    assert failure() == (line, message)

    edit("csp/engine/propagator.py", "\n@final", "\n# A comment\n@final")
    edit("csp/engine/clock.py", "\nclass ", "\nUNUSED = 1\n\nclass ")
    assert install("-e") <= {"glue_numbers"}
    assert failure() == (line + 1, message)

    edit("csp/engine/propagator.py", "priority must be", "a priority has to be")
    assert install("-e") <= {"glue_numbers", "glue_shared", "cold_constructors"}
    assert failure() == (line + 1, message.replace("priority must be", "a priority has to be"))
