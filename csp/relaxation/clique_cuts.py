"""Cuts from cliques of the conflict graph (Atamtürk, Nemhauser and Savelsbergh, 2000).

At most one literal of a clique is true, so they add up to at most 1. And if each of them forces
some slack on a wider column or on a row, that slack is at least the sum of the literals times their
amounts (Savelsbergh, 1994). This turns `load <= 9` into `load <= 9 * is_open`.
"""

from typing import Final, final

from csp.engine.atom import Relation
from csp.relaxation.algebra import LpColumn, LpRow, Total
from csp.relaxation.implications import Implications, Slack
from csp.tuning import TUNING

tuning: Final = TUNING.cliques
ZERO: Final = 1e-6


def clique_cuts(
    implications: Implications, columns: list[LpColumn], rows: list[LpRow]
) -> list[LpRow]:
    """Cuts against the columns' points. The store is at its root's fixpoint."""
    separator = Separator(implications)
    separator.probe_support(columns)
    cuts = separator.for_columns() + separator.for_rows(rows)
    return [cut for cut in cuts if cut is not None]


@final
class Separator:
    def __init__(self, implications: Implications) -> None:
        self.implications: Final = implications
        self.store: Final = implications.store
        self.deadline = 0  # in the store's work, for the step that is under way
        self.slacks: Final[list[Slack]] = []  # of the wide columns, and of the others above 0
        self.known_forcing: Final[dict[Slack, list[tuple[Slack, int]]]] = {}

    def has_time(self) -> bool:
        return self.store.work() < self.deadline

    def probe_support(self, columns: list[LpColumn]) -> None:
        """Probe the literals of the columns that are above 0, the most promising first."""
        self.store.spend(20 * len(columns))
        for column in columns:
            is_open = column.least() < column.most() and not column.is_detached()
            if is_open and (column.high > 1 or column.point > ZERO):
                self.slacks.extend(self.implications.sides(column))
        self.slacks.sort(key=_lateness)
        self.deadline = self.store.work() + tuning.probing_work
        for each in self.slacks:
            is_wanted = each.is_literal and each.point() > ZERO and self.has_time()
            if is_wanted and not self.implications.probe(each):
                self.implications.shave(each.column.var, self.deadline)

    def for_columns(self) -> list[LpRow | None]:
        self.deadline = self.store.work() + tuning.search_work
        covered: set[Slack] = set()
        cuts: list[LpRow | None] = []
        for each in self.slacks:
            if not self.has_time():
                break
            if not each.is_literal:
                if clique := self.heavy_clique(each.implied, each.point()):
                    cuts.append(self.cut(clique, each.implied, _add(Total(), -1, each)))
            elif each not in covered and each.point() > ZERO:
                amounts = dict.fromkeys(each.conflicts, 1)
                if clique := self.heavy_clique(amounts, 1 - each.point()):
                    covered.update(clique)
                    cuts.append(self.cut(clique, amounts, _add(Total(-1), 1, each)))
        return cuts

    def for_rows(self, rows: list[LpRow]) -> list[LpRow | None]:
        """Each round goes on at the row where the last one ran out of time."""
        self.deadline = self.store.work() + tuning.search_work
        cuts: list[LpRow | None] = []
        for _step in range(len(rows)):
            if not self.has_time():
                break
            self.implications.rows_seen += 1
            row = rows[self.implications.rows_seen % len(rows)]
            self.store.spend(5 + len(row.weights))
            if not row.is_cut and row.low < row.high and _has_fraction(row):
                sides = [1] * row.is_high_binding + [-1] * row.is_low_binding
                cuts += [self.strengthened(row, sign) for sign in sides]
        return cuts

    def strengthened(self, row: LpRow, sign: int) -> LpRow | None:
        """A cut for the row's upper side, or with the sign -1 for its lower one."""
        limit = int(row.high) if sign > 0 else -int(row.low)
        least = limit  # the side's slack, when all the columns are at their worst
        gains: dict[Slack, int] = {}
        for place, column in enumerate(row.columns):
            weight = sign * int(row.weights[place])
            lower, upper = self.implications.sides(column)
            least -= weight * int(upper.bound if weight > 0 else lower.bound)
            forcing = self.forcing(upper, lower) if weight > 0 else self.forcing(lower, upper)
            self.store.spend(15 + 5 * len(forcing))
            for literal, amount in forcing:
                gains[literal] = gains.get(literal, 0) + abs(weight) * amount
        amounts = {literal: least + gain for literal, gain in gains.items() if least + gain > 0}
        clique = self.heavy_clique(amounts, float(limit) - sign * row.activity())
        return self.cut(clique, amounts, Total(-limit).add_row(sign, row)) if clique else None

    def forcing(self, slack: Slack, opposite: Slack) -> list[tuple[Slack, int]]:
        """The literals above 0 that force some of this slack, and how much."""
        if slack not in self.known_forcing:
            amounts = dict.fromkeys(opposite.conflicts, 1) if slack.is_literal else slack.implied
            self.store.spend(20 + 4 * len(amounts))
            self.known_forcing[slack] = [pair for pair in amounts.items() if pair[0].point() > ZERO]
        return self.known_forcing[slack]

    def heavy_clique(self, amounts: dict[Slack, int], slack: float) -> list[Slack]:
        """A clique whose points times their amounts add up to clearly more than `slack`, or an
        empty list. The search is greedy, and backtracks a few times."""
        self.store.spend(10 + 4 * len(amounts))
        least = max(slack, 0.0) * (1 + tuning.least_excess) + tuning.least_excess
        worths = {
            each: each.point() * amount for each, amount in amounts.items() if each.point() > ZERO
        }
        clique: list[Slack] = []
        pending = [(clique, 0.0, sorted(worths, key=worths.__getitem__))]
        for _dead_end in range(tuning.dead_ends):
            if not pending:
                break
            clique, worth, candidates = pending.pop()
            while candidates and worth + sum([worths[each] for each in candidates]) > least:
                self.store.spend(20 + 8 * len(candidates))
                chosen = candidates.pop()
                pending.append((clique, worth, candidates))
                clique, worth = [*clique, chosen], worth + worths[chosen]
                candidates = [each for each in candidates if each in chosen.conflicts]
            if worth > least:
                return clique
        return []

    def cut(self, clique: list[Slack], amounts: dict[Slack, int], total: Total) -> LpRow | None:
        """Add a clique to the total, which is then at most 0. It is *lifted* first: literals that
        are 0 now join it, or the next solution would only move to those."""
        candidates = [each for each in amounts if each.column.place >= 0]
        for member in clique:
            self.store.spend(4 * len(candidates))
            candidates = [each for each in candidates if each in member.conflicts]
        while candidates:
            self.store.spend(20 + 4 * len(candidates))
            clique.append(member := candidates.pop())
            if candidates and self.has_time():
                self.implications.probe(member)
            candidates = [each for each in candidates if each in member.conflicts]
        self.store.spend(100 * (len(clique) + len(total.terms)))
        for member in clique:
            _add(total, amounts[member], member)
        return total.between(None, 0)


def _add(total: Total, weight: int, slack: Slack) -> Total:
    weight *= int(slack.sign)
    total.constant -= weight * int(slack.bound)
    return total.add_column(weight, slack.column)


def _lateness(slack: Slack) -> float:
    """The distance from a half. But `x == v` implies much, so a likely one comes before all."""
    is_value = slack.column.relation == Relation.EQ and slack.sign > 0
    if is_value and slack.point() < 1 - ZERO:
        return 0.5 - slack.point()
    return abs(slack.point() - 0.5) if slack.is_literal else 0.0


def _has_fraction(row: LpRow) -> bool:
    return any(column.high > 1 or ZERO < column.point < 1 - ZERO for column in row.columns)
