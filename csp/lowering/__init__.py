"""Lowering: the one route from a flat program to a store."""

from typing import Final

# The origin of what only defines an auxiliary variable. Any rule may share it, so it is no rule's.
DEFINITION: Final = -2
