"""unchoose: one backtracking engine for any constraint problem. Start from `Model`."""

from importlib import import_module
from typing import TYPE_CHECKING

from csp._loading import COMPILED  # first: it decides which modules are loaded
from csp.engine.atom import Atom, Relation
from csp.engine.cells import Cell, ReversibleSet
from csp.engine.domain import Domain
from csp.engine.errors import LimitReached, ModelError
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.model.branching import Brancher
from csp.model.builder import Builder
from csp.model.constraint import Constraint, predicate
from csp.model.expression import Expression
from csp.model.hooks import Cause, Choice, Hooks, Pruning, Statement
from csp.model.logic import all_of, any_of, implies
from csp.model.model import Model
from csp.model.problem import Rule
from csp.model.results import Result, Solution, Statistics, Status
from csp.model.variables import Var, Variable
from csp.model.view import View
from csp.search.strategy import Node, Strategy

if TYPE_CHECKING:
    from csp.model.branchers import (
        dom_wdeg,
        in_order,
        in_sequence,
        largest_bound,
        random_order,
        smallest_bound,
        smallest_domain,
    )
    from csp.model.distinct import all_different, cardinality, circuit, inverse
    from csp.model.functions import count, count_distinct, maximum, minimum
    from csp.model.lookup import element
    from csp.model.ordering import increasing, lex_less, lex_less_equal
    from csp.model.packing import bin_packing
    from csp.model.scheduling import cumulative, no_overlap, no_overlap_2d
    from csp.model.sets import SetVar
    from csp.model.tables import regular, table
    from csp.model.tasks import Interval, Task
    from csp.parallel import CheckpointError, WorkerLost
else:
    _LATER = [
        "branchers",
        "distinct",
        "functions",
        "lookup",
        "tables",
        "ordering",
        "tasks",
        "scheduling",
        "packing",
        "sets",
    ]

    def __getattr__(name: str) -> object:
        """Load the library of constraints on first use, so that `import csp` stays quick."""
        if name in ("CheckpointError", "WorkerLost"):
            return getattr(import_module("csp.parallel"), name)
        if name in __all__:
            for module in _LATER:
                if found := vars(import_module(f"csp.model.{module}")).get(name):
                    globals()[name] = found
                    return found
        raise AttributeError(f"module 'csp' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "COMPILED",
    "Atom",
    "Brancher",
    "Builder",
    "Cause",
    "Cell",
    "CheckpointError",
    "Choice",
    "Constraint",
    "Domain",
    "Event",
    "Expression",
    "Hooks",
    "IntVar",
    "Interval",
    "LimitReached",
    "Model",
    "ModelError",
    "Node",
    "Priority",
    "Propagator",
    "Pruning",
    "Reason",
    "Relation",
    "Result",
    "ReversibleSet",
    "Rule",
    "SetVar",
    "Solution",
    "Statement",
    "Statistics",
    "Status",
    "Store",
    "Strategy",
    "Task",
    "Var",
    "Variable",
    "View",
    "WorkerLost",
    "all_different",
    "all_of",
    "any_of",
    "bin_packing",
    "cardinality",
    "circuit",
    "count",
    "count_distinct",
    "cumulative",
    "dom_wdeg",
    "element",
    "implies",
    "in_order",
    "in_sequence",
    "increasing",
    "inverse",
    "largest_bound",
    "lex_less",
    "lex_less_equal",
    "maximum",
    "minimum",
    "no_overlap",
    "no_overlap_2d",
    "predicate",
    "random_order",
    "regular",
    "smallest_bound",
    "smallest_domain",
    "table",
]
