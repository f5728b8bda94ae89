"""Nurse roster over 28 days: cover, sequences, fairness and wishes. size = nurses."""

# mypy: ignore-errors

from types import SimpleNamespace as Data

import numpy as np

SIZE = 30
DAYS = 28
SHIFTS = ["off", "early", "late", "night"]
BANNED = [("night", "early"), ("night", "late"), ("late", "early")]


def make_data(seed, size):
    rng = np.random.default_rng(seed)
    share = {"early": 0.25, "late": 0.2, "night": 0.13}
    need = {
        (t, s): round(size * f) - (t % 7 >= 5 and s != "night") * (size // 12)
        for t in range(DAYS)
        for s, f in share.items()
    }
    contract = [(16, 20) if n % 5 else (10, 14) for n in range(size)]
    wishes = [
        (n, int(t), SHIFTS[rng.choice(4, p=[0.6, 0.2, 0.1, 0.1])], int(rng.integers(1, 6)))
        for n in range(size)
        for t in rng.choice(DAYS, 8, replace=False)
    ]
    return Data(n=size, need=need, contract=contract, wishes=wishes, seniors=range(0, size, 3))


def build_unchoose(d):
    import csp

    m = csp.Model()
    x = m.vars((d.n, DAYS), SHIFTS, "x")
    for (t, s), need in d.need.items():
        m.add(csp.count([row[t] for row in x], s) >= need, name="cover")
        m.add(csp.any_of(x[n][t] == s for n in d.seniors), name="senior")
    for row, (low, high) in zip(x, d.contract):
        work = [v != "off" for v in row]
        m.add(sum(work) >= low, sum(work) <= high)
        m.add(csp.implies(row[t] == a, row[t + 1] != b) for t in range(DAYS - 1) for a, b in BANNED)
        m.add(csp.any_of(~w for w in work[t : t + 6]) for t in range(DAYS - 5))
        m.add(csp.any_of(v != "night" for v in row[t : t + 4]) for t in range(DAYS - 3))
        for a, b, c in zip(work, work[1:], work[2:]):
            m.add(a | ~b | c, ~a | b | ~c)  # no lone day on or off
        m.add(sum(work[t] | work[t + 1] for t in range(5, DAYS, 7)) <= 3)
    nights = [csp.count(row, "night") for row in x]
    m.minimize(10 * (csp.maximum(nights) - csp.minimum(nights)))
    for n, t, s, weight in d.wishes:
        m.prefer(x[n][t] == s, weight=weight)
    return m, lambda value: value(x)


def build_cpsat(d):
    from ortools.sat.python import cp_model

    m = cp_model.CpModel()
    x = [[{s: m.new_bool_var("") for s in SHIFTS} for _ in range(DAYS)] for _ in range(d.n)]
    for (t, s), need in d.need.items():
        m.add(sum(row[t][s] for row in x) >= need)
        m.add_bool_or(x[n][t][s] for n in d.seniors)
    for row, (low, high) in zip(x, d.contract):
        for day in row:
            m.add_exactly_one(day.values())
        work = [~day["off"] for day in row]
        m.add_linear_constraint(sum(work), low, high)
        for t in range(DAYS - 1):
            for a, b in BANNED:
                m.add_implication(row[t][a], ~row[t + 1][b])
        for t in range(DAYS - 5):
            m.add_bool_or(~w for w in work[t : t + 6])
        for t in range(DAYS - 3):
            m.add_bool_or(~day["night"] for day in row[t : t + 4])
        for a, b, c in zip(work, work[1:], work[2:]):
            m.add_bool_or(a, ~b, c)
            m.add_bool_or(~a, b, ~c)
        weekends = {t: m.new_bool_var("") for t in range(5, DAYS, 7)}
        for t, worked in weekends.items():
            m.add_max_equality(worked, work[t : t + 2])
        m.add(sum(weekends.values()) <= 3)
    nights = [sum(day["night"] for day in row) for row in x]
    most, least = m.new_int_var(0, DAYS, ""), m.new_int_var(0, DAYS, "")
    m.add_max_equality(most, nights)
    m.add_min_equality(least, nights)
    m.minimize(10 * (most - least) + sum(w * (1 - x[n][t][s]) for n, t, s, w in d.wishes))
    return m, lambda value: [[next(s for s in SHIFTS if value(day[s])) for day in row] for row in x]


def check(d, x):
    for (t, s), need in d.need.items():
        assert sum(row[t] == s for row in x) >= need and any(x[n][t] == s for n in d.seniors)
    for row, (low, high) in zip(x, d.contract):
        text = "".join("-" if s == "off" else "w" for s in row)
        assert low <= text.count("w") <= high and not any(
            p in text for p in ("wwwwww", "-w-", "w-w")
        )
        assert not set(zip(row, row[1:])) & set(BANNED) and "night" * 4 not in "".join(row)
        assert sum("w" in text[t : t + 2] for t in range(5, DAYS, 7)) <= 3
    nights = [row.count("night") for row in x]
    return 10 * (max(nights) - min(nights)) + sum(w for n, t, s, w in d.wishes if x[n][t] != s)
