"""Workers and checkpoints give the answer of one process, or refuse."""

import calendar
import contextvars
import decimal
import importlib
import math
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from fractions import Fraction
from functools import wraps
from pathlib import Path

import cloudpickle
import numpy as np
import pytest

import csp
from csp import parallel
from tests.support.changed_programs import PROGRAMS, check_count, running
from tests.support.faults import ROOT

LIBRARY = """
__version__ = "1"
LIMIT = 3
_calls = []
class Rule:
    limit = 3
    def test(self, v): return v < self.limit
def _helper(v): return v < LIMIT
def is_small(v): return _calls.append(v) or _helper(v)
"""


@pytest.fixture(scope="module")
def processes():
    with parallel.processes(1) as executor:
        count(bool, executor=executor)  # so that the process is older than what a test changes
        yield executor


@pytest.fixture(scope="module")
def spawned():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        yield executor


@pytest.fixture
def threads():
    with ThreadPoolExecutor(2) as executor:
        yield executor


def count(function, **options):
    model = csp.Model()
    model.add(csp.predicate(function, [model.var(range(10))]))
    return model.count(**options)


@pytest.mark.parametrize("pool", ["processes", "spawned", "threads"])
@pytest.mark.parametrize("program", PROGRAMS)
def test_workers_count_as_one_process_does(program, pool, request, tmp_path):
    check_count(program, tmp_path, request.getfixturevalue(pool))
    assert not cloudpickle.list_registry_pickle_by_value()


def test_a_pool_remembers_nothing_of_an_earlier_search(processes, tmp_path):
    with running("", tmp_path) as names:
        rules = names["rules"]
        rules.Rule.limit = 5
        assert count(rules.Rule().test, executor=processes) == 5
        del rules.Rule.limit
        assert count(rules.Rule().test, executor=processes) == 3
        for rules.LIMIT in (4, 6):
            assert count(rules.Rule().cached_test, executor=processes) == rules.LIMIT


def test_an_exception_of_a_module_arrives_as_itself(processes, tmp_path):
    with running("", tmp_path) as names, pytest.raises(names["rules"].Refusal):
        parallel.count(Calling(names["rules"].refuse), executor=processes)


class Calling(parallel.Job, parallel.Worker):
    """Calls a function on a worker, and never in the driver."""

    def __init__(self, function):
        self.function = function

    def split(self):
        return [parallel.Piece(0, 1.0)]

    def start(self):
        return self

    def work(self, unit, seconds, news):
        return parallel.Outcome(self.function(unit))


def test_a_worker_in_the_drivers_process_leaves_its_classes_alone(tmp_path):
    class Inline(Executor):
        def submit(self, task, *arguments):
            future = Future()
            future.set_result(task(*arguments))
            return future

    with running("m.add(rules.Below([m.var(range(10))]))", tmp_path) as names:
        assert names["m"].count(executor=Inline()) == 7
        names["rules"].LIMIT = 5
        assert names["m"].count() == 5


def test_threads_see_the_callers_context_variables(threads):
    limit = contextvars.ContextVar("limit", default=3)
    limit.set(7)
    assert count(lambda v: v < limit.get(), executor=threads) == 7


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        ("rules.LIMIT = (n for n in [1])\nuse(lambda v: rules.LIMIT)", r"rules.LIMIT .*generator"),
        ("use(lambda v: importlib.import_module('ward.rules').LIMIT)", "`import ward.rules`"),
    ],
)
def test_what_cannot_be_sent_is_refused(program, cause, processes, tmp_path):
    with running(program, tmp_path) as names, pytest.raises(csp.ModelError, match=cause):
        names["m"].count(executor=processes)


def test_a_changed_environment_is_refused_if_it_is_read(processes, monkeypatch):
    monkeypatch.setenv("WARD_LIMIT", "77")
    assert count(lambda v: v < int(os.getenv("WARD_OTHER", "3")), executor=processes) == 3
    with pytest.raises(csp.ModelError, match="environment variable WARD_LIMIT") as refusal:
        count(lambda v: v < int(os.environ.get("WARD_LIMIT", "3")), executor=processes)
    assert "not set there" in str(refusal.value)


def test_another_folder_is_refused_if_a_file_is_read_from_it(processes, monkeypatch, tmp_path):
    (file := tmp_path / "limit").write_text("7")
    monkeypatch.chdir(tmp_path)
    assert count(lambda v: v < int(file.read_text()), executor=processes) == 7
    with pytest.raises(csp.ModelError, match="working directory"):
        count(lambda v: v < int(Path("limit").read_text()), executor=processes)


@pytest.mark.parametrize(
    ("owner", "name", "patch", "function"),
    [
        (math, "isqrt", wraps(math.isqrt)(lambda v: v), lambda v: math.isqrt(v) < 2),
        (Fraction, "__lt__", lambda a, b: True, lambda v: Fraction(v) < 2),
        (calendar.c, "firstweekday", 6, lambda v: calendar.monthcalendar(2000, 1)[0][v % 7]),
    ],
)
def test_a_patched_library_is_refused(owner, name, patch, function, processes, monkeypatch):
    assert count(function, executor=processes) == count(function)
    monkeypatch.setattr(owner, name, patch)
    with pytest.raises(csp.ModelError, match=r"isqrt|__lt__|first weekday"):
        count(function, executor=processes)


def test_a_changed_installed_package_is_refused(tmp_path, monkeypatch):
    (tmp_path / "wardlib.py").write_text(LIBRARY)
    (tmp_path / "wardlib-1.dist-info").mkdir()
    (tmp_path / "wardlib-1.dist-info" / "RECORD").write_text("wardlib.py,,\n")
    monkeypatch.syspath_prepend(tmp_path)
    library = importlib.import_module("wardlib")
    monkeypatch.setitem(sys.modules, "wardlib", sys.modules.pop("wardlib"))
    with parallel.processes(1) as executor:
        assert count(library.is_small) == count(library.is_small, executor=executor) == 3
        for owner, name, function in [
            (library, "LIMIT", library.is_small),
            (library, "LIMIT", lambda v: v < library.LIMIT),
            (library, "__version__", library.is_small),
            (library.Rule, "limit", library.Rule().test),
        ]:
            with monkeypatch.context() as patch:
                patch.setattr(owner, name, 7)
                with pytest.raises(csp.ModelError, match=rf"wardlib.*{name} is 7 here but"):
                    count(function, executor=executor)


def test_numpy_on_the_python_path_is_still_a_library(tmp_path):
    for each in Path(np.__file__).parents[1].glob("numpy*"):
        if each.suffix != ".dist-info":
            (tmp_path / each.name).symlink_to(each)
    (tmp_path / "rules.py").write_text(
        "import numpy\nLIMIT = 3\ndef is_small(v): return numpy.sum([v]) < LIMIT"
    )
    program = (
        "import csp, rules\nrules.LIMIT = 7\nm = csp.Model()\n"
        "m.add(csp.predicate(rules.is_small, [m.var(range(10))]))\nprint(m.count(workers=2))"
    )
    environment = {**os.environ, "PYTHONPATH": f"{tmp_path}{os.pathsep}{ROOT}"}
    assert int(subprocess.check_output([sys.executable, "-c", program], env=environment)) == 7


def rounds_to_zero(v):
    return (decimal.Decimal(v) / 10).quantize(1) == 0


def test_a_checkpoint_notices_the_decimal_context(tmp_path):
    path = tmp_path / "count"
    assert count(rounds_to_zero, checkpoint=path) == 6
    assert count(lambda v: v < 3, checkpoint=tmp_path / "plain") == 3
    before = path.read_bytes()
    with decimal.localcontext(rounding=decimal.ROUND_DOWN):
        with pytest.raises(csp.CheckpointError, match=r"rounding was ROUND_HALF_EVEN.*ROUND_DOWN"):
            count(rounds_to_zero, checkpoint=path)
        assert count(lambda v: v < 3, checkpoint=tmp_path / "plain") == 3
    assert path.read_bytes() == before
    assert count(rounds_to_zero, checkpoint=path) == 6


def test_a_checkpoint_notices_another_numpy(tmp_path, monkeypatch):
    def resume():
        return count(lambda v: np.sum([v]) < 3, checkpoint=tmp_path / "count")

    assert resume() == 3
    with np.errstate(over="ignore"), pytest.raises(csp.CheckpointError, match="error state"):
        resume()
    monkeypatch.setattr(np, "__version__", "9.0")
    with pytest.raises(csp.CheckpointError, match=r"NumPy's version was .* now it is 9\.0"):
        resume()


def test_a_checkpoint_notices_a_patch_that_has_the_librarys_name(tmp_path, monkeypatch):
    def resume():
        return count(lambda v: math.isqrt(v) < 2, checkpoint=tmp_path / "count")

    assert resume() == 4
    monkeypatch.setattr(math, "isqrt", wraps(math.isqrt)(lambda v: v))
    with pytest.raises(csp.CheckpointError, match="isqrt"):
        resume()


def test_a_checkpoint_notices_a_patched_class_of_a_library(tmp_path, monkeypatch):
    def resume():
        return count(lambda v: Fraction(v) < 2, checkpoint=tmp_path / "count")

    assert resume() == 2
    monkeypatch.setattr(Fraction, "__lt__", lambda a, b: True)
    with pytest.raises(csp.CheckpointError, match="another problem"):
        resume()


def test_a_checkpoint_notices_the_order_of_a_set_only_where_it_matters(tmp_path):
    def resume(test, name, order):
        numbers = set(order)  # 0.0 and 8.0 want the same slot, so the first to come is listed first
        return count(lambda v: test(v, numbers), checkpoint=tmp_path / name)

    for order in ([0.0, 8.0], [8.0, 0.0]):
        assert resume(lambda v, numbers: any(v == n for n in numbers), "any", order) == 2

    def is_below_first(v, numbers):
        return v < next(iter(numbers))

    assert resume(is_below_first, "first", [8.0, 0.0]) == 8
    with pytest.raises(csp.CheckpointError, match="set's order"):
        resume(is_below_first, "first", [0.0, 8.0])
