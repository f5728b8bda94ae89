"""What a search knows about a store beyond its variables and propagators."""

from typing import Final, final

from csp.engine.intvar import IntVar
from csp.search.branching.adaptive import Ordering
from csp.search.strategy import Strategy


@final
class Structure:
    """Lowering fills it in."""

    def __init__(self) -> None:
        self.decisions: Final[list[IntVar]] = []  # the modeller's own, if open and not a copy
        self.objective: IntVar | None = None  # to minimise
        self.objective_terms: Final[list[IntVar]] = []  # each with its cheaper end as its phase
        self.starts: Final[set[IntVar]] = set()  # of tasks; the search tries them early
        self.start_of: Final[dict[IntVar, IntVar]] = {}  # by what makes the task present
        self.orderings: Final[list[Ordering]] = []
        self.advice: Strategy | None = None  # the modeller's search, where ours is free to differ
        self.advised: Final[list[list[IntVar]]] = []  # the variables of each of its stages
