"""Models for the tests of the textbooks' searches."""

from itertools import combinations, product
from random import Random

from hypothesis import strategies as st

import csp


def random_network(seed):
    """A model, and its domains and constraints as plain data. Some constraints are unary or
    ternary, and some share their variables."""
    random = Random(seed)
    pool = random.choice([[0, 1, 2, 3], ["a", "b", "c", 7], [-5, 0, 100, 10**6]])
    domains = [random.sample(pool, random.randint(1, 3)) for _ in range(random.randint(3, 7))]
    model, constraints = csp.Model(), []
    xs = [model.var(values, f"x{i}") for i, values in enumerate(domains)]
    for _ in range(random.randint(2, 8)):
        scope = tuple(random.sample(range(len(xs)), random.choice([1, 2, 2, 2, 2, 3, 3])))
        if len(scope) == 3 and random.random() < 0.3:
            model.add(csp.all_different(xs[x] for x in scope))
            constraints += [(pair, lambda a, b: a != b) for pair in combinations(scope, 2)]
            continue
        rows = {row for row in product(pool, repeat=len(scope)) if random.random() < 0.78}
        constraints.append((scope, lambda *row, rows=rows: row in rows))
        model.add(csp.predicate(constraints[-1][1], [xs[x] for x in scope]))
    return model, domains, constraints


def parity_network(seed):
    """Rules on parities prune late, so their dead ends lie far below the choices to blame."""
    random = Random(seed)
    domains = [list(range(random.choice([2, 2, 2, 3]))) for _ in range(8)]
    model, constraints = csp.Model(), []
    xs = [model.var(values) for values in domains]
    for _ in range(6):
        scope, odd = tuple(random.sample(range(8), random.choice([2, 3, 3]))), random.randrange(2)
        constraints.append((scope, lambda *row, odd=odd: sum(row) % 2 == odd))
        model.add(sum(xs[x] for x in scope) % 2 == odd)
    return model, domains, constraints


networks = st.integers(0, 10**6).map(random_network)


def queens(n, style="all_different"):
    model = csp.Model()
    q = model.vars(n, range(n), "q")
    pairs = [(q[i], q[j], j - i) for i, j in combinations(range(n), 2)]
    if style == "all_different":
        model.add(csp.all_different(x + slope * i for i, x in enumerate(q)) for slope in (0, 1, -1))
    elif style == "pairs":
        model.add([a != b, a != b + gap, a != b - gap] for a, b, gap in pairs)
    elif style == "abs":
        model.add(csp.all_of((a != b) & (abs(a - b) != gap) for a, b, gap in pairs))
    elif style == "no attack":
        model.add(~csp.any_of((a == b) | (abs(a - b) == gap) for a, b, gap in pairs))
    else:
        for a, b, gap in pairs:
            model.add(csp.predicate(lambda a, b, gap=gap: abs(a - b) not in (0, gap), [a, b]))
    return model


def mixed_model():
    """Has a set, a task, labels, a Boolean, a division, a soft rule and an objective."""
    model = csp.Model()
    bag, job = model.set_var([1, 2], "bag"), model.task(range(3), 2, "job", optional=True)
    hat, is_late = model.var(["red", "blue"], "hat"), model.bool_var("is_late")
    model.add(is_late == (job.end > 3), csp.implies(hat == "red", bag.contains(job.start)))
    model.add(2 // bag.size == 2, job.present | is_late)
    model.prefer(hat == "blue")
    model.minimize(job.start)
    return model
