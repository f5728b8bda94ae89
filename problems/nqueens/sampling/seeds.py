"""The `seed` of `sample` and `estimate`."""

import operator
import random
from typing import SupportsIndex


def settle_seed(seed: SupportsIndex | None) -> int:
    """A seed that every generator takes as it is. Without one, each call gets a new one."""
    if seed is None:
        return random.SystemRandom().getrandbits(32)
    if not hasattr(seed, "__index__"):
        raise TypeError(f"seed must be an integer, not {seed!r}")
    return operator.index(seed) % (1 << 62)
