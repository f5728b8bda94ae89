"""Problems that are each written in several natural ways. The models are model-written.

A problem's module has `make_data(seed, size)`, its usual `SIZE`, a `TINY` size that is proved at
once, and its `SPELLINGS`. A spelling states the problem in a model, and returns a function that
reads the answer from a solution. `check(data, answer)` uses no solver: it asserts the rules and
returns the cost, which is minimised.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

import csp

PROBLEMS = ["cars", "tardiness", "roster", "tour", "vehicles", "packing", "exams", "project"]

Integers = NDArray[np.int64]
Reader = Callable[[csp.Solution], list[int]]


def distances(rng: np.random.Generator, places: int, side: int) -> Integers:
    """Between random points of a square. Rounding up keeps the triangle inequality."""
    points = rng.random((places, 2)) * side
    lengths: Integers = np.ceil(np.linalg.norm(points[:, None] - points, axis=2)).astype(np.int64)
    return lengths


def cycle_from_zero(successors: list[int]) -> list[int]:
    order = [0]
    for _ in successors[1:]:
        order.append(successors[order[-1]])
    return order
