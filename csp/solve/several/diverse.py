"""The best few solutions that lie apart: each is the best that is far from all before it."""

from collections.abc import Generator
from contextlib import suppress
from itertools import count
from math import inf
from operator import ne
from random import Random
from typing import Any

from csp._override import override
from csp.build.rules import Rule
from csp.build.snapshot import Snapshot
from csp.engine.errors import OutOfRange
from csp.expressions.logic import any_of
from csp.expressions.sums import as_sum
from csp.search.loop import Outcome
from csp.solve.assumptions.query import Query
from csp.solve.monitor import Monitor
from csp.solve.options import Options
from csp.solve.several.request import Request
from csp.solve.several.series import Entry, Series, by_true_costs
from csp.tuning import TUNING


class Diverse(Series):
    """A better solution can displace several others that are near it. So, unlike in `Ranking`, the
    worst so far bounds nothing, and each place in the list needs a search of its own."""

    def __init__(
        self, model: Snapshot, options: Options, monitor: Monitor, request: Request
    ) -> None:
        super().__init__(model, options, monitor)
        self.request, self.most = request, request.most
        self.demands: list[Rule] = []  # that the proved solutions make of the next
        self.unproved: list[Entry] = []  # other solutions, which are far from those

    @override
    def lead(self) -> None:
        request = self.request
        while len(self.proved) < self.most:
            start = min(self.unproved or self.proved[-1:], key=by_true_costs, default=None)
            if (entry := self.next_optimum(self.demands, start)) is None:
                return
            if request.near([self.proved[0], entry])[1:]:
                kept = sorted(self.unproved, key=by_true_costs)[: TUNING.several.most_kept]
                self.unproved = [each for each in kept if self.are_apart(each, entry)]
                newer = [*([] if self.demands else request.rules(entry)), self.far_from(entry)]
            else:  # the rules of `within` limit only the rounded costs
                self.proved.pop()
                if not request.is_near(self.proved[0], entry, 0):
                    return
                newer = [Rule("within", any_of(x != value for x, value in entry.solution.items()))]
            if len(self.proved) < self.most:
                self.demands += newer
                self.teach(newer)

    @override
    def scouts(self) -> Generator[float, None, None]:
        """Each pass searches for the places after the leader's, as if those before were proved."""
        tuning = TUNING.several
        for level in count():
            allowance = tuning.first_work * tuning.pass_growth**level
            place, filling = 0, self.fill(allowance)
            while True:
                while work := next(filling, 0):
                    yield work
                chosen = self.answer()
                place = max(place, min(len(self.proved) + 1, len(chosen)))
                if place >= self.most or place > len(chosen):
                    break
                rules = self.demands + list(map(self.far_from, chosen[len(self.proved) : place]))
                if chosen and not self.proved:
                    rules += self.request.rules(chosen[0])
                start = chosen[min(place, len(chosen) - 1)] if chosen else None
                yield self.scout(self.problem(rules, start), allowance)
                place += 1
            if len(self.proved) + 1 >= self.most:
                return

    def fill(self, allowance: float) -> Generator[float, None, None]:
        """Adds any solutions that lie apart, since time may run out before each place has had its
        scout. They come from one store, so they are cheap. It yields the work for each, and 0 while
        the list is full. It ends when it fails."""
        query: Query | None = None
        random = Random(0)
        distances: dict[tuple[Any, ...], Rule] = {}  # the store has a selector for each
        with suppress(OutOfRange):  # only the presolve of a fresh search keeps it in range
            while True:
                if not 0 < len(chosen := self.answer()) < self.most < inf:
                    yield 0
                    continue
                query = query or Query(self.new_store(self.clock), Monitor(self.clock))
                began, rules = query.store.work(), self.demands or self.request.rules(chosen[0])
                for each in chosen[len(self.proved) :]:
                    distances[each.shown] = distances.get(each.shown) or self.far_from(each)
                    rules = [*rules, distances[each.shown]]
                atoms = query.incremental.assume([rule.constraint for rule in rules])
                values = list(chosen[0].solution.items())
                random.shuffle(values)  # the last ones have to change, and so are others each time
                outcome = query.attempt(atoms, int(allowance), query.towards(values))
                if outcome is not Outcome.SOLUTION:
                    return
                self.keep(entry := self.entry(query.solution()))
                if not self.request.near([chosen[0], entry])[1:]:
                    return  # the rules of `within` limit only the rounded costs
                yield float(query.store.work() - began) + TUNING.several.search_work

    @override
    def scouts_factor(self) -> float:
        tuning, ahead = TUNING.several, self.most - len(self.proved) - 1
        factor = min(tuning.near_factor * ahead, tuning.far_factor)
        return factor / (1 + len(self.proved))

    @override
    def keep(self, entry: Entry) -> None:
        self.unproved.append(entry)

    @override
    def answer(self) -> list[Entry]:
        """The proved solutions, and then greedily the best of the others."""
        later: list[Entry] = []
        self.unproved.sort(key=by_true_costs)
        first = self.proved[:1]
        for entry in self.request.near(first + self.unproved)[len(first) :]:
            if len(self.proved) + len(later) >= self.most:
                break
            if all(self.are_apart(entry, each) for each in self.proved[-1:] + later):
                later.append(entry)
        return self.proved + later

    def are_apart(self, first: Entry, second: Entry) -> bool:
        return int(sum(map(ne, first.shown, second.shown))) >= self.request.differ

    def far_from(self, entry: Entry) -> Rule:
        shown = self.model.variables if self.model.over is None else self.model.over
        changes = [x != value for x, value in zip(shown, entry.shown, strict=True)]
        return Rule("differ", sum(changes, as_sum(0)) >= self.request.differ)
