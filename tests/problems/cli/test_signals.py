"""A signal may come at any moment of a command."""

import json
import os

import pytest

from tests.support.faults import python

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")

PENTAGON = "p edge 5 5\ne 1 2\ne 2 3\ne 3 4\ne 4 5\ne 5 1\n"
SHOP = "2 2\n0 4 1 2\n1 4 0 2\n"


def command(setup, arguments, text, folder):
    """The status, output and errors of `unchoose`, in a Python that has first run `setup`."""
    (folder / "input").write_text(text)
    script = f"{setup}\nfrom problems.cli import main\nraise SystemExit(main())"
    with python("-c", script, *arguments.split(), folder / "input") as process:
        try:
            out, err = process.communicate(timeout=60)
        finally:
            process.kill()
    return process.returncode, out, err


@pytest.mark.parametrize(("name", "text"), [("color", PENTAGON), ("jobshop", SHOP)])
def test_sigterm_leaves_the_best_answer_even_if_it_comes_twice(name, text, tmp_path):
    in_search_and_in_printing = """
import csp, json, signal
def after_sigterm(function):
    return lambda *all, **named: signal.raise_signal(signal.SIGTERM) or function(*all, **named)
csp.Model.solve, json.dumps = after_sigterm(csp.Model.solve), after_sigterm(json.dumps)
"""
    status, out, err = command(in_search_and_in_printing, f"{name} --format json", text, tmp_path)
    assert (status, err) == (143, "")
    assert json.loads(out)["optimal"] is False


def test_ctrl_c_waits_while_a_library_is_imported(tmp_path):
    """A package that is interrupted stays half imported, since its submodules are kept."""
    watch = """
import atexit, csp, signal, sys
import problems.cli.app
is_held = {}
def on_import(event, details):
    if event == "import":
        library = details[0].partition(".")[0]
        is_held.setdefault(library, signal.getsignal(signal.SIGINT) != signal.default_int_handler)
sys.addaudithook(on_import)
sys.stdout.isatty = sys.stderr.isatty = lambda: True
atexit.register(lambda: print([is_held.get(name) for name in ("bs4", "loky", "rich")]))
from csp import parallel
with parallel.processes(1) as pool:
    pool.submit(int).result()
"""
    status, out, _ = command(watch, "jobshop", SHOP, tmp_path)
    assert (status, out.splitlines()[-1]) == (0, "[True, True, True]")
