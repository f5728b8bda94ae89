"""The global constraints. Each file says all about one: its function for `csp`, its meaning, its
flat form, its propagators, its fingerprint, in `FLATZINC` the predicates that stand for it, and in
`WRITTEN` how `Model.write` calls them."""

from importlib import import_module
from types import ModuleType

# Where a name is declared, if that is not the module of the same name.
HOMES = {
    "ANY": "table",
    "Calendar": "calendars",
    "Vehicle": "vehicle",
    "all_different_except": "all_different",
    "among": "count",
    "arg_max": "arg_extrema",
    "arg_min": "arg_extrema",
    "automaton": "regular",
    "bin_packing_load": "bin_packing",
    "cardinality_between": "cardinality",
    "end_of_work": "calendars",
    "in_open_time": "calendars",
    "lex_less_equal": "lex_less",
    "maximum": "extrema",
    "minimum": "extrema",
    "nvalue": "count_distinct",
    "subcircuit": "circuit",
}


def module_of(name: str) -> str:
    return HOMES.get(name, name)


def home_of(name: str) -> ModuleType:
    """A module is loaded on first use, so that a model pays only for the globals that it has."""
    return import_module(f"{__name__}.{module_of(name)}")
