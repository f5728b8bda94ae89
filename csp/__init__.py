"""unchoose: one backtracking engine for any constraint problem. Start from `Model`."""

from csp._loading import COMPILED  # first: it decides which modules are loaded
from csp.engine.atom import Atom, Relation
from csp.engine.cells import Cell, ReversibleSet
from csp.engine.domain import Domain
from csp.engine.errors import LimitReached, ModelError
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Priority, Propagator
from csp.engine.store import Store
from csp.model.branching import Brancher, in_order
from csp.model.builder import Builder
from csp.model.constraint import Constraint, predicate
from csp.model.distinct import all_different
from csp.model.expression import Expression
from csp.model.hooks import Cause, Choice, Hooks, Pruning
from csp.model.model import Model
from csp.model.results import Result, Solution, Statistics, Status
from csp.model.variables import Var, Variable
from csp.model.view import View
from csp.search.strategy import Node, Strategy

__all__ = [
    "COMPILED",
    "Atom",
    "Brancher",
    "Builder",
    "Cause",
    "Cell",
    "Choice",
    "Constraint",
    "Domain",
    "Event",
    "Expression",
    "Hooks",
    "IntVar",
    "LimitReached",
    "Model",
    "ModelError",
    "Node",
    "Priority",
    "Propagator",
    "Pruning",
    "Relation",
    "Result",
    "ReversibleSet",
    "Solution",
    "Statistics",
    "Status",
    "Store",
    "Strategy",
    "Var",
    "Variable",
    "View",
    "all_different",
    "in_order",
    "predicate",
]
