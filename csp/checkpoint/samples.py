"""What the user's constraints answer on sample values.

A set counts by its members, so that `v in names` is the same in every process. `zip(names, values)`
is not, since the order of strings in a set differs from run to run, and only the answers show that.
Checkpoints store the digest, so the way of sampling is a file format.
"""

import functools
import hashlib
import random
from collections.abc import Hashable, Sequence

from csp.engine.domain import Domain
from csp.expressions.constraint import Constraint
from csp.expressions.variables import Var

ALL_SAMPLES = 2_000
MOST_SAMPLES, FEWEST_SAMPLES = 500, 4  # for each constraint


def sampled(constraints: Sequence[Constraint]) -> str:
    """A digest of their answers, which the order of `constraints` does not affect."""
    samples = min(max(ALL_SAMPLES // len(constraints), FEWEST_SAMPLES), MOST_SAMPLES)
    answers = sorted(_answers(constraint, samples) for constraint in constraints)
    return hashlib.sha256(" ".join(answers).encode()).hexdigest()[:12]


def _answers(constraint: Constraint, samples: int) -> str:
    chance, answers = random.Random(0), []
    for _ in range(samples):
        value_of = functools.partial(_any_value, chance, {})
        try:
            answers.append(str(constraint._evaluate(value_of)))
        except Exception as error:  # the search may never ask about these values
            answers.append(type(error).__name__)
    return ",".join(answers)


def _any_value(chance: random.Random, chosen: dict[int, Hashable], x: Var) -> Hashable:
    members = x.domain.members
    if not isinstance(members, Domain):
        return chosen.setdefault(x.index, chance.choice(members))
    if (value := chance.randint(*members.bounds())) not in members:
        raise LookupError("no member, so no sample")
    return chosen.setdefault(x.index, value)
