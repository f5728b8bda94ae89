"""The `seed` of `sample` and `estimate`."""

import operator
import random
from typing import SupportsIndex


def settle_seed(seed: SupportsIndex | None) -> int:
    """The seed, in a range that every random generator accepts; a new one if it is None."""
    if seed is None:
        return random.SystemRandom().getrandbits(32)
    if not hasattr(seed, "__index__"):
        raise TypeError(f"seed must be an integer, not {seed!r}")
    return operator.index(seed) % (1 << 62)
