"""unchoose: one backtracking engine for any constraint problem. Start from `Model`."""

from importlib import import_module
from typing import TYPE_CHECKING

from csp._loading import COMPILED  # first: it decides which modules are loaded
from csp.build.builder import Builder
from csp.build.objectives import SoftRule
from csp.build.problem import Rule
from csp.engine.atom import Atom, Relation
from csp.engine.cells import Cell, ReversibleSet
from csp.engine.domain import Domain
from csp.engine.errors import LimitReached, ModelError
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.expressions.constraint import Constraint, predicate
from csp.expressions.expression import Expression
from csp.expressions.logic import all_of, any_of, implies
from csp.expressions.variables import Var, Variable
from csp.hooks.brancher import Brancher
from csp.hooks.hooks import Cause, Choice, Hooks, Pruning, Statement
from csp.hooks.view import View
from csp.model.model import Model
from csp.search.strategy import Node, Strategy
from csp.solve.results import Result, Solution, Statistics, Status

if TYPE_CHECKING:
    from csp.arrays.var_array import VarArray
    from csp.constraints.all_different import all_different
    from csp.constraints.alternative import alternative
    from csp.constraints.arg_extrema import arg_max, arg_min
    from csp.constraints.bin_packing import bin_packing
    from csp.constraints.cardinality import cardinality
    from csp.constraints.circuit import circuit
    from csp.constraints.count import count
    from csp.constraints.count_distinct import count_distinct
    from csp.constraints.cumulative import cumulative
    from csp.constraints.element import element
    from csp.constraints.extrema import maximum, minimum
    from csp.constraints.if_then_else import if_then_else
    from csp.constraints.increasing import increasing
    from csp.constraints.inverse import inverse
    from csp.constraints.lex_less import lex_less, lex_less_equal
    from csp.constraints.no_overlap import no_overlap
    from csp.constraints.no_overlap_2d import no_overlap_2d
    from csp.constraints.regular import regular
    from csp.constraints.routes import routes
    from csp.constraints.table import ANY, table
    from csp.constraints.value_precede import value_precede
    from csp.expressions.sets import SetVar
    from csp.expressions.tasks import Interval, Task
    from csp.hooks.builtin_branchers import (
        dom_wdeg,
        in_order,
        in_sequence,
        largest_bound,
        random_order,
        smallest_bound,
        smallest_domain,
    )
    from csp.model.solver import Solver
    from csp.parallel import CheckpointError, WorkerLost
else:
    _LATER = {  # any other name is a global constraint
        **dict.fromkeys(["CheckpointError", "WorkerLost"], "csp.parallel"),
        **dict.fromkeys(["Interval", "Task"], "csp.expressions.tasks"),
        "SetVar": "csp.expressions.sets",
        "VarArray": "csp.arrays.var_array",
        "Solver": "csp.model.solver",
        **dict.fromkeys(
            ["dom_wdeg", "in_order", "in_sequence", "random_order"], "csp.hooks.builtin_branchers"
        ),
        **dict.fromkeys(
            ["largest_bound", "smallest_bound", "smallest_domain"], "csp.hooks.builtin_branchers"
        ),
    }

    def __getattr__(name: str) -> object:
        """Load the library of constraints on first use, so that `import csp` stays quick."""
        if name not in __all__:
            raise AttributeError(f"module 'csp' has no attribute {name!r}")
        from csp.constraints import home_of

        home = import_module(_LATER[name]) if name in _LATER else home_of(name)
        globals()[name] = getattr(home, name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "ANY",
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
    "SoftRule",
    "Solution",
    "Solver",
    "Statement",
    "Statistics",
    "Status",
    "Store",
    "Strategy",
    "Task",
    "Var",
    "VarArray",
    "Variable",
    "View",
    "WorkerLost",
    "all_different",
    "all_of",
    "alternative",
    "any_of",
    "arg_max",
    "arg_min",
    "bin_packing",
    "cardinality",
    "circuit",
    "count",
    "count_distinct",
    "cumulative",
    "dom_wdeg",
    "element",
    "if_then_else",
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
    "routes",
    "smallest_bound",
    "smallest_domain",
    "table",
    "value_precede",
]
