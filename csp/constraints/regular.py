"""`regular`."""

from collections.abc import Container, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import compress, repeat
from typing import Any, cast

from csp._override import override
from csp.constraints.bases import Expressions, Forms, Global, Predicates, check_ordered, in_rows
from csp.constraints.table import Row, check_values, codes_of
from csp.engine.errors import ModelError
from csp.engine.intvar import INTEGER_LIMIT
from csp.expressions.constraint import Constraint
from csp.expressions.flattener import Flattener
from csp.expressions.limits import limited
from csp.expressions.nesting import as_mapping
from csp.expressions.operands import expressions
from csp.expressions.values import Bag, is_data_frame
from csp.flat.flat_var import FlatVar
from csp.flat.program import Program
from csp.lowering.tables import ListedSteps, Rows


class Regular(Global):
    def __init__(
        self, xs: Expressions, steps: list[Row], start: Hashable, accepting: set[Hashable]
    ) -> None:
        super().__init__(xs, "regular", xs, f"<{len(steps)} transitions>")
        self.steps = steps
        self.start = start
        self.accepting = accepting

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        states = {self.start}
        for value in values:
            states = {to for at, symbol, to in self.steps if at in states and symbol == value}
        return not states.isdisjoint(self.accepting)

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        xs = flat.integers(self.scope)
        steps, start, final = self._numbered(flat)
        if xs and steps and final:
            for x in xs:
                if not x.is_bounded():
                    symbols = [step[1] for step in steps]
                    flat.program.add_within(x, min(symbols), max(symbols), condition)
            flat.program.add_call(ListedSteps, xs, (steps, start, final), condition)
        elif xs or not self.holds([]):
            flat.program.add_clause([], condition)

    def _numbered(self, flat: Flattener) -> tuple[Rows, int, list[int]]:
        """The steps, the start and the accepting states, with numbers and codes for names."""
        names = [self.start, *(state for at, _, to in self.steps for state in (at, to))]
        number = {state: place for place, state in enumerate(dict.fromkeys(names))}
        code = codes_of(dict.fromkeys(step[1] for step in self.steps), flat)
        steps: Rows = [(number[at], code[symbol], number[to]) for at, symbol, to in self.steps]
        return steps, 0, sorted(number[state] for state in self.accepting if state in number)

    def _fingerprint(self) -> Sequence[object]:
        return "regular", Bag(self.steps), self.start, frozenset(self.accepting), *self.scope


class NumberedRegular(Regular):
    """An automaton whose states are small numbers already, and whose symbols are integers."""

    @override
    def _numbered(self, flat: Flattener) -> tuple[Rows, int, list[int]]:
        return cast(Rows, self.steps), cast(int, self.start), sorted(cast(set[int], self.accepting))


def regular(
    xs: Any, transitions: Any, start: Hashable, accepting: Iterable[Hashable]
) -> Constraint:
    """An automaton that reads `xs` from the state `start` ends in an `accepting` state.

    `transitions` is `{state: {value: next_state}}`, `{(state, value): next_state}`, or a list of
    `(state, value, next_state)`. A step that is not listed is forbidden.
    """
    check_ordered(xs, "regular")
    if isinstance(transitions, str) or not isinstance(transitions, Iterable):
        raise TypeError(f"regular takes its transitions before the start, not {transitions!r}")
    members, steps = expressions(xs), list(dict.fromkeys(_steps(transitions)))
    if isinstance(accepting, str) or not isinstance(accepting, Iterable):
        raise TypeError(f"accepting must be a collection of states, not {accepting!r}")
    check_values(members, (step[1] for step in steps))
    final = set(limited(accepting, "accepting states"))
    if steps and start not in {step[0] for step in steps} | final:
        raise ModelError(f"the start state {start!r} has no transition")
    return Regular(members, steps, start, final)


def _steps(transitions: Any) -> Iterator[Row]:
    if is_data_frame(transitions):
        raise TypeError(
            "a DataFrame could hold transitions in two ways; pass its `.to_dict('index')` if it "
            "has a row for each state, or its `.to_numpy()` if it has one for each transition"
        )
    if getattr(getattr(transitions, "index", None), "nlevels", 0) == 2:  # a Series by two labels
        transitions = as_mapping(transitions)
    for entry in transitions.items() if isinstance(transitions, Mapping) else transitions:
        if isinstance(transitions, Mapping) and isinstance(entry[1], Mapping):
            yield from ((entry[0], value, to) for value, to in entry[1].items())
            continue
        if isinstance(transitions, Mapping) and isinstance(entry[0], tuple):
            entry = (*entry[0], entry[1])
        if not isinstance(entry, Iterable) or len(step := tuple(entry)) != 3:
            raise ModelError(f"a transition is a state, a value and the next state, not {entry!r}")
        yield step


def _from_matrix(
    xs: Expressions, symbols: int, successors: list[int], start: int, accepting: Container[int]
) -> Constraint:
    """`successors` has a row for each state and a column for each symbol. State 0 fails."""
    states = range(1, len(in_rows(successors, symbols)) + 1)
    steps: list[Row] = []
    for symbol in range(1, symbols + 1):
        column = successors[symbol - 1 :: symbols]
        steps += compress(zip(states, repeat(symbol), column), column)
    is_numbered = all(0 <= state <= len(states) for state in {start, *successors})
    kind = NumberedRegular if is_numbered else Regular
    return kind(xs, steps, start, {state for state in states if state in accepting})


def _from_steps(
    xs: Expressions, cells: list[int], start: int, accepting: Container[int]
) -> Constraint:
    final: set[Hashable] = {state for state in (start, *cells[2::3]) if state in accepting}
    return Regular(xs, list(in_rows(cells, 3)), start, final)


def _written(
    program: Program, xs: list[FlatVar], steps: Rows, start: int, accepting: list[int]
) -> tuple[Any, ...]:
    cells = [cell for step in steps if abs(step[1]) <= INTEGER_LIMIT for cell in step]
    return "automaton", xs, cells, start, set(accepting)


FLATZINC: Predicates = {
    "regular": ("$int[] int int[] int set", _from_matrix),
    "automaton": ("$int[] int[] int set", _from_steps),
}
WRITTEN: Forms = {ListedSteps: _written}
