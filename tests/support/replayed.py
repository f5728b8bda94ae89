"""Small models whose searches are worth replaying, each for a reason of its own."""

from enum import Enum
from fractions import Fraction

import csp

ITEMS = ("tent", "stove", "rope", "lamp", "map")
WEIGHTS, WORTHS, CAPACITY = (7, 5, 4, 3, 1), (11, 8, 7, 4, 2), 12
BORDERS = ("WA-NT", "WA-SA", "NT-SA", "NT-Q", "SA-Q", "SA-NSW", "Q-NSW", "NSW-WA")


def total(amounts, taken):
    return sum(amount * x for amount, x in zip(amounts, taken, strict=True))


def knapsack(aim="worth"):
    model = csp.Model()
    taken = [model.bool_var(name) for name in ITEMS]
    model.add(total(WEIGHTS, taken) <= CAPACITY, name="weight")
    worth = total(WORTHS, taken)
    goals = {"worth": [worth], "thirds": [worth * Fraction(1, 3)], "both": [sum(taken), worth]}
    model.maximize(*goals[aim])
    return model


def colouring(colours=("red", "green", "blue")):
    """Four of its regions all touch, so three colours are too few."""
    model = csp.Model()
    names = dict.fromkeys(name for border in BORDERS for name in border.split("-"))
    regions = {name: model.var(colours, name) for name in names}
    for border in (*BORDERS, "WA-Q"):
        first, second = border.split("-")
        model.add(regions[first] != regions[second], name=border)
    return model


def cycle(size=5):
    model = csp.Model()
    x, y, z = (model.var(range(size), name) for name in "xyz")
    model.add(x < y, y < z, z < x)
    return model


def wishes():
    """Its search chooses which wishes come true. One rule's name begins like a search's own."""
    model = csp.Model()
    xs = model.vars(3, range(4), "x")
    model.add(csp.all_different(xs), name="the seats differ")
    model.prefer(xs[0] == 1, weight=3)
    model.prefer(xs[1] == 1, weight=4)
    model.prefer(xs[1] > xs[2] + 1, weight=2, priority=-1)
    return model


def shop():
    """Its search decides the order of tasks, which no variable of the model holds."""
    model = csp.Model()
    tasks = [
        model.task(range(14), length, name)
        for name, length in zip("abcd", (3, 2, 4, 2), strict=True)
    ]
    model.add(csp.no_overlap(tasks[:3]), name="lathe")
    model.add(csp.no_overlap(tasks[1:]), name="drill")
    model.add(tasks[3].before(tasks[0]), name="d first")
    model.minimize(csp.maximum(task.end for task in tasks))
    return model


def logic():
    """Its nogoods speak of comparisons, counts and products."""
    model = csp.Model()
    xs = model.vars(5, range(4), "x")
    model.add((a + b == 3) | (a * c >= 4) for a, b, c in zip(xs, xs[1:], xs[2:], strict=False))
    model.add(sum(x == 2 for x in xs) + abs(xs[0] - xs[4]) == 3, name="twos")
    model.add(csp.all_different(xs[i] + xs[i + 1] for i in range(3)), name="sums")
    model.minimize(xs[0] * xs[1] - 2 * xs[2] + csp.maximum(xs[3:]))
    return model


def packing():
    """Its rule and its objective share each `item == "pack"`, and it learns long nogoods."""
    model = csp.Model()
    packed = [model.var(["pack", "leave"], f"item {k}") == "pack" for k in range(15)]
    weights = [11 + 7 * k % 19 for k in range(15)]
    model.add(total(weights, packed) <= 130, name="weight")
    model.maximize(total([weight + 5 + k % 3 for k, weight in enumerate(weights)], packed))
    return model


class Shift(Enum):
    DAY = 1
    NIGHT = 2
    OFF = 3


def roster():
    """Its soft rules share their conditions with its hard ones, and its values are an `Enum`'s."""
    model = csp.Model()
    staff = {name: model.vars(3, list(Shift), name) for name in ("Ann", "Bob", "Cy")}
    for day, shifts in enumerate(zip(*staff.values(), strict=True)):
        for shift in (Shift.DAY, Shift.NIGHT):
            model.add(sum(x == shift for x in shifts) == 1, name=f"one on {shift.name} {day}")
    for weight, (name, shifts) in enumerate(staff.items(), 1):
        model.prefer([x == Shift.DAY for x in shifts], weight=weight, name=f"{name} likes days")
        model.prefer(sum(x == Shift.OFF for x in shifts) >= 1, weight=2, name=f"{name} rests")
    return model
