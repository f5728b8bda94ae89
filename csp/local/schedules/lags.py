"""Finds the precedences and the disjunctions between times, among the items of a flat program."""

from typing import Final, final

from csp.engine.atom import Relation
from csp.engine.store import Store
from csp.flat.flat_var import FlatVar
from csp.flat.items import AnyOf, Item, Linear
from csp.local.definitions import is_equation, roots_of
from csp.tuning import TUNING


@final
class Lag:
    """`tail + rest + constant <= head`, unless one of the `escapes` is true."""

    def __init__(
        self, tail: FlatVar, head: FlatVar, rest: dict[FlatVar, int], constant: int
    ) -> None:
        self.tail: Final = tail
        self.head: Final = head
        self.rest: Final = rest  # weighted roots, such as a duration
        self.constant: Final = constant
        self.escapes: list[FlatVar] = []
        self.opposite: Lag | None = None  # in a disjunction, it is enough that this one holds
        self.items: list[Item] = []  # those that it stands for

    def least_gap(self) -> int:
        return self.constant + sum([min(w * x.low, w * x.high) for x, w in self.rest.items()])

    def unless(self, escapes: list[FlatVar], items: list[Item]) -> "Lag":
        lag = Lag(self.tail, self.head, self.rest, self.constant)
        lag.escapes, lag.items = escapes, items
        return lag


@final
class Lags:
    def __init__(
        self, items: list[Item], starts: set[FlatVar], no_times: set[FlatVar], store: Store
    ) -> None:
        """Besides the `starts`, any wide decision may be a time, unless it is among `no_times`."""
        self.starts: Final = starts
        self.no_times: Final = no_times
        self.ends: Final[dict[FlatVar, Linear]] = {}  # with the equation that ties each to a start
        self.found: Final[list[Lag]] = []
        self.implied: Final[dict[int, Lag]] = {}  # by the key of a literal
        self.rows: Final[dict[FlatVar, list[Item]]] = {}  # the items for those, by its root
        self.about_times: Final[set[FlatVar]] = set()  # the conditions of items on times
        rows = [item for item in items if isinstance(item, Linear)]
        for row in rows:
            store.spend(50 + 20 * len(row.variables))
            row.normalise()
            if is_equation(row):
                self.read_equation(row)
        for item in items:
            store.spend(100 + 20 * len(item.variables))
            if item.condition is not None and any(self.is_timed(x) for x in roots_of(item)):
                self.about_times.add(item.condition.root())
        for row in rows:
            store.spend(200)
            if row.relation == Relation.LE:
                self.read_row(row)
        for item in items:
            store.spend(100)
            if isinstance(item, AnyOf) and item.condition is None:
                self.read_clause(item)
        self.read_conditions(items)

    def is_time(self, x: FlatVar) -> bool:
        is_wide = x.high - x.low >= TUNING.scheduling.fewest_times
        is_free = x.is_decision and x not in self.no_times and x not in self.ends
        return x in self.starts or (is_wide and is_free)

    def is_timed(self, x: FlatVar) -> bool:
        return x in self.starts or x in self.ends

    def rank(self, x: FlatVar) -> tuple[bool, bool, int]:
        return x in self.starts, x.is_decision, x.high - x.low

    def read_equation(self, row: Linear) -> None:
        """Recognise `end == start + duration`."""
        wide = [x for x in row.variables if x not in self.no_times]
        wide = sorted(wide, key=lambda x: x.low - x.high)[:2]
        if len(wide) < 2 or any(x in self.ends for x in row.variables):
            return
        end, start = sorted(wide, key=lambda x: (x in self.starts, x.is_decision, -x.index))
        weight = row.weights[row.variables.index(end)]
        if abs(weight) == 1 and row.weights[row.variables.index(start)] == -weight:
            if end in self.starts:  # one task begins just when the other ends
                self.found.extend([lag for lag in self.both_ways(row) if lag.least_gap() >= 0][:1])
            elif self.is_time(start):
                self.ends[end] = row

    def both_ways(self, row: Linear) -> list[Lag]:
        lags = [self.lag_of(row, 1, row.total), self.lag_of(row, -1, -row.total)]
        return [lag for lag in lags if lag is not None]

    def lag_of(self, row: Linear, sign: int, limit: int) -> Lag | None:
        """For: `sign` times the row's sum is at most `limit`."""
        terms: dict[FlatVar, int] = {}
        for place, x in enumerate(row.variables):
            weight = sign * row.weights[place]
            terms[x] = terms.get(x, 0) + weight
            equation = self.ends.get(x)
            if equation is not None:
                factor = -weight * equation.weights[equation.variables.index(x)]
                limit += factor * equation.total
                for other, y in enumerate(equation.variables):
                    terms[y] = terms.get(y, 0) + factor * equation.weights[other]
        tails = [x for x, weight in terms.items() if weight == 1 and self.is_time(x)]
        heads = [x for x, weight in terms.items() if weight == -1 and self.is_time(x)]
        if not tails or not heads:
            return None
        tail, head = max(tails, key=self.rank), max(heads, key=self.rank)
        rest = {x: w for x, w in terms.items() if w and x is not tail and x is not head}
        return Lag(tail, head, rest, -limit) if self.starts.isdisjoint(rest) else None

    def read_row(self, row: Linear) -> None:
        lag, condition = self.lag_of(row, 1, row.total), row.condition
        if lag is None or (condition is not None and condition.is_fixed()):
            return
        if condition is None:
            self.found.append(lag.unless([], [row]))
            return
        is_read = self.imply(condition.literal_key(), lag)
        if row.is_reified:
            negation = self.lag_of(row, -1, -row.total - 1)
            is_read &= negation is not None and self.imply(condition.literal_key() ^ 1, negation)
        if is_read:
            self.rows.setdefault(condition.root(), []).append(row)

    def imply(self, key: int, lag: Lag) -> bool:
        """Returns whether the lag that the literal now stands for implies this one."""
        known = self.implied.setdefault(key, lag)
        is_alike = known.tail is lag.tail and known.head is lag.head and known.rest == lag.rest
        if is_alike and lag.constant > known.constant:
            self.implied[key] = lag
        return is_alike

    def read_clause(self, clause: AnyOf) -> None:
        literals = [x for x in clause.variables if not x.is_fixed()]
        lags = [self.implied[x.literal_key()] for x in literals if x.literal_key() in self.implied]
        escapes = [x for x in literals if x.literal_key() not in self.implied]
        if any(x.root() in self.about_times for x in escapes):
            return
        if len(lags) == 1 or (len(lags) == 2 and are_opposite(lags[0], lags[1])):
            self.found.append(lags[0].unless(escapes, [clause]))
            self.found[-1].opposite = lags[1] if len(lags) == 2 else None

    def read_conditions(self, items: list[Item]) -> None:
        """A literal that only chooses between lags is left to the engine, with its rows."""
        read = {item for lag in self.found for item in lag.items}
        by_literal = {x: lag for lag in self.found for item in lag.items for x in roots_of(item)}
        read.update([row for rows in self.rows.values() for row in rows])
        needed = {x for item in items if item not in read for x in roots_of(item)}
        needed.update([x.root() for lag in self.found for x in lag.escapes])
        for root, rows in self.rows.items():
            key = root.literal_key()
            if_true, if_false = self.implied.get(key), self.implied.get(key ^ 1)
            is_free = root not in needed and root not in self.no_times
            if if_true is not None and if_false is not None and keep_apart(if_true, if_false):
                self.found.append(if_true.unless([], rows if is_free else []))
                self.found[-1].opposite = if_false
            elif root in by_literal and is_free:
                by_literal[root].items += rows
            elif root not in by_literal:
                self.read_guarded([row for row in rows if not row.is_reified])

    def read_guarded(self, rows: list[Item]) -> None:
        for row in rows:
            assert row.condition is not None
            escape = FlatVar(-1, 0, 0)
            escape.parent, escape.scale, escape.offset = row.condition, -1, 1
            self.found.append(self.implied[row.condition.literal_key()].unless([escape], [row]))


def are_opposite(first: Lag, second: Lag) -> bool:
    return first.tail is second.head and first.head is second.tail


def keep_apart(first: Lag, second: Lag) -> bool:
    """Whether they are opposite, and more than each other's negation."""
    is_negation = first.constant + second.constant == 1 and first.rest.keys() == second.rest.keys()
    return are_opposite(first, second) and not is_negation
