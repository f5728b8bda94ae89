"""Energy and completion-time cuts keep every schedule, and give the bounds that they should."""

from itertools import product
from random import Random

import pytest

import csp
from tests.support.learning import SEEDS
from tests.support.relaxed import Relaxed, check_cuts_for_any_point

KINDS = ["machine", "set-ups", "cumulative", "rectangles", "alternatives", "no idle time"]


def some_task(random, model):
    duration = random.choice([random.randint(0, 3), random.randint(1, 3), [1, 3], [0, 2]])
    first = random.randint(-1, 1)
    return model.task(range(first, first + 4), duration, optional=random.random() < 0.25)


def schedule(kind, random):
    model = csp.Model()
    if kind == "no idle time":  # so that the cuts are tight
        lengths, capacity = random.choices([2, 4], k=4), random.randint(1, 2)
        end = sum(lengths) // capacity + capacity - 1
        tasks = [model.task(range(end - length + 1), length) for length in lengths]
        model.add(csp.cumulative(tasks, [1] * 4, capacity))
        model.minimize(sum(task.start for task in tasks))
        return model
    tasks = [some_task(random, model) for _ in range(3)]
    if kind == "machine":
        model.add(csp.no_overlap(tasks))
    elif kind == "set-ups":
        model.add(csp.no_overlap(tasks, setup=[random.choices(range(3), k=3) for _ in tasks]))
    elif kind == "cumulative":
        demands = [random.choice([1, 2, 3 - task.duration, model.var(range(3))]) for task in tasks]
        model.add(csp.cumulative(tasks, demands, random.choice([2, 3, model.var(range(4))])))
    elif kind == "rectangles":
        sides = [model.task(range(random.randint(1, 2)), random.randint(1, 2)) for _ in tasks]
        model.add(csp.no_overlap_2d(tasks, sides))
    else:
        tasks = [model.task(range(5), range(1, 4)) for _ in tasks]
        ways = [[model.task(range(5), n, optional=True) for n in (1, 3)] for _ in tasks]
        model.add(map(csp.alternative, tasks, ways))
        model.add(csp.no_overlap(machine) for machine in zip(*ways, strict=True))
    if random.random() < 0.3:
        model.add(tasks[0].before(tasks[1]))
    last = model.var(range(-1, 9))
    model.add(csp.implies(task.present, task.end + random.randint(-1, 1) <= last) for task in tasks)
    model.minimize(random.choice([last, last + sum(task.start for task in tasks)]))
    return model


@pytest.mark.parametrize("batch", SEEDS)
@pytest.mark.parametrize("kind", KINDS)
def test_cuts_for_any_point(kind, batch):
    cuts = 0
    for seed in range(6 * batch, 6 * batch + 6):
        random = Random(seed)
        relaxed = Relaxed(schedule(kind, random), presolve=seed % 2 == 0)
        if relaxed.linear is not None and relaxed.linear.energies is not None:
            cuts += check_cuts_for_any_point(relaxed, random, lambda b: b.model.energies.cuts())
    assert cuts or batch


def root_bound(model):
    relaxed = Relaxed(model, presolve=True, room=20_000)
    assert relaxed.solve_root()
    return relaxed.objective.min


def test_rectangles_that_may_turn_need_their_area():
    model, sides = csp.Model(), list(product([3, 5, 8], [2, 7]))
    across, along = [], []
    for w, h in sides:
        is_turned = model.bool_var()
        across.append(model.task(range(9), csp.if_then_else(is_turned, h, w)))
        along.append(model.task(range(50), csp.if_then_else(is_turned, w, h)))
    model.add(csp.no_overlap_2d(across, along), (task.end <= 9 for task in across))
    model.minimize(csp.maximum(task.end for task in along))
    assert root_bound(model) == sum(w * h for w, h in sides) // 9


def test_alternative_machines_share_the_work():
    """The quick machine does two thirds of the 12 jobs, which are ready at 5."""
    model = csp.Model()
    jobs = [model.task(range(5, 200), [10, 20]) for _ in range(12)]
    ways = [[model.task(range(200), n, optional=True) for n in (10, 20)] for _ in jobs]
    model.add(map(csp.alternative, jobs, ways), map(csp.no_overlap, zip(*ways, strict=True)))
    model.minimize(csp.maximum(job.end for job in jobs))
    assert root_bound(model) == 5 + 8 * 10


def test_completion_times_come_near_smiths_rule():
    model, jobs = csp.Model(), [(3, 9), (5, 8), (4, 5), (9, 7), (8, 3), (7, 1)]  # in the best order
    tasks = [model.task(range(50), length) for length, _ in jobs]
    model.add(csp.no_overlap(tasks))
    model.minimize(sum(weight * task.end for (_, weight), task in zip(jobs, tasks, strict=True)))
    best = sum(weight * sum(p for p, _ in jobs[: k + 1]) for k, (_, weight) in enumerate(jobs))
    assert 0.98 * best <= root_bound(model) <= best
