"""Does the README's jobs with the installed wheel, on any system, with only its own dependencies.

A build whose compiler fails still makes a wheel, of slow Python, so every wheel must pass this.
"""

import json
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import chdir
from importlib import import_module, metadata
from pathlib import Path
from zipfile import ZipFile

import csp
from csp import tuning
from problems import nqueens

CHECKOUT = Path(__file__).resolve().parents[1]
INSTALLED = Path(csp.__file__).resolve().parents[1]
SCRIPTS = Path(sysconfig.get_path("scripts"))
PACKAGES = {"csp", "problems"}
NOT_SHIPPED = {".c", ".h", ".pyc", ".pyd", ".so"}


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, ""), done
    return done.stdout


def check_contents() -> None:
    assert INSTALLED != CHECKOUT, "this imports the checkout, not a wheel"
    assert csp.COMPILED, "the engine was not compiled"
    import_module("problems.nqueens._kernel")
    shipped = {path.as_posix() for path in metadata.files("unchoose") or ()}
    expected = {
        path.relative_to(CHECKOUT).as_posix()
        for package in PACKAGES
        for path in (CHECKOUT / package).rglob("*")
        if path.is_file() and path.suffix not in NOT_SHIPPED
    }
    assert "csp/study/page/page.html" in expected
    assert expected <= shipped, f"the wheel lacks {sorted(expected - shipped)}"
    folders = {name.split("/")[0] for name in shipped if not name.startswith(("..", "unchoose"))}
    assert folders == PACKAGES, folders


def check_queens() -> None:
    readme = (CHECKOUT / "README.md").read_text("utf-8")
    examples = re.findall(r"```python\n(.*?)```", readme, re.DOTALL)
    assert examples
    exec("".join(examples), {})
    assert len(nqueens.solve(8)) == 92
    assert nqueens.count(13) == 73712
    assert output_of(SCRIPTS / "unchoose", "queens", "count", "8") == "92\n"


def check_relaxation() -> None:
    """Five nurses with four shifts each cannot work 21, which only a sum of constraints shows."""
    tuning.LinearProgram.most_own_rows = 0  # so that HiGHS gets this small program
    model = csp.Model()
    works = [model.vars(5, range(2)) for _ in range(21)]
    model.add(sum(shift) == 1 for shift in works)
    model.add(sum(nurse) <= 4 for nurse in zip(*works, strict=True))
    assert model.solve(time_limit=120).status is csp.Status.UNSATISFIABLE
    assert "highspy" in sys.modules


def check_workers() -> None:
    driver = os.getpid()
    model = csp.Model()
    x, y, z = model.vars(3, range(10))
    model.add(csp.predicate(lambda a, b, c: a + b == c and os.getpid() != driver, [x, y, z]))
    assert model.count(workers=2) == 55


def check_replay_page() -> None:
    output_of(SCRIPTS / "unchoose", "queens", "watch", "4", "--html", "replay.html")
    assert "function picture" in Path("replay.html").read_text("utf-8")


def check_playground() -> None:
    output_of(SCRIPTS / "unchoose", "playground", "--to", "site")
    with ZipFile("site/unchoose-playground/unchoose.zip") as package:
        assert {"csp/engine/store.py", "csp/study/page/page.html"} <= set(package.namelist())


def check_minizinc() -> None:
    output_of(SCRIPTS / "unchoose", "minizinc", "install", "--to", "solvers")
    solver = json.loads(Path("solvers/unchoose.msc").read_text("utf-8"))
    assert SCRIPTS.samefile(Path(solver["executable"]).parent)
    assert Path(solver["mznlib"]).resolve().is_relative_to(INSTALLED)
    Path("m.fzn").write_text("var 1..3: x :: output_var; solve maximize x;")
    assert output_of(solver["executable"], "m.fzn") == "x = 3;\n----------\n==========\n"


if __name__ == "__main__":
    check_contents()
    check_queens()
    check_relaxation()
    check_workers()
    # Windows cannot delete a folder while a process that was started in it still runs.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, chdir(folder):
        check_replay_page()
        check_playground()
        check_minizinc()
    print(f"The wheel in {INSTALLED} works.")
