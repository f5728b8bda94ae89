"""Cut rectangles, which may be turned, from the shortest length of a roll 125 wide. size = rectangles."""

# mypy: ignore-errors

from types import SimpleNamespace as Data

import numpy as np

SIZE, WIDTH = 50, 125


def make_data(seed, size):
    sides = np.random.default_rng(seed).integers(8, 56, (size, 2))
    return Data(n=size, sides=sides.tolist(), longest=int(2 * sides.prod(1).sum() // WIDTH + 55))


def build_unchoose(d):
    import csp

    m = csp.Model()
    turned = [m.bool_var() for _ in d.sides]
    across = [m.task(range(WIDTH), csp.if_then_else(t, h, w)) for t, (w, h) in zip(turned, d.sides)]
    along = [
        m.task(range(d.longest), csp.if_then_else(t, w, h)) for t, (w, h) in zip(turned, d.sides)
    ]
    m.add(csp.no_overlap_2d(across, along), (task.end <= WIDTH for task in across))
    m.minimize(csp.maximum(task.end for task in along))
    return m, lambda value: [
        (value(x.start), value(y.start), value(t)) for x, y, t in zip(across, along, turned)
    ]


def build_cpsat(d):
    from ortools.sat.python import cp_model

    m = cp_model.CpModel()
    turned = [m.new_bool_var("") for _ in d.sides]
    across, along = (
        [
            m.new_interval_var(
                m.new_int_var(0, most, ""),
                s[k] + (s[1 - k] - s[k]) * t,
                m.new_int_var(0, most, ""),
                "",
            )
            for t, s in zip(turned, d.sides)
        ]
        for k, most in enumerate((WIDTH, d.longest))
    )
    m.add_no_overlap_2d(across, along)
    m.add_max_equality(
        length := m.new_int_var(0, d.longest, ""), [task.end_expr() for task in along]
    )
    m.minimize(length)
    return m, lambda value: [
        (value(x.start_expr()), value(y.start_expr()), value(t))
        for x, y, t in zip(across, along, turned)
    ]


def check(d, placed):
    roll = np.zeros((WIDTH, d.longest + 60), int)
    for (x, y, turned), sides in zip(placed, d.sides):
        w, h = sides[::-1] if turned else sides
        assert 0 <= x <= WIDTH - w and y >= 0
        roll[x : x + w, y : y + h] += 1
    assert roll.max() == 1
    return roll.nonzero()[1].max() + 1
