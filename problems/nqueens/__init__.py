"""N-Queens: place n queens on an n by n board so that none attacks another.

Start reading at definition.py. Listing, finding and recording boards all build on it.
"""

from typing import TYPE_CHECKING

from csp._lazy import export_lazily  # first: `csp` decides whether compiled modules are loaded
from problems.nqueens.boards.pictures import svg
from problems.nqueens.definition import model
from problems.nqueens.listing import solutions, solve
from problems.nqueens.methods import METHODS
from problems.nqueens.position import obstacle

if TYPE_CHECKING:
    from problems.nqueens.boards.checking import check
    from problems.nqueens.boards.reading import parse, read
    from problems.nqueens.counting.counter import count
    from problems.nqueens.finding.finder import find
    from problems.nqueens.recording import record
    from problems.nqueens.replaying import replay
    from problems.nqueens.sampling.estimator import Estimate, estimate
    from problems.nqueens.sampling.sampler import NoBoard, sample
else:
    export_lazily(
        globals(),
        {
            "check": "boards.checking",
            "parse": "boards.reading",
            "read": "boards.reading",
            "count": "counting.counter",
            "find": "finding.finder",
            "record": "recording",
            "replay": "replaying",
            "Estimate": "sampling.estimator",
            "estimate": "sampling.estimator",
            "NoBoard": "sampling.sampler",
            "sample": "sampling.sampler",
        },
    )


__all__ = [
    "METHODS",
    "Estimate",
    "NoBoard",
    "check",
    "count",
    "estimate",
    "find",
    "model",
    "obstacle",
    "parse",
    "read",
    "record",
    "replay",
    "sample",
    "solutions",
    "solve",
    "svg",
]
