"""Checkpoint files: resuming, crashes, rival runs and refusals."""

import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import csp
from csp import parallel
from csp.parallel import CheckpointError, Outcome, Piece, checkpoint
from csp.parallel.checkpoint import Checkpoint
from problems import nqueens
from tests.support.effort import EFFORT

ROOT = Path(__file__).parents[3]
BIG = 2**70
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and permissions")


class Numbers(parallel.Job, parallel.Worker):
    """Adds up BIG + k for k in range(size). A unit is a span, which is halved when it is long."""

    def __init__(self, size=40):
        self.size = size
        self.total = size * BIG + size * (size - 1) // 2

    def fingerprint(self):
        return f"numbers below {self.size}"

    def split(self):
        return [Piece([k, k + 10], 10 / self.size) for k in range(0, self.size, 10)]

    def start(self):
        return self

    def work(self, unit, seconds, news):
        low, high = unit
        middle = (low + 1 + high) // 2
        spans = [[a, b] for a, b in [(low + 1, middle), (middle, high)] if a < b]
        return Outcome(BIG + low, [Piece([a, b], (b - a) / (high - low)) for a, b in spans])


class Idle(Numbers):
    def split(self):
        raise AssertionError("nothing should be left to do")

    start = split


def settle(ledger, taken):
    outcomes = [Numbers().work(entry.unit, 0, None) for entry in taken]
    rest = [
        Piece(piece.unit, piece.share * entry.share)
        for entry, outcome in zip(taken, outcomes, strict=True)
        for piece in outcome.rest
    ]
    ledger.settle(taken, sum(outcome.solutions for outcome in outcomes), rest)


def part_done(path, steps=5):
    with closing(Checkpoint(path, Numbers())) as ledger:
        for _ in range(steps):
            settle(ledger, ledger.take(1))
    return path


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(statement).fetchall()


def saved(path):
    """The count so far, and how many units are pending."""
    [(solutions, pending)] = sql(path, "SELECT solutions, (SELECT count(*) FROM pending) FROM job")
    return int(solutions), pending


def queens_model(n):
    model = csp.Model()
    q = model.vars(n, range(n))
    model.add(csp.all_different([q[r] + slope * r for r in range(n)]) for slope in (-1, 0, 1))
    return model


def child(program, *arguments):
    """A process that runs `program`, which sees this file's names unless it imports its own."""
    start = "" if "import csp" in program else f"globals().update(runpy.run_path({__file__!r}))\n"
    command = [sys.executable, "-c", "import runpy, sys\n" + start + program, *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)


# Counts in short tasks, and says when each is booked.
COUNTER = """
import csp, time
from csp.parallel import checkpoint, driver
from problems import nqueens
driver.TASK_SECONDS, checkpoint.WORK_PER_SAVE = 0, 0
model = csp.Model()
q = model.vars(8, range(8))
model.add(csp.all_different([q[r] + slope * r for r in range(8)]) for slope in (-1, 0, 1))
model.add(csp.predicate(lambda a, b: a < b, [q[0], q[7]]))
def report(done, total):
    print("booked", flush=True)
    time.sleep(0.001)
options = dict(checkpoint=sys.argv[2], progress=report)
print("ready", flush=True)
print(model.count(**options) if sys.argv[1] == "model" else nqueens.count(15, **options))
"""
COUNTS = {"model": 92 // 2, "queens": 2_279_184}


def last_number(process):
    return int(process.communicate()[0].split()[-1])


def test_a_run_resumes_and_a_finished_one_does_nothing(tmp_path):
    path = part_done(tmp_path / "count")
    assert saved(path)[0] // BIG == 5
    assert parallel.count(Numbers(), checkpoint=path, workers=3, threads=True) == Numbers().total
    before = path.read_bytes()
    assert parallel.count(Idle(), checkpoint=path) == Numbers().total
    assert (path.read_bytes(), os.listdir(tmp_path)) == (before, ["count"])


def test_an_interrupted_model_resumes_with_other_workers(tmp_path, monkeypatch):
    monkeypatch.setattr(parallel.driver, "TASK_SECONDS", 0.0)
    path, model = tmp_path / "count", queens_model(8)

    def interrupt(done, total):
        if done > total / 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        model.count(checkpoint=path, progress=interrupt)
    assert 0 < saved(path)[0] < 92
    monkeypatch.undo()
    assert model.count(checkpoint=path, workers=2) == 92


@pytest.mark.parametrize("kind", COUNTS)
def test_killing_the_driver_changes_nothing(kind, tmp_path):
    path, chance = tmp_path / "count", random.Random(1)
    for lines in (1, 1, 3, 4, 5):  # the first ones die about when the file is made
        with child(COUNTER, kind, path) as process:
            for _ in range(lines):
                process.stdout.readline()
            time.sleep(chance.uniform(0, 0.03 if lines == 1 else 0.003))
            process.kill()
    assert saved(path)[1] > 0
    assert last_number(child(COUNTER, kind, path)) == COUNTS[kind]


@pytest.mark.parametrize("kind", COUNTS)
def test_two_processes_share_a_file(kind, tmp_path):
    rivals = [child(COUNTER, kind, tmp_path / "count") for _ in range(2)]
    assert [last_number(process) for process in rivals] == [COUNTS[kind]] * 2


def test_a_rival_may_make_the_file_first(tmp_path):
    class Overtaken(Numbers):
        def split(self):
            part_done(tmp_path / "count")
            return super().split()

    assert parallel.count(Overtaken(), checkpoint=tmp_path / "count") == Numbers().total


def test_a_crash_inside_a_transaction_is_undone(tmp_path):
    path = part_done(tmp_path / "count")
    crash = """import csp, os, sqlite3
db = sqlite3.connect(sys.argv[1])
db.execute("PRAGMA cache_size = 1")
db.execute("DELETE FROM pending")
db.executemany("INSERT INTO pending VALUES (NULL, ?, 0)", [["x" * 5000]] * 50)
os._exit(9)"""
    before = path.read_bytes()
    child(crash, path).communicate()
    assert path.read_bytes() != before
    assert parallel.count(Numbers(), checkpoint=path) == Numbers().total


@settings(max_examples=15 * EFFORT, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 10**6))
def test_rivals_count_each_unit_once_in_any_order(seed):
    chance, job = random.Random(seed), Numbers(20)
    with tempfile.TemporaryDirectory() as folder:
        runs = [(Checkpoint(f"{folder}/count", job), []) for _ in range(3)]
        while runs:
            ledger, out = run = chance.choice(runs)
            ledger._next_save = chance.choice([0, float("inf")])
            if not out and ledger.is_complete():
                assert ledger.solutions == job.total
                ledger.close()
                runs.remove(run)
            elif ledger.waiting and chance.random() < 0.5:
                out.append(ledger.take(chance.randint(1, 3)))
            elif out:
                taken = out.pop(chance.randrange(len(out)))
                ledger.put_back(taken) if chance.random() < 0.2 else settle(ledger, taken)


def test_half_a_step_is_never_saved(tmp_path, monkeypatch):
    class Interrupting(list):
        def __reversed__(self):
            raise KeyboardInterrupt

    monkeypatch.setattr(checkpoint, "WORK_PER_SAVE", 10**9)
    with closing(Checkpoint(tmp_path / "count", Numbers())) as ledger:
        settle(ledger, ledger.take(1))
        settle(ledger, ledger.take(1))
        with pytest.raises(KeyboardInterrupt):
            ledger.settle(ledger.take(1), 1, Interrupting())
    assert saved(tmp_path / "count")[0] == BIG
    assert parallel.count(Numbers(), checkpoint=tmp_path / "count") == Numbers().total


def foreign_database(path):
    path.unlink()
    sql(path, "PRAGMA journal_mode = WAL")
    sql(path, "CREATE TABLE job (name)")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda p: (p.unlink(), parallel.count(Numbers(10), checkpoint=p)), "another problem"),
        (lambda p: sql(p, "PRAGMA user_version = 2"), "newer format 2"),
        (lambda p: sql(p, "PRAGMA user_version = 0"), "damaged"),
        (foreign_database, "another program's SQLite"),
        (lambda p: p.write_text("\n"), "not a checkpoint"),
        (lambda p: p.write_text("my notes\n" * 999), "not a checkpoint"),
        (lambda p: p.write_bytes(p.read_bytes()[:50]), "damaged"),
        (lambda p: p.write_bytes(p.read_bytes()[:5000]), "damaged"),
        (lambda p: sql(p, "UPDATE job SET solutions = '7'"), "damaged"),
        (lambda p: sql(p, "DELETE FROM job"), "damaged"),
        (lambda p: sql(p, "DELETE FROM pending WHERE key = 1"), "damaged"),
        (lambda p: sql(p, "UPDATE pending SET unit = '[0,1]' WHERE key = 1"), "damaged"),
        (lambda p: sql(p, "UPDATE pending SET share = 'half'"), "damaged"),
        (lambda p: sql(p, "DROP TABLE pending"), "damaged"),
    ],
)
def test_a_refused_file_is_left_untouched(spoil, cause, tmp_path):
    path = part_done(tmp_path / "count")
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(CheckpointError, match=cause):
        parallel.count(Numbers(), checkpoint=path)
    assert (path.read_bytes(), os.listdir(tmp_path)) == (before, ["count"])


def test_a_changed_byte_never_gives_a_wrong_count(tmp_path):
    good, chance, refusals = part_done(tmp_path / "good").read_bytes(), random.Random(2), 0
    for place in chance.sample([place for place, byte in enumerate(good) if byte], 100):
        bad = bytearray(good)
        bad[place] ^= 1 << chance.randrange(8)
        (path := tmp_path / str(place)).write_bytes(bad)
        try:
            assert parallel.count(Numbers(), checkpoint=path) == Numbers().total
        except CheckpointError:
            refusals += 1
    assert refusals > 30


def test_a_changed_model_or_board_is_refused(tmp_path):
    def count(limit):
        model = csp.Model()
        model.add(csp.predicate(lambda v: v < limit, [model.var(range(9))]))
        return model.count(checkpoint=tmp_path / "model")

    assert (count(3), count(3), nqueens.count(8, checkpoint=tmp_path / "board")) == (3, 3, 92)
    with pytest.raises(CheckpointError, match="another problem"):
        count(4)
    with pytest.raises(CheckpointError, match="another problem"):
        nqueens.count(8, blocked=[(0, 0)], checkpoint=tmp_path / "board")


def test_a_model_without_identity_makes_no_file(tmp_path):
    model = csp.Model()
    model.add(csp.predicate(lambda v: v < time.time(), [model.var(range(9))]))
    with pytest.raises(CheckpointError, match=r"time\.time"):
        model.count(checkpoint=tmp_path / "count")
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize(
    ("path", "cause"), [("missing/count", "no folder"), (".", "directory"), ("", "directory")]
)
def test_a_bad_path_is_explained(path, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(CheckpointError, match=cause):
        parallel.count(Numbers(), checkpoint=path)
    assert os.listdir(tmp_path) == []


@posix
def test_read_only_files_and_folders():
    program = """
Checkpoint(sys.argv[1], Numbers()).close()
if os.geteuid() == 0:  # who may write anywhere
    os.setuid(65534)
for path in sys.argv[1:]:
    try:
        print(Checkpoint(path, Numbers()).solutions)
    except CheckpointError as error:
        print(error)"""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        parallel.count(Numbers(), checkpoint=folder / "done")
        part_done(folder / "writable").chmod(0o666)
        part_done(folder / "fixed").chmod(0o444)
        (folder / "done").chmod(0o444)
        folder.chmod(0o555)
        paths = [folder / file for file in ("done", "writable", "fixed", "new")]
        done, *errors = child(program, *paths).communicate()[0].splitlines()
        folder.chmod(0o700)
    assert int(done) == Numbers().total
    assert ["read-only" in error for error in errors] == [True] * 3


@posix
def test_a_full_disk_loses_nothing_that_was_saved(tmp_path):
    program = """
import resource
from tests.support.effort import EFFORT
for path, room in zip(sys.argv[1:], (6000, 0, 9000)):
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
    try:
        parallel.count(Numbers(), checkpoint=path)
    except CheckpointError as error:
        print(error)"""
    paths = [tmp_path / "new", part_done(tmp_path / "at once"), part_done(tmp_path / "later")]
    errors = child(program, *paths).communicate()[0].splitlines()
    assert ["disk is full" in error for error in errors] == [True] * 3
    assert [saved(path)[0] // BIG for path in paths[1:]] == [5, 5]
    assert [parallel.count(Numbers(), checkpoint=path) for path in paths] == [Numbers().total] * 3
