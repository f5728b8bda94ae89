"""The job shop: the model against brute force and known answers, and the reader."""

import json
import pickle
import random
from itertools import combinations, product

import pytest

import csp
from problems import jobshop
from problems.files import FileError
from tests.support.known import known

TWO = [[(0, 3), (1, 2)], [(1, 4), (0, 1)]]
TAILLARD = """Nb of jobs, Nb of Machines, Time seed, Machine seed, Upper bound, Lower bound
2 2 123456789 987654321 6 6\nTimes\n3 2\n4 1\nMachines\n1 2\n2 1\n"""


def check(jobs, found):
    busy, ends = [], []
    for job, starts in zip(jobs, found.starts, strict=True):
        ready = 0
        for (machine, duration), start in zip(job, starts, strict=True):
            assert start >= ready
            ready = start + duration
            busy.append((machine, start, ready))
        ends.append(ready)
    for (m, a, b), (n, c, d) in combinations(busy, 2):
        assert m != n or min(b, d) <= max(a, c)
    assert found.makespan == max(ends, default=0)


def shortest(jobs, ready, free):
    """Try every order in which the steps could be handed out."""
    options = []
    for j, job in enumerate(jobs):
        if job:
            machine, duration = job[0]
            end = max(ready[j], free.get(machine, 0)) + duration if duration else ready[j]
            rest = [*jobs[:j], job[1:], *jobs[j + 1 :]]
            taken = {machine: end} if duration else {}
            options.append(shortest(rest, [*ready[:j], end, *ready[j + 1 :]], free | taken))
    return min(options, default=max(ready, default=0))


def test_the_load_of_a_machine_is_a_bound_without_the_engine(monkeypatch):
    monkeypatch.setattr(csp.Model, "solve", lambda *_, **__: None)
    found = jobshop.solve([[(0, 1), (2, 5), (0, 3)], [(1, 2), (2, 5), (1, 2)]])
    assert (found.bound, found.optimal) == (1 + 10 + 2, True)


def test_the_bound_and_the_machines_are_fields_like_the_others():
    found = jobshop.solve(TWO)
    assert found == (6, found.starts, True, 6, [[0, 1], [1, 0]])
    assert repr(found).endswith("bound=6, machines=[[0, 1], [1, 0]])")


def test_against_brute_force():
    rng, improved = random.Random(1), 0
    for count in [0, 1, 2] + [3] * 40:
        jobs = [
            [(rng.randrange(3), rng.randrange(9)) for _ in range(rng.choice([0, 2, 3, 3]))]
            for _ in range(count)
        ]
        steps, bounds = [], [0]
        found = jobshop.solve(jobs, on_solution=steps.append, on_bound=bounds.append)
        assert bounds == sorted(set(bounds))
        assert found.bound == bounds[-1] == found.makespan
        assert (found.makespan, found.optimal) == (shortest(jobs, [0] * count, {}), True)
        assert jobshop.model(jobs)[0].solve().objective == found.makespan
        for each in [*steps, found]:
            check(jobs, each)
        improved += len(steps) > 1
    assert improved  # or only the greedy guess was tested


def test_flexible_shops_against_brute_force():
    rng, rerouted = random.Random(2), 0
    for _ in range(25):
        jobs = [
            [
                [(rng.randrange(3), rng.randrange(9)) for _ in range(rng.choice([1, 2, 2]))]
                for _ in range(length)
            ]
            for length in (2, 2, 1)
        ]
        routings = product(*(product(*job) for job in jobs))
        best = min(shortest(list(routing), [0] * 3, {}) for routing in routings)
        steps = []
        found = pickle.loads(pickle.dumps(jobshop.solve(jobs, on_solution=steps.append)))
        assert (found.makespan, found.bound, found.optimal) == (best, best, True)
        assert jobshop.model(jobs)[0].solve().objective == best
        for each in [*steps, found]:
            routing = [
                [min(way for way in step if way[0] == m) for step, m in zip(*both, strict=True)]
                for both in zip(jobs, each.machines, strict=True)
            ]
            check(routing, each)
        rerouted += steps[0].machines != found.machines
    assert rerouted  # or only the greedy choice was tested


def test_bad_arguments():
    with pytest.raises(ValueError, match="at least one machine"):
        jobshop.solve([[[]]])
    with pytest.raises(ValueError, match="duration must be at least 0, not -1"):
        jobshop.solve([[(0, -1)]], time_limit=0)
    with pytest.raises(ValueError, match="time limit"):
        jobshop.solve(TWO, time_limit=float("nan"))


def test_known_answers():
    quick = {"ft06", "la01", "la02", "la03", "la04", "la05"} if csp.COMPILED else {"ft06"}
    for row in known("jobshop"):
        jobs, is_quick = jobshop.read(row["path"]), row["path"].stem in quick
        found = jobshop.solve(jobs, time_limit=None if is_quick else 0)
        check(jobs, found)
        assert found.optimal == is_quick
        best = int(row["optimal_makespan"])
        assert found.makespan == best if is_quick else found.makespan >= best


@pytest.mark.parametrize(
    "text",
    [
        "# two jobs\n2 2\nmachine, time\n0 3 1 2\n1 4 0 1",
        " +++++\n instance 2\n a 2x2 (Table 3)\n 2\t2\n\n0,3, 1,2,\n1;4;0;1.0 # last\n+++\nEOF",
        TAILLARD,
        "2 2\nMachines\n0 1\n1 0\nTimes\n3 2\n4 1",
        "2 2\n3 2\n4 1\n\n1 2\n2 1",
        "2 2\n1 3 2 2\n2 4 1 1",
        "2 2\n(0,3) (1,2)\n(1,4) (0,1)",
        "Job 1: (0, 3), (1, 2)\nJob 2: (1, 4), (0, 1)",
        "jobs = [\n  [(0, 3), (1, 2)],  # first\n  [(1, 4), (0, 1)],\n]",
        "[[[0, 3], [1, 2]], [[1, 4], [0, 1]]]",
    ],
)
@pytest.mark.filterwarnings("error")
def test_ways_to_write_a_shop(text):
    assert jobshop.parse(text) == TWO


@pytest.mark.parametrize("header", ["2 2", "2\t2\t1.33"])
def test_a_flexible_shop(header):
    jobs = jobshop.parse(f"{header}\n2 2 1 3 2 5 1 2 2\n1 1 2 4\n")
    assert jobs == [[[(0, 3), (1, 5)], [(1, 2)]], [[(1, 4)]]]


def test_the_name_of_a_file_settles_whether_it_is_flexible(tmp_path):
    (tmp_path / "a.fjs").write_text(text := "1 2\n1 1 2 5")
    assert jobshop.read(tmp_path / "a.fjs") == [[[(1, 5)]]]
    with pytest.warns(UserWarning, match="line 1: read as a shop with no choice"):
        assert jobshop.parse(text) == [[(0, 1), (1, 5)]]


def test_one_of_several_instances():
    text = "Two, from 1963\n instance a1\n+++\n1 1\n0 7\n+++\n instance b2\n2 2\n0 3 1 2\n1 4 0 1"
    assert jobshop.parse(text, instance="a1") == [[(0, 7)]]
    assert jobshop.parse(text, instance="B2") == TWO
    assert jobshop.parse(TAILLARD.replace("4 1", "5 1") + TAILLARD, instance="2") == TWO
    for name, cause in [(None, "there are 2 instances"), ("c", "no instance named 'c'")]:
        with pytest.raises(FileError, match=f"{cause}; give --instance .* one of a1, b2"):
            jobshop.parse(text, instance=name)


@pytest.mark.parametrize(
    "text", ["first 0 3 1 2\n1 1\n0 7", "1 1\n0 7\nM0:3 M1:2", "(0,3)\n1 1\n0 7"]
)
def test_no_job_is_lost_in_silence(text):
    with pytest.warns(UserWarning, match="looks? like data"):
        assert jobshop.parse(text) == [[(0, 7)]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# nothing", "no line 'JOBS MACHINES'; .*OR-Library.*Taillard.*pairs.*fjs"),
        ("1 2 1.5\n2 1 1 3 2 1 4 2", "line 2: a flexible job of 2 steps ends in step 2"),
        ("1 2 1.5\n1 1 1 3 9", "line 2: numbers follow"),
        ("1 2 1.5\n1 1 3 3", "line 2: a machine .* 1 to 2, not '3'"),
        ("2 2 1.5\n1 1 1 3", "line 1: 2 jobs are declared, but 1"),
        (TAILLARD[:-4], "line 2: 2 jobs are declared, but 1"),
        ("0 3 1 2", "line 1: expected 'JOBS MACHINES'"),
        ("1000000000 2", "line 1: the number of jobs"),
        ("1 10000\n" + "0 1 " * 10_001, "10,001 steps"),
        ("2 1\n0 3", "line 1: 2 jobs are declared, but"),
        ("1 1\n0 3\n0 4", "line 3: more jobs"),
        ("1 2\n0 3 1", "line 2: .*this one has 3 numbers"),
        ("1 2\n0 3 2 3", "line 2: a machine .* 0 to 1, not '2'"),
        ("1 1\n0 -3", "line 2: a duration"),
        ("1 1\n0 2.5", "line 2: a duration"),
    ],
)
def test_broken_files(text, cause):
    with pytest.raises(FileError, match=cause):
        jobshop.parse(text)


@pytest.mark.parametrize(
    "text",
    [
        "jobs = [\n [(0, 3),\n  (1, 2)],  # first\n [(1, 4),\n  (0, 1)]]",
        json.dumps({"jobs": TWO}, indent=2),
        "[draft\n2 2\ninstance a\n0 3 1 2\n1 4 0 1",
        "Job 1 (1,3) (2,2)\nJob 2 (2,4) (1,1)",
        "2 2\nMachine order:\n1 2\n2 1\nProcessing times:\n3 2\n4 1",
    ],
)
@pytest.mark.filterwarnings("error")
def test_wrapped_and_labelled_jobs(text):
    assert jobshop.parse(text) == TWO


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(0,3) (1,2)\n(1,4) (0,x)", "line 2: expected .*'0,x'"),
        ("(0,3) (1,2)\n(1,4) (0,1", "line 2: expected .*'0,1'"),
        ("[[(0,3), (1,2)],\n[(1,4)", "line 1: .*cut short"),
        ("[[[(3,0), (1,1)], [(2,0)]], [[(1,1)]]]", "line 1: .*deeper"),
    ],
)
def test_a_slip_among_pairs(text, cause):
    with pytest.raises(FileError, match=cause):
        jobshop.parse(text)


def test_pairs_with_letters_are_not_skipped_in_silence():
    with pytest.warns(UserWarning, match="line 2: .* looks like data"):
        jobshop.parse("(0,3) (1,2)\n(M1,4) (M0,1)")


def test_instances_of_pairs_are_not_run_together():
    text = "instance a\n(0,7) (1,7)\ninstance b\n(0,3) (1,2)\n(1,4) (0,1)"
    assert jobshop.parse(text, instance="b") == TWO


@pytest.mark.parametrize("counts", [("", "", ""), ("3 ", "1 ", "4 ")])
@pytest.mark.filterwarnings("error")
def test_jobs_that_differ_in_length(counts):
    jobs = jobshop.parse("3 3\n{}0 3 1 2 2 2\n{}1 4\n{}2 3 0 2 2 1 0 1".format(*counts))
    assert jobs == [[(0, 3), (1, 2), (2, 2)], [(1, 4)], [(2, 3), (0, 2), (2, 1), (0, 1)]]
    assert jobshop.solve(jobs).makespan == 8


def test_one_short_job_may_be_cut_short():
    with pytest.warns(UserWarning, match="line 3: only this job .*cut short"):
        assert jobshop.parse("2 2\n0 3 1 2\n1 4") == [TWO[0], [(1, 4)]]


NAMED = [[{"machine": m, "duration": d} for m, d in job] for job in TWO]


@pytest.mark.parametrize(
    "shop",
    [
        NAMED,
        {"name": "shop #1 (2, 2)", "machines": 2, "jobs": NAMED},
        {"jobs": [{"id": j, "operations": job} for j, job in enumerate(NAMED)]},
        {"duration_matrix": [[3, 2], [4, 1]], "machines_matrix": [[0, 1], [1, 0]], "metadata": {}},
        {"Machines": [[1, 2], [2, 1]], "Processing times": [[3, 2], [4, 1]]},
    ],
)
@pytest.mark.parametrize("indent", [None, 1])
def test_shops_as_json(shop, indent):
    assert jobshop.parse(json.dumps(shop, indent=indent)) == TWO


def test_a_flexible_shop_as_json():
    assert jobshop.parse(json.dumps({"jobs": [[NAMED[0], [1, 4]]]})) == [[TWO[0], [(1, 4)]]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps({"jobs": TWO, "setup_times": [[0, 1], [1, 0]]}), "'setup_times' cannot be"),
        (json.dumps({"jobs": TWO, "after": [[0, 1]]}), "'after' cannot be used"),
        ('[[{"machine": 0, "duration": 1, "release": 4}]]', "'release' cannot be used"),
        ('[[{"machine": 0, "length": 1}]]', "key 'length' is unknown; .*duration"),
        ('{"jobs": [[[0, 3]],\n[[1, 4', "line 2: this JSON is broken"),
        ("2 2\n0 3 1 2\n1 4 0 1\nSetup times\n0 1\n1 0", "line 4: 'Setup times' cannot be used"),
        (f"jobs = {TWO}\nprecedences = [(0, 1)]", "line 2: 'precedences .* cannot be used"),
        ("2 2\n0 3 1 2\n1 4 0 1\n\n0 1\n1 0", "line 5: .*set-up times"),
        ("2 2\n2 1 1 3 1 2 2\n1 2 1 4 2 5\n\n0 1 1\n1 0 1", "line 5: .*set-up times"),
        ("3 2 2\n0 2\n1 2\n1 0 3\n1 1 4\n2 0 1 1 2", "line 1: .*graph of precedences"),
        (f"jobs = {TWO}\narcs = [(0, 1)]", "line 2: 'arcs .* cannot be used"),
        ("job,machine,duration\n0,0,3\n0,1,2", "line 2: a table with a row for each step"),
        ("2 4\n3 2 1 2\n1 1 2 3", "line 2: .*no table of machines"),
    ],
)
def test_a_shop_that_cannot_be_read_gets_the_true_cause(text, cause):
    with pytest.raises(FileError, match=cause):
        jobshop.parse(text)


@pytest.mark.parametrize("label", ["#{}:", "#{}", "Job #{}:", "job #{}"])
def test_a_numbered_job_is_no_comment(label):
    assert jobshop.parse(f"{label} (0,3) (1,2)\n{label} (1,4) (0,1) #2".format(1, 2)) == TWO


def test_json_as_people_edit_it():
    text = f'// mine\nshop = {{\n"jobs": {json.dumps(NAMED)},  # both\n}}'
    assert jobshop.parse(text) == TWO
