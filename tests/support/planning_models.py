"""Seeded planning models of any size, too large for brute force. All of them minimise."""

from itertools import combinations, pairwise, permutations
from math import ceil, dist
from random import Random

import csp


def dot(weights, xs):
    return sum(weight * x for weight, x in zip(weights, xs, strict=True))


def knapsack(model, random, size, price):
    taken = model.vars(size, range(2))
    rows = [[random.randint(5, 60) for _ in taken] for _ in range(3)]
    for row in rows:
        model.add(dot(row, taken) <= sum(row) // 2)
    return -dot([price(sum(column), sum(column) + 30) for column in zip(*rows, strict=True)], taken)


def cover(model, random, size, price):
    chosen = model.vars(size, range(2))
    for _ in range(2 * size):
        model.add(sum(random.sample(chosen, 4)) >= 1)
    return dot([price(10, 30) for _ in chosen], chosen)


def fixed_charges(model, random, size, price):
    is_open = model.vars(size // 2, range(2))
    demands = [random.randint(5, 30) for _ in range(size)]
    flows = [[model.var(range(demand + 1)) for demand in demands] for _ in is_open]
    for customer, demand in enumerate(demands):
        model.add(sum(row[customer] for row in flows) == demand)
    for row, flag in zip(flows, is_open, strict=True):
        model.add(sum(row) <= random.randint(60, 120) * flag)
    transport = sum(price(1, 9) * flow for row in flows for flow in row)
    return transport + dot([price(80, 200) for _ in is_open], is_open)


def lot_sizing(model, random, size, price):
    cost, stock = 0, 0
    for _ in range(size):
        made, runs, left = model.var(range(101)), model.var(range(2)), model.var(range(200))
        model.add(csp.implies(runs == 0, made == 0))
        model.add(stock + made - random.randint(10, 60) == left)
        cost, stock = cost + price(80, 160) * runs + price(1, 3) * made + left, left
    return cost


def _circuit(model, random, stops, depots, price):
    spots = [(random.randrange(100), random.randrange(100)) for _ in range(stops)]
    spots += [(50, 50)] * depots
    after = model.vars(len(spots), range(len(spots)))
    model.add(csp.circuit(after))
    lengths = [[ceil(dist(a, b)) for b in spots] for a in spots]
    prices = [[price(length, length) for length in row] for row in lengths]
    return after, sum(map(csp.element, prices, after))


def tour(model, random, size, price):
    return _circuit(model, random, size, 0, price)[1]


def routes(model, random, size, price):
    after, cost = _circuit(model, random, size, 3, price)
    demands = [random.randint(5, 25) for _ in range(size)]
    loads = [model.var(range(demand, sum(demands) // 3 + 18)) for demand in demands]
    for i, j in permutations(range(size), 2):
        model.add(csp.implies(after[i] == j, loads[j] >= loads[i] + demands[j]))
    return cost


def flexible_shop(model, random, size, price):
    horizon, tasks, spent = 60 * size, [[] for _ in range(3)], 0
    makespan = model.var(range(horizon))
    for _ in range(size):
        starts = model.vars(3, range(horizon))
        for start, following in pairwise([*starts, makespan]):
            machine, times = model.var(range(3)), [random.randint(3, 19) for _ in range(3)]
            model.add(start + csp.element(times, machine) <= following)
            spent += csp.element([price(0, 3) for _ in times], machine)
            for number, time in enumerate(times):
                tasks[number].append(csp.Task(start, time, present=machine == number))
    for group in tasks:
        model.add(csp.no_overlap(group))
    for a, b in combinations(tasks[0], 2):
        model.add(a.before(b, gap=2) | b.before(a, gap=3))
    return price(5, 5) * makespan + spent


KINDS = {
    each.__name__: each
    for each in (knapsack, cover, fixed_charges, lot_sizing, tour, routes, flexible_shop)
}


def planning_model(kind, size, seed, unit=1):
    """Prices are multiples of `unit` but for their last digit, which floats lose if it is large."""
    model, random = csp.Model(), Random(f"{kind} {size} {seed}")

    def price(low, high):
        return unit * random.randint(low, high) + random.randrange(min(unit, 10))

    model.minimize(KINDS[kind](model, random, size, price))
    return model


def overbooked(shifts=21, nurses=5):
    """One shift more than the nurses may work, which only a sum of all constraints shows."""
    model = csp.Model()
    works = [model.vars(nurses, range(2)) for _ in range(shifts)]
    model.add(sum(shift) == 1 for shift in works)
    model.add(sum(nurse) <= (shifts - 1) // nurses for nurse in zip(*works, strict=True))
    return model
