"""Dispatching on its own: its schedules keep the rules, and on small shops it finds the best."""

from itertools import combinations, pairwise, permutations
from random import Random
from threading import Event

import pytest

import csp
from csp import Task
from csp.solve.dispatching import Dispatching
from csp.tuning import TUNING
from tests.support.effort import EFFORT

HORIZON = range(60)


def machine(model, random, objective, **options):
    tasks = [model.task(range(random.randrange(6), 60), random.randint(1, 6)) for _ in range(5)]
    model.add(csp.no_overlap(tasks, **options))
    dues = [random.randrange(3, 18) for _ in tasks]
    lateness = [task.end - due for task, due in zip(tasks, dues, strict=True)]
    model.minimize(sum(random.randint(1, 4) * objective(late) for late in lateness))


def tardiness(model, random):
    machine(model, random, lambda late: csp.maximum(late, 0))


def earliness_too(model, random):
    machine(model, random, abs)


def setups(model, random):
    setup = [[random.choice([0, 1, 9]) for _ in range(5)] for _ in range(5)]
    machine(model, random, lambda late: late, setup=setup)


def job_shop(model, random, keep_apart=csp.no_overlap):
    jobs = [[model.task(HORIZON, random.randint(1, 6)) for _ in range(3)] for _ in range(3)]
    model.add(a.before(b, gap=random.randint(0, 1)) for job in jobs for a, b in pairwise(job))
    routes = [random.sample(job, 3) for job in jobs]
    model.add(keep_apart(tasks) for tasks in zip(*routes, strict=True))
    makespan = model.var(HORIZON)
    model.add(job[-1].end <= makespan for job in jobs)
    model.minimize(makespan)


def disjunctions(model, random):
    job_shop(model, random, lambda on: [a.before(b) | b.before(a) for a, b in combinations(on, 2)])


def big_m(model, random):
    def keep_apart(tasks):
        for a, b in combinations(tasks, 2):
            is_first = model.bool_var()
            yield a.end <= b.start + 100 * (1 - is_first)
            yield b.end <= a.start + 100 * is_first

    job_shop(model, random, keep_apart)


def alternatives(model, random):
    whole = [model.task(HORIZON, range(9)) for _ in range(4)]
    on = [[model.task(HORIZON, random.randint(1, 8), optional=True) for _ in whole] for _ in "ab"]
    model.add(csp.alternative(task, ways) for task, *ways in zip(whole, *on, strict=True))
    model.add(whole[0].before(whole[1]), map(csp.no_overlap, on))
    model.minimize(sum(task.end for task in whole))


def project(model, random):
    is_rushed = [model.bool_var() for _ in range(5)]
    tasks = [model.task(HORIZON, random.randint(3, 6) - 2 * rush) for rush in is_rushed]
    demands = [random.randint(1, 3) + rush for rush in is_rushed]
    model.add(csp.cumulative([*tasks, Task(2, 3)], [*demands, 2], 4), sum(is_rushed) <= 2)
    model.add(tasks[0].before(tasks[1]), tasks[1].start <= tasks[0].end + 2)
    model.minimize(csp.maximum(task.end for task in tasks))


def calendar(model, random):
    hours = [hour for hour in HORIZON if hour % 8 < 5]
    tasks = []
    for work in random.choices(range(1, 5), k=4):
        spans = {hour: hours[k + work - 1] + 1 - hour for k, hour in enumerate(hours[:-4])}
        start = model.var(list(spans))
        tasks.append(Task(start, csp.element([spans.get(hour, 0) for hour in HORIZON], start)))
    model.add(csp.no_overlap(tasks), tasks[2].before(tasks[0]), tasks[1].start % 4 == 3)
    model.minimize(sum(random.randint(1, 4) * task.end for task in tasks))


def shifts(model, random):
    shop = csp.Calendar((day + 5, day + 8) for day in range(0, 60, 8))
    works = [random.randint(1, 4), range(2, 5), random.randint(1, 7), random.randint(1, 7)]
    tasks = [model.task(HORIZON, w, calendar=shop, pauses=k > 0) for k, w in enumerate(works)]
    drying = model.task(HORIZON, 6, calendar=csp.Calendar([(9, 14)]), pauses=True)
    model.add(csp.no_overlap(tasks), tasks[2].before(drying), drying.before(tasks[0]))
    model.minimize(sum(random.randint(1, 4) * task.end for task in tasks) - 5 * tasks[1].work)


def machines_with_own_hours(model, random):
    whole = [model.task(HORIZON, range(30)) for _ in range(4)]
    on = [
        [model.task(HORIZON, random.randint(1, 6), optional=True, **options) for _ in whole]
        for options in (
            {"calendar": csp.Calendar([(3, 5), (9, 20)]), "pauses": True},
            {"calendar": csp.Calendar([(0, 2), (7, 8), (12, 15)])},
        )
    ]
    model.add(csp.alternative(task, ways) for task, *ways in zip(whole, *on, strict=True))
    model.add(whole[0].before(whole[1]), map(csp.no_overlap, on))
    model.minimize(sum(task.end for task in whole))


def selection(model, random):
    tasks = [model.task(range(9), random.randint(2, 5), optional=True) for _ in range(6)]
    model.add(csp.no_overlap(tasks))
    model.maximize(sum(random.randint(1, 9) * task.present for task in tasks))


def strip(model, random):
    sides = [(random.randint(2, 6), random.randint(2, 6), model.bool_var()) for _ in range(4)]
    along = [model.task(range(16), csp.if_then_else(turn, a, b)) for a, b, turn in sides]
    across = [model.task(range(20), csp.if_then_else(turn, b, a)) for a, b, turn in sides]
    model.add(csp.no_overlap_2d(along, across), (task.end <= 9 for task in across))
    model.minimize(csp.maximum(task.end for task in along))


SHOPS = [tardiness, earliness_too, setups, job_shop, disjunctions, big_m, alternatives, project]
SHOPS += [calendar, shifts, machines_with_own_hours, selection, strip]


@pytest.mark.parametrize("seed", range(2 * EFFORT))
@pytest.mark.parametrize("state", SHOPS)
def test_it_reaches_the_optimum_and_the_engine_accepts_each_schedule(state, seed, monkeypatch):
    model, stop, members = csp.Model(), Event(), []
    state(model, Random(seed))
    optimum = model.solve(restarts=False).objective

    def choose_dispatching(portfolio):
        members[:] = [each for each in portfolio.members if isinstance(each, Dispatching)]
        assert members[0].trust == 1
        assert members[0].work < 1e8
        portfolio.current = members[0]
        return members[0]

    monkeypatch.setattr("csp.search.portfolio.sharing.Portfolio.choose", choose_dispatching)
    monkeypatch.setattr("csp.search.portfolio.optimiser.other_members", lambda *_: [])
    monkeypatch.setattr("csp.tuning.Scheduling.turn_work", 20_000)
    result = model.solve(on_solution=lambda s: s.objective == optimum and stop.set(), stop=stop)
    assert result.objective == optimum


def first_solution(model):
    found, stop = [], Event()
    result = model.solve(on_solution=lambda s: (found.append(s), stop.set()), stop=stop)
    return found[0], result.stats


def test_weighted_shortest_processing_time_is_found_from_the_objective():
    model, random = csp.Model(), Random(0)
    jobs = [
        (random.randint(1, 9), random.randint(1, 9)) for _ in range(TUNING.scheduling.many_times)
    ]
    tasks = [model.task(range(500), length) for length, _ in jobs]
    model.add(csp.no_overlap(tasks))
    model.minimize(sum(weight * task.end for task, (_, weight) in zip(tasks, jobs, strict=True)))
    now = cost = 0
    for length, weight in sorted(jobs, key=lambda job: job[0] / job[1]):
        now += length
        cost += weight * now
    assert first_solution(model)[0].objective == cost


def test_many_tasks_with_setups_get_a_schedule_without_search():
    model, random = csp.Model(), Random(0)
    tasks = [model.task(range(3000), random.randint(1, 9)) for _ in range(70)]
    setup = {pair: random.randint(1, 30) for pair in permutations(range(70), 2)}
    model.add(csp.no_overlap(tasks, setup=setup))
    solution, stats = first_solution(model)
    done = sorted((solution[task], place) for place, task in enumerate(tasks))
    assert all(a.end + setup[i, j] <= b.start for (a, i), (b, j) in pairwise(done))
    assert stats.failures == 0


def dispatched(model):
    """The solution of dispatching's first turn, which comes before any search."""
    solution, stats = first_solution(model)
    assert stats.failures == 0
    assert model.check(solution) == []
    return solution


@pytest.mark.parametrize("pauses", [False, True])
def test_it_keeps_a_tight_stock_that_tasks_fill_as_they_end(pauses):
    random, model = Random(1), csp.Model()
    amounts = [random.randint(1, 5) for _ in range(20)]
    nights = csp.Calendar([(time, time + 8) for time in range(16, 999, 24)]) if pauses else None
    works = [random.randint(1, 9) for _ in amounts * 2]
    tasks = [model.task(range(999), work, calendar=nights, pauses=pauses) for work in works]
    makers, users = tasks[:20], tasks[20:]
    times = [task.end for task in makers] + [task.start for task in users]
    model.add(csp.no_overlap(makers), csp.no_overlap(users))
    model.add(csp.reservoir(times, amounts + [-each for each in amounts], 0, 10))
    model.minimize(csp.makespan(users))
    assert dispatched(model)[[task.work for task in tasks]] == works


def test_it_gives_the_events_of_a_stock_different_times():
    random, model = Random(1), csp.Model()
    changes = [sign * amount for amount in random.choices(range(1, 6), k=50) for sign in (1, -1)]
    random.shuffle(changes)
    times = model.vars(100, range(1000))
    model.add(csp.reservoir(times, changes, 0, 10), csp.all_different(times))
    model.minimize(csp.maximum(times))
    assert dispatched(model).objective == 99


def test_it_computes_the_duration_of_an_optional_task_whose_options_pause():
    model, nights = csp.Model(), csp.Calendar((day + 5, day + 8) for day in range(0, 999, 8))
    whole = [model.task(range(999), range(1, 999), optional=True) for _ in range(16)]
    options = {"optional": True, "calendar": nights, "pauses": True}
    on = [[model.task(range(999), 7, **options) for _ in whole] for _ in "ab"]
    model.add(csp.alternative(task, ways) for task, *ways in zip(whole, *on, strict=True))
    model.add(map(csp.no_overlap, on))
    model.minimize(csp.makespan(whole) + 999 * sum(~task.present for task in whole))
    assert dispatched(model).objective == 11 * 8 + 1  # each machine works for 11 days and an hour


def test_rules_that_read_the_objective_do_not_slow_the_set_up(monkeypatch):
    prepare, works = Dispatching.prepare, []

    def counted(member):
        before, annealing = member.rounds.store.work(), prepare(member)
        works.append(member.rounds.store.work() - before)
        return annealing

    monkeypatch.setattr(Dispatching, "prepare", counted)
    for count in (50, 200):
        model = csp.Model()
        tasks = [model.task(range(9999), 1 + k % 7) for k in range(count)]
        model.minimize(end := csp.makespan(tasks))
        model.add(csp.cumulative(tasks, [1] * count, 3), (task.end <= end for task in tasks))
        dispatched(model)
    assert works[1] < 5 * works[0]
