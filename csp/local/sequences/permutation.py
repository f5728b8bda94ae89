"""Moves that rearrange given values among some variables: swaps, reversals and shifts."""

from typing import Final, final

from librt.random import Random
from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.flat.items import Item
from csp.local.cells import Cell, Decision
from csp.local.neighbourhood import Neighbourhood
from csp.local.network import Network
from csp.local.sequences.lifting import Lifter
from csp.local.sequences.selectors import Selector, attach_all
from csp.local.sequences.wheel import Wheel
from csp.tuning import TUNING

# A kind of move is a shape, a way to choose its second end, and one of the two views.
SWAP: Final[i64] = 0
SWAP_STRETCHES: Final[i64] = 1
REVERSE: Final[i64] = 2
SHIFT: Final[i64] = 3
SHAPES: Final[i64] = 4
ANYWHERE: Final[i64] = 0
NEARBY: Final[i64] = 1
FAMILIAR: Final[i64] = 2  # an entry that has stood next to the first end before
AIMS: Final[i64] = 3
REMEMBERED: Final[i64] = 8  # former neighbours of each entry


@final
class View:
    """A permutation of `0..size - 1`, and a memory of which entries have been adjacent."""

    def __init__(self, size: int) -> None:
        self.entries: Final = vec[i64](list(range(size)))
        self.familiar: Final = vec[i64]([k % size for k in range(size * int(REMEMBERED))])
        self.clock: i64 = 0

    def remember(self, place: i64) -> None:
        """That the entries at this place and the next are adjacent."""
        if 0 <= place < len(self.entries) - 1:
            self.introduce(self.entries[place], self.entries[place + 1])
            self.introduce(self.entries[place + 1], self.entries[place])

    def introduce(self, entry: i64, other: i64) -> None:
        first = entry * REMEMBERED
        for place in range(first, first + REMEMBERED):
            if self.familiar[place] == other:
                return
        self.clock += 1
        self.familiar[first + self.clock % REMEMBERED] = other


@final
class Permutation(Neighbourhood):
    """Each *place* holds one *token*, which stands for one of the ascending `values`.

    The sequence may run along the places (`x[position] = item`) or along the values
    (`x[item] = position`), so the moves work on either view, and the wheel learns which pays.
    """

    def __init__(
        self,
        places: list[Selector],
        values: list[int],
        mirrors: list[Selector],
        names: list[int],
        kept: list[Item],
    ) -> None:
        """If there are `mirrors`, each token's is kept at the name of its place: the inverse.
        Any further mirrors and names are those of places that never change."""
        super().__init__([x for each in places + mirrors for x in each.variables], kept)
        self.places: Final = vec[Selector](places)
        self.values: Final = vec[i64](values)
        self.mirrors: Final = vec[Selector](mirrors)
        self.names: Final = vec[i64](names)
        self.size: Final[i64] = len(places)
        self.tokens: Final = View(len(places))  # by place
        self.homes: Final = View(len(places))  # the place of each token
        self.wheel: Final = Wheel(2 * SHAPES * AIMS)
        self.lowering: Final = Wheel(2)  # whether the followers start afresh after a move
        self.longest: Final[i64] = TUNING.sequences.longest_stretch
        # The proposed move: so many places, each with its new token.
        self.count: i64 = 0
        self.moved_places: Final = vec[i64]([0] * len(places))
        self.moved_tokens: Final = vec[i64]([0] * len(places))
        self.view = self.tokens
        self.first: i64 = 0  # the move's two ends, in that view
        self.second: i64 = 0
        self.objective_before: i64 = 0
        self.broken_before: i64 = 0

    @override
    def attach(self, network: Network) -> None:
        self.evaluator = network.evaluator
        self.objective: Cell = network.objective or Decision(0, 0, [])
        self.place_of = attach_all(list(self.places), network)
        attach_all(list(self.mirrors), network)
        wide = TUNING.scheduling.fewest_times
        times = [x for x in network.decisions.values() if not x.is_owned and x.size() >= wide]
        self.lifter = Lifter(network.evaluator, times)

    def fits(self, place: i64, token: i64) -> bool:
        return self.places[place].allows(self.values[token]) and (
            not len(self.mirrors) or self.mirrors[token].allows(self.names[place])
        )

    # Starting

    @override
    def start(self, random: Random) -> bool:
        tokens, homes = self.tokens.entries, self.homes.entries
        spare: dict[int, list[int]] = {}
        for token in range(self.size):
            spare.setdefault(self.values[token], []).append(token)
            homes[token] = -1
        for place in range(self.size):
            same = spare.get(self.places[place].value())
            tokens[place] = same.pop() if same and self.fits(place, same[-1]) else -1
            if tokens[place] >= 0:
                homes[tokens[place]] = place
        self.evaluator.store.spend(20 * self.size)
        missing = [place for place in range(self.size) if tokens[place] < 0]
        if not all(self.augment(place, random) for place in missing):
            return False
        for place in range(self.size):
            self.places[place].reset(self.evaluator, self.values[tokens[place]])
            if len(self.mirrors):
                self.mirrors[tokens[place]].reset(self.evaluator, self.names[place])
        for token in range(self.size, len(self.mirrors)):
            self.mirrors[token].reset(self.evaluator, self.names[token])
        if missing:
            self.lifter.lift(2 * self.size)
        return True

    def augment(self, empty: i64, random: Random) -> bool:
        """Give a place a token, by a shortest augmenting path of the matching."""
        tokens, homes = self.tokens.entries, self.homes.entries
        wanted_by: dict[int, int] = {}
        pending: list[int] = [empty]
        for place in pending:
            offset: i64 = random.randrange(self.size)
            self.evaluator.store.spend(10)
            for turn in range(2 * self.size):  # the free tokens first
                token = (turn + offset) % self.size
                self.evaluator.store.spend(1)
                is_due = (homes[token] < 0) == (turn < self.size)
                if not is_due or token in wanted_by or not self.fits(place, token):
                    continue
                wanted_by[token] = place
                if homes[token] >= 0:
                    pending.append(homes[token])
                    continue
                while token >= 0:
                    taker: i64 = wanted_by[token]
                    given_up = tokens[taker]
                    tokens[taker], homes[token] = token, taker
                    token = given_up
                return True
        return False

    # Moving

    @override
    def propose(self, random: Random, focus: Decision | None, allowance: float) -> bool:
        kind = self.wheel.spin(random, self.evaluator.store.work())
        self.view = self.homes if kind >= SHAPES * AIMS else self.tokens
        first: i64 = random.randrange(self.size)
        if focus is not None and focus in self.place_of:
            place: i64 = self.place_of[focus]
            first = place if self.view is self.tokens else self.tokens.entries[place]
        self.choose_ends(first, kind // SHAPES % AIMS, random)
        self.count = 0
        if self.first == self.second or not 0 <= self.second < self.size:
            return False
        self.rearrange(kind % SHAPES, random)
        self.evaluator.work += 4 + 2 * self.count
        self.objective_before = self.objective.value
        self.broken_before = self.evaluator.broken_count
        if not self.assign():
            return False
        if len(self.lifter.followers):
            if self.lowering.spin(random, 0):
                self.lifter.lower_all()
            self.lifter.lift(2 * self.size)
        return True

    def choose_ends(self, first: i64, aim: i64, random: Random) -> None:
        """Every shape brings the entry at the second end to the first end."""
        second: i64 = random.randrange(self.size)
        if aim == NEARBY:
            second = first + (1 + random.randrange(self.longest)) * (2 * random.randrange(2) - 1)
        elif aim == FAMILIAR:
            view, other = self.view, self.homes if self.view is self.tokens else self.tokens
            entry = view.familiar[view.entries[first] * REMEMBERED + random.randrange(REMEMBERED)]
            second = other.entries[entry]
            first += i64(second > first) - i64(second < first)
        elif random.randrange(2):
            first, second = second, first
        self.first, self.second = first, second

    def rearrange(self, shape: i64, random: Random) -> None:
        first, second = self.first, self.second
        way: i64 = 1 if second > first else -1
        distance = way * (second - first)
        beyond = self.size - second if way > 0 else second + 1  # entries from the second end on
        length: i64 = 1 + random.randrange(1 + random.randrange(self.longest))
        if shape == REVERSE:
            for step in range(distance + 1):
                self.put(first + way * step, second - way * step)
        elif shape == SHIFT:
            is_turned = random.randrange(2) == 0
            length = min(length, distance if is_turned else beyond)
            for step in range(length):
                self.put(first + way * step, second + (-way if is_turned else way) * step)
            for step in range(distance + 1 - length if is_turned else distance):
                self.put(first + way * (length + step), first + way * step)
        else:
            for step in range(1 if shape == SWAP else min(length + 1, min(distance, beyond))):
                self.put(first + way * step, second + way * step)
                self.put(second + way * step, first + way * step)

    def put(self, target: i64, source: i64) -> None:
        """In the move's view, the entry at the source goes to the target."""
        entry, is_by_place = self.view.entries[source], self.view is self.tokens
        self.moved_places[self.count] = target if is_by_place else entry
        self.moved_tokens[self.count] = entry if is_by_place else target
        self.count += 1

    def assign(self) -> bool:
        """Returns whether the move is allowed and changes something."""
        for each in range(self.count):
            if not self.fits(self.moved_places[each], self.moved_tokens[each]):
                return False
        evaluator = self.evaluator
        for each in range(self.count):
            place, token = self.moved_places[each], self.moved_tokens[each]
            old = self.values[self.tokens.entries[place]]
            self.places[place].change(evaluator, old, self.values[token])
            if len(self.mirrors):
                name = self.names[self.homes.entries[token]]
                self.mirrors[token].change(evaluator, name, self.names[place])
        return evaluator.top > 0

    @override
    def accept(self) -> None:
        for each in range(self.count):
            place, token = self.moved_places[each], self.moved_tokens[each]
            self.tokens.entries[place], self.homes.entries[token] = token, place
        for step in range(2):
            self.view.remember(self.first - step)
            self.view.remember(self.second - step)
        is_level = self.objective.value == self.objective_before
        if not is_level or self.evaluator.broken_count != self.broken_before:
            self.wheel.reward()
            self.lowering.reward()
