"""Each global through our library, against Gecode on MiniZinc's own decomposition of it."""

import pkgutil
from itertools import product
from random import Random

import pytest

from csp import constraints
from tests.support.effort import EFFORT
from tests.support.flatzinc import gecode, literal, needs_minizinc, random_domain

pytestmark = needs_minizinc


class Draw:
    """Random arguments, as MiniZinc text. They have constants, offsets and repeated variables."""

    def __init__(self, random):
        self.random = random
        self.size = random.choice([2, 3, 3, 4])
        self.first = random.choice([1, 1, 0, -2, 3])
        self.domains = {}

    def var(self, domain=None):
        random = self.random
        domain = sorted(domain) if domain else random_domain(random)
        fitting = [name for name, values in self.domains.items() if set(values) <= set(domain)]
        if fitting and random.random() < 0.1:
            return random.choice(fitting)
        if random.random() < 0.15 or len(self.domains) >= 5:
            return str(random.choice(domain))
        name, offset = f"v{len(self.domains)}", random.choice([0, 0, 0, 2, -1])
        self.domains[name] = [value - offset for value in domain]
        return f"{name} + {offset}" if offset else name

    def array(self, items, first=None):
        first = self.first if first is None else first
        return f"array1d({first}..{first + len(items) - 1}, {literal(items)})"

    def vars(self, domain=None, first=None, size=None):
        return self.array([self.var(domain) for _ in range(size or self.size)], first)

    def small(self, size=None):
        return self.vars(range(-1, 3), size=size)

    def bools(self, size=None):
        return self.array([f"{self.var([0, 1])} = 1" for _ in range(size or self.size)])

    def ints(self, low, high, size=None):
        return self.array([self.random.randint(low, high) for _ in range(size or self.size)])

    def lengths(self):
        choices = [[1], [2], [2], [3], [0], [0, 1, 2], [1, 3]]
        return self.array([self.var(self.random.choice(choices)) for _ in range(self.size)])

    def places(self, of, first=None):
        """Variables over the indexes from `of`, and a little beyond."""
        return self.vars(range(of - 1, of + self.size + 1), first)

    def cover(self):
        return self.array(self.random.choices(range(-1, 4), k=2))

    def matrix(self, rows, columns, values):
        cells = [self.random.choice(values) for _ in range(rows * columns)]
        return f"array2d(1..{rows}, 1..{columns}, {literal(cells)})"

    def table(self, domain, values):
        xs = [self.var(domain) + " = 1" * (domain == [0, 1]) for _ in range(self.size)]
        return f"{literal(xs)}, {self.matrix(self.random.randint(1, 12), self.size, values)}"

    def sets(self, values, size):
        return literal([set(self.random.sample(values, 2)) for _ in range(size)])

    def diagram(self, labels):
        xs = self.vars(range(-1, 3), first=1, size=3)
        return (
            f"{xs}, 5, [1, 2, 2, 3, 3], 7, [1, 1, 2, 2, 3, 4, 5], {labels}, [2, 3, 4, 5, 5, 0, 0]"
        )

    def count(self):
        return f"{self.small()}, {self.var(range(-1, 2))}, {self.var(range(-1, 4))}"

    def boxes(self):
        self.size = min(self.size, 3)
        return f"{self.small()}, {self.small()}, {self.lengths()}, {self.lengths()}"

    def bounds(self):
        return f"{self.small()}, {self.cover()}, {self.ints(0, 1, 2)}, {self.ints(1, 3, 2)}"

    def uneven(self, draw):
        return f"{draw(2)}, {draw(self.random.randint(1, 3))}"


# For each call: the predicate that it must reach, and its arguments.
CALLS = {
    "all_different": ("all_different", lambda d: d.vars()),
    "alldifferent_except": ("all_different_except", lambda d: f"{d.small()}, {{-1, 1}}"),
    "alldifferent_except_0": ("all_different_except", lambda d: d.small()),
    "among": ("among", lambda d: f"{d.var(range(4))}, {d.vars()}, {{-1, 1, 2}}"),
    **{
        f"{end}_arg{kind}": (target, lambda d, draw=draw: f"{draw(d)}, {d.var(range(-2, 6))}")
        for end, target in [("maximum", "arg_max"), ("minimum", "arg_min")]
        for kind, draw in [("", Draw.small), ("/bool", Draw.bools)]
    },
    "at_least": ("count", lambda d: f"2, {d.small()}, 1"),
    "at_most": ("count", lambda d: f"1, {d.small()}, 0"),
    "exactly": ("count", lambda d: f"1, {d.small()}, -1"),
    "bin_packing": ("bin_packing", lambda d: f"4, {d.small()}, {d.ints(0, 3)}"),
    "bin_packing_capa": (
        "bin_packing",
        lambda d: f"{d.ints(1, 4)}, {d.places(d.first)}, {d.ints(0, 3)}",
    ),
    "bin_packing_load": (
        "bin_packing_load",
        lambda d: f"{d.vars(range(6), size=2)}, {d.places(d.first)}, {d.ints(0, 2)}",
    ),
    "circuit": ("circuit", lambda d: d.places(d.first)),
    **{f"count_{how}": ("count", Draw.count) for how in ("eq", "neq", "leq", "lt", "geq", "gt")},
    "cumulative": (
        "cumulative",
        lambda d: f"{d.small()}, {d.lengths()}, {d.lengths()}, {d.var([2, 3, 4])}",
    ),
    "decreasing": ("increasing", lambda d: d.vars()),
    "decreasing/bool": ("increasing", Draw.bools),
    "diffn": ("no_overlap_2d", Draw.boxes),
    "diffn_nonstrict": ("no_overlap_2d", Draw.boxes),
    "disjunctive": ("no_overlap", lambda d: f"{d.vars(range(-1, 5))}, {d.lengths()}"),
    "disjunctive_strict": ("no_overlap", lambda d: f"{d.vars(range(-1, 5))}, {d.lengths()}"),
    "global_cardinality": (
        "cardinality",
        lambda d: f"{d.small()}, {d.cover()}, {d.vars(range(3), size=2)}",
    ),
    "global_cardinality_closed": (
        "cardinality",
        lambda d: f"{d.small()}, {d.cover()}, {d.vars(range(4), size=2)}",
    ),
    "global_cardinality/bounds": ("cardinality_between", Draw.bounds),
    "global_cardinality_closed/bounds": ("cardinality_between", Draw.bounds),
    "increasing": ("increasing", lambda d: d.vars()),
    "increasing/bool": ("increasing", Draw.bools),
    "inverse": ("inverse", lambda d: f"{d.places(2)}, {d.places(d.first, 2)}"),
    "lex_less": ("lex_less", lambda d: d.uneven(d.small)),
    "lex_less/bool": ("lex_less", lambda d: d.uneven(d.bools)),
    "lex_lesseq": ("lex_less", lambda d: d.uneven(d.small)),
    "lex_lesseq/bool": ("lex_less", lambda d: d.uneven(d.bools)),
    "nvalue": ("nvalue", lambda d: f"{d.var(range(5))}, {d.small()}"),
    "regular": (
        "regular",
        lambda d: f"{d.vars(range(4))}, 3, 2, {d.matrix(3, 2, [0, 1, 2, 3, 3])}, 2, {{1, 3}}",
    ),
    "regular/set": (
        "automaton",
        lambda d: f"{d.small()}, 2, 0..1, array2d(1..2, 0..1, {d.ints(0, 2, 4)}), 1, {{1, 2}}",
    ),
    "regular_nfa": (
        "automaton",
        lambda d: (
            f"{d.vars(range(4))}, 3, 2, array2d(1..3, 1..2, {d.sets(range(1, 4), 6)}), 2, {{1}}"
        ),
    ),
    "cost_regular": (
        "table",
        lambda d: (
            f"{d.vars(range(3))}, 2, 2, {d.matrix(2, 2, [0, 1, 2, 2])}, 1, {{2}}, "
            f"{d.matrix(2, 2, range(-1, 3))}, {d.var(range(-2, 6))}"
        ),
    ),
    "mdd": ("automaton", lambda d: d.diagram("[{-1}, {0, 2}, 0..1, {2}, {-1, 1, 7}, 1..2, {0}]")),
    "mdd_nondet": ("automaton", lambda d: d.diagram(d.sets(range(-1, 3), 7))),
    "subcircuit": ("subcircuit", lambda d: d.places(d.first)),
    "seq_precede_chain": ("value_precede", lambda d: d.vars(range(-1, 4))),
    "value_precede": ("value_precede", lambda d: f"1, -1, {d.small()}"),
    "value_precede_chain": ("value_precede", lambda d: f"[2, 0, 1], {d.small()}"),
    "table": ("table", lambda d: d.table(range(-1, 3), range(-1, 4))),
    "table/bool": ("table", lambda d: d.table([0, 1], [False, True])),
}
CONTEXTS = {"plain": "{}", "reified": "r <-> {}", "half-reified": "r -> {}"}
# MiniZinc refuses to reify these, or can crash on its own decomposition.
PLAIN_ONLY = {"regular_nfa", "cost_regular", "mdd", "mdd_nondet"}
PLAIN_ONLY |= {label for label in CALLS if "precede" in label}
# globals.mzn would do, but takes far longer to read.
FILES = {"maximum_arg": ["arg_max"], "minimum_arg": ["arg_max", "arg_min"]}
STRENGTHS = ["", " :: domain", " :: bounds"]


def model(name, domains, constraint):
    return "\n".join(
        [
            *(f'include "{each}.mzn";' for each in FILES.get(name, [name])),
            *(f"var {literal(set(values))}: {each};" for each, values in domains.items()),
            "var bool: r; var 0..1: free;",  # so that the compiler never fixes the whole output
            f"array[1..{len(domains) + 2}] of var -99..99999: shown :: add_to_output;",
            f"constraint shown = {literal([*domains, 'r', 'free'])};",
            f"constraint {constraint};",
        ]
    )


def flattened(minizinc, text, *options, **solver):
    done = minizinc(text, "-c", "--output-fzn-to-stdout", "--no-output-ozn", *options, **solver)
    assert done.returncode == 0, text + done.stderr
    return done.stdout


def test_no_global_is_left_out():
    homes = [constraints.home_of(each.name) for each in pkgutil.iter_modules(constraints.__path__)]
    declared = {name for home in homes for name in getattr(home, "FLATZINC", ())}
    # Only `Model.write` calls these. They are tested in test_writing.py and test_calendars.py.
    only_written = {"end_of_work", "in_open_time", "routes", "setups"}
    assert {target for target, _ in CALLS.values()} == declared - only_written


@pytest.mark.parametrize("label", CALLS)
def test_a_global_has_the_solutions_that_gecode_finds(label, minizinc, any_minizinc, solver):
    """Where the call is false follows from where it is true, which spares a run of Gecode."""
    random, name = Random(label), label.partition("/")[0]
    target, arguments = CALLS[label]
    reached = compared = 0
    while compared < EFFORT or not reached:
        draw = Draw(random)
        call = f"{name}({arguments(draw)})"
        theirs = flattened(minizinc, model(name, draw.domains, call), "-G", "std", solver="gecode")
        true = {values[:-2] for values in gecode(theirs)}
        reifying = [] if label in PLAIN_ONLY else [random.choice(["reified", "half-reified"])]
        for context in ["plain", *reifying]:
            constraint = CONTEXTS[context].format(call) + random.choice(STRENGTHS)
            text = model(name, draw.domains, constraint)
            ours = flattened(any_minizinc, text)
            reached += f"constraint unchoose_{target}(" in ours
            expected = {
                (*values, r, free)
                for *values, r, free in product(*draw.domains.values(), [0, 1], [0, 1])
                for holds in [tuple(values) in true]
                if {"plain": holds, "reified": holds == r, "half-reified": holds >= r}[context]
            }
            for learn in ("on", "off"):
                assert set(solver.all(ours, "--learn", learn)) == expected, text
        compared += bool(true)
        assert reached or compared < 10, f"{name} is never sent to unchoose_{target}"
