"""Large-neighbourhood search (Shaw, 1998): keep most of the best solution, and search the rest."""

from math import sqrt
from typing import Final, final

from csp._override import override
from csp.engine.atom import Atom, Relation
from csp.engine.intvar import IntVar
from csp.engine.structure import Tour
from csp.search.loop import Outcome
from csp.search.portfolio.freeing import (
    Connected,
    Consecutive,
    Freeing,
    NearbyStops,
    SimilarValues,
)
from csp.search.portfolio.precedences import Precedences
from csp.search.portfolio.relaxation import Relaxation
from csp.search.portfolio.sharing import Member, News, Portfolio
from csp.tuning import TUNING

tuning: Final = TUNING.neighbourhoods


class Neighbourhood(Member):
    """Keeps the values of the variables that are not freed. It adapts how many are, so that about
    half of its rounds reach their end within the failure limit."""

    def __init__(self, relaxation: Relaxation, freeing: Freeing, uses_lp: bool) -> None:
        super().__init__(freeing.name, can_prove=False)
        self.relaxation: Final = relaxation
        self.rounds: Final = relaxation.rounds
        self.freeing: Final = freeing
        self.uses_lp: Final = uses_lp
        most = tuning.first_freed / (len(freeing.variables) + 1)
        self.fraction = min(tuning.first_fraction, most)  # of the variables, that a round frees
        self.tries = 0.0
        self.solutions = 0  # in this round
        self.round_end = 0  # in the store's work

    @override
    def share(self) -> float:
        strength = self.relaxation.strength()
        return tuning.lp_share * strength * strength if self.uses_lp else 1.0

    @override
    def turn(self) -> News | None:
        rounds = self.rounds
        if not self.is_midway:
            kept = self.draw()
            if self.uses_lp:
                self.relaxation.start(kept, tuning.work, is_diving=rounds.random.randrange(2) == 0)
            else:
                rounds.start(kept, learns=True)
            self.solutions, self.round_end = 0, rounds.store.work() + tuning.work
        outcome = rounds.run(tuning.failures, tuning.work)
        found = outcome is Outcome.SOLUTION
        self.solutions += found and not rounds.is_leaping
        has_room = self.solutions < tuning.most_solutions and rounds.store.work() < self.round_end
        self.is_midway = found and has_room
        if found:
            return News.SOLUTION
        self.adapt(outcome)
        return None

    def draw(self) -> list[Atom]:
        """Choose the variables that the next round frees. Returns what it keeps."""
        count = len(self.freeing.variables)
        freed = self.freeing.choose(min(int(self.fraction * count) + 2, count), self.rounds.best)
        kept = self.keep(freed)
        self.rounds.store.spend(40 * count + 20 * len(kept))
        return kept

    def adapt(self, outcome: Outcome) -> None:
        """After a round that found nothing better: free more if it was exhausted, or else fewer."""
        self.tries += 1
        factor = 1 + max(tuning.first_change / self.tries**0.5, tuning.least_change)
        self.fraction *= factor if outcome is Outcome.EXHAUSTED else 1 / factor
        self.fraction = min(max(self.fraction, 1 / (len(self.freeing.variables) + 1)), 1.0)

    def keep(self, freed: set[IntVar]) -> list[Atom]:
        return [self.held(x) for x in self.freeing.variables if x not in freed]

    def held(self, x: IntVar) -> Atom:
        """A schedule improves only if the tasks that stay may still move earlier."""
        is_start = x in self.rounds.structure.starts
        return Atom(x, Relation.LE if is_start else Relation.EQ, self.rounds.best[x.index])


@final
class KeepingOnes(Neighbourhood):
    """Keeps only Booleans that are true. Where few are, those say all that was decided."""

    @override
    def keep(self, freed: set[IntVar]) -> list[Atom]:
        best = self.rounds.best
        ones = [x for x in self.freeing.variables if best[x.index] > x.base and x not in freed]
        return [self.held(x) for x in ones if x.top - x.base == 1]


@final
class AgreeingWithLp(Neighbourhood):
    """Keeps only values that the root's linear program has too (RINS; Danna and others, 2005)."""

    @override
    def keep(self, freed: set[IntVar]) -> list[Atom]:
        guide, best = self.relaxation.guide, self.rounds.best
        assert guide is not None
        for column, point in guide.bound.root_point:
            x = column.var
            if column.is_detached():
                continue
            if abs(float(column.at(best[x.index])) - point) > tuning.disagreement:
                freed.add(x)
        return super().keep(freed)


@final
class KeepingOrder(Neighbourhood):
    """Keeps no time, but the order of the tasks that are not freed, and what they run on."""

    def __init__(
        self, relaxation: Relaxation, freeing: Freeing, precedences: Precedences, xs: list[IntVar]
    ) -> None:
        super().__init__(relaxation, freeing, False)
        self.name = f"{freeing.name}, in order"
        self.alternatives: Final = precedences.alternatives
        self.choices: Final = [x for x in xs if x not in precedences.times]

    @override
    def keep(self, freed: set[IntVar]) -> list[Atom]:
        start_of = self.rounds.structure.start_of
        kept = [self.held(x) for x in self.choices if start_of.get(x, x) not in freed]
        self.rounds.store.spend(10 * len(self.alternatives))
        for alternatives in self.alternatives:
            each = alternatives.relied_on(self.rounds.best)
            if each is not None and each.first not in freed and each.second not in freed:
                kept.append(each.condition)
        return kept


@final
class Neighbourhoods(Member):
    """A portfolio of its own, of the kinds that suit the model."""

    def __init__(self, relaxation: Relaxation, precedences: Precedences) -> None:
        super().__init__("neighbourhood", can_prove=False)
        self.relaxation: Final = relaxation
        self.rounds: Final = relaxation.rounds
        self.precedences: Final = precedences
        self.kinds: Portfolio | None = None

    @override
    def share(self) -> float:
        """The longer nothing better is found, the likelier it is that only a proof is left. If
        solutions still come late in a long search, a proof is far off, unless the bound is good."""
        rounds, work = self.rounds, float(self.rounds.store.work())
        if not rounds.best:
            return 0.0
        lateness = min(work / tuning.long_search, tuning.most_lateness)
        lateness *= 1 - rounds.lp_dominance()
        return tuning.least_share + (tuning.fresh_share + lateness) * (rounds.found_at / work) ** 2

    @override
    def turn(self) -> News | None:
        if self.kinds is None:
            self.kinds = Portfolio(self.rounds.store, [*self.suitable()])
        kind, cost = self.kinds.choose(), self.rounds.search.bound + 1
        self.name = f"neighbourhood: {kind.name}"
        news, objective = kind.turn(), self.rounds.objective
        assert objective is not None
        self.kinds.settle(news, sqrt(cost - objective.min) if news is News.SOLUTION else 0.0)
        self.is_midway = kind.is_midway
        return news

    def suitable(self) -> list[Neighbourhood]:
        relaxation, structure, random = self.relaxation, self.rounds.structure, self.rounds.random
        xs = structure.decisions
        kinds: list[Neighbourhood] = []
        if tours := structure.of(Tour):
            stops = NearbyStops(tours[0], structure, random)
            for freeing in (stops, Freeing("arcs", stops.variables, random)):
                kinds += [Neighbourhood(relaxation, freeing, lp) for lp in (False, True)]
            kinds.append(
                AgreeingWithLp(relaxation, Freeing("agreement", stops.variables, random), True)
            )
            if self.precedences.times.union(stops.variables).issuperset(xs):
                return kinds
        if self.precedences.alternatives:
            followers = self.followers()
            leading = [x for x in xs if x not in followers]
            tasks = list(dict.fromkeys([structure.start_of.get(x, x) for x in leading]))
            for each in self.ways(tasks):
                kinds.append(KeepingOrder(relaxation, each, self.precedences, leading))
            if structure.orderings:
                return kinds
        first, annotated = self.annotated(1), self.annotated(len(structure.annotated))
        if tuning.fewest_annotated <= len(first) < len(annotated):
            kinds += [Neighbourhood(relaxation, each, False) for each in self.ways(first)]
        if len(annotated) >= tuning.fewest_annotated:
            xs = annotated
        ways = self.ways(xs)
        kinds += [Neighbourhood(relaxation, each, False) for each in ways]
        kinds += [Neighbourhood(relaxation, each, True) for each in ways[::3]]
        kinds.append(AgreeingWithLp(relaxation, Freeing("agreement", xs, random), True))
        if 2 * sum([x.top - x.base == 1 for x in xs]) >= len(xs):
            kinds += [
                KeepingOnes(relaxation, each, lp) for each in ways[::3] for lp in (False, True)
            ]
        return kinds

    def followers(self) -> set[IntVar]:
        """The variables that follow from the choice among a task's alternatives, such as its
        duration. Keeping their values would keep that choice too."""
        structure, found = self.rounds.structure, set[IntVar]()
        presences = {x for x in structure.start_of if x.base < x.top}
        for slot in self.rounds.store.slots if presences else ():
            if (
                not slot.is_learned
                and len(slot.scope) <= 3
                and not presences.isdisjoint(slot.scope)
            ):
                found.update(slot.scope)
        return found - presences - structure.starts

    def annotated(self, stages: int) -> list[IntVar]:
        """The variables of a search annotation's first stages. The rest mostly follow from
        those, so to keep their values would keep everything."""
        xs = dict.fromkeys([x for stage in self.rounds.structure.annotated[:stages] for x in stage])
        return [x for x in xs if x is not self.rounds.objective and x.base < x.top]

    def ways(self, xs: list[IntVar]) -> list[Freeing]:
        random = self.rounds.random
        return [
            Freeing("random", xs, random),
            Consecutive("consecutive", xs, random),
            SimilarValues("similar values", xs, random),
            Connected(xs, random, self.rounds.store),
        ]
