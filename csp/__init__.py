"""unchoose: one backtracking engine for any constraint problem. Start from `Model`."""

from typing import TYPE_CHECKING

from csp._lazy import export_lazily
from csp._loading import COMPILED  # first: it decides which modules are loaded
from csp.arrays import let_operators_take_arrays
from csp.build.builder import Builder
from csp.build.rules import Rule, SoftRule
from csp.constraints import module_of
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
from csp.search.strategy import Node, Strategy
from csp.solve.results import Conflict, Result, Solution, Solutions, Statistics, Status

if TYPE_CHECKING:
    from csp.arrays.var_array import VarArray
    from csp.constraints.all_different import all_different
    from csp.constraints.alternative import alternative
    from csp.constraints.arg_extrema import arg_max, arg_min
    from csp.constraints.bin_packing import bin_packing
    from csp.constraints.calendars import Calendar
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
    from csp.constraints.makespan import makespan
    from csp.constraints.no_overlap import no_overlap
    from csp.constraints.no_overlap_2d import no_overlap_2d
    from csp.constraints.regular import regular
    from csp.constraints.reservoir import reservoir
    from csp.constraints.routes import routes
    from csp.constraints.table import ANY, table
    from csp.constraints.value_precede import value_precede
    from csp.constraints.vehicle import Vehicle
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
    from csp.model.model import Model
    from csp.model.solver import Solver
    from csp.parallel import CheckpointError, WorkerLost


__all__ = [
    "ANY",
    "COMPILED",
    "Atom",
    "Brancher",
    "Builder",
    "Calendar",
    "Cause",
    "Cell",
    "CheckpointError",
    "Choice",
    "Conflict",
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
    "Solutions",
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
    "Vehicle",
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
    "makespan",
    "maximum",
    "minimum",
    "no_overlap",
    "no_overlap_2d",
    "predicate",
    "random_order",
    "regular",
    "reservoir",
    "routes",
    "smallest_bound",
    "smallest_domain",
    "table",
    "value_precede",
]

let_operators_take_arrays()

if not TYPE_CHECKING:
    export_lazily(
        globals(),
        {
            **{name: f"constraints.{module_of(name)}" for name in __all__},  # unless listed below
            **dict.fromkeys(["dom_wdeg", "in_order", "in_sequence"], "hooks.builtin_branchers"),
            **dict.fromkeys(["largest_bound", "random_order"], "hooks.builtin_branchers"),
            **dict.fromkeys(["smallest_bound", "smallest_domain"], "hooks.builtin_branchers"),
            **dict.fromkeys(["CheckpointError", "WorkerLost"], "parallel"),
            **dict.fromkeys(["Interval", "Task"], "expressions.tasks"),
            "Model": "model.model",  # FlatZinc and the workers need none
            "SetVar": "expressions.sets",
            "Solver": "model.solver",
            "VarArray": "arrays.var_array",
        },
    )
