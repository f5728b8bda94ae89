"""Small changes to an order of operations and to their modes, each of which can be taken back."""

from typing import Final, final

from librt.random import Random
from librt.vecs import vec
from mypy_extensions import i64

from csp.local.schedules.generation import Scheme
from csp.local.schedules.operations import Operation
from csp.tuning import TUNING


@final
class Moves:
    """Holds the present order, in which each operation comes after its predecessors."""

    def __init__(self, scheme: Scheme, random: Random) -> None:
        self.scheme: Final = scheme
        self.random: Final = random
        self.size: Final[i64] = len(scheme.operations)
        self.pinned: Final[i64] = len([each for each in scheme.operations if each.is_pinned()])
        self.order: Final = vec[i64](list(range(int(self.size))))
        self.spare: Final = self.order[:]
        # As they were before the move:
        self.old_order: Final = self.order[:]
        self.old_times: Final = self.order[:]
        self.old_modes: Final = self.order[:]
        self.old_releases: Final = self.order[:]
        self.unchanged: i64 = 0  # how many operations at the head of the order it leaves alone
        self.delay_odds = 0.0  # the fraction of moves that change releases
        self.run_odds: Final[float] = TUNING.scheduling.run_odds
        self.swap_odds: Final[float] = TUNING.scheduling.swap_odds
        self.mode_odds: Final[float] = TUNING.scheduling.mode_odds

    def keep(self) -> None:
        scheme = self.scheme
        scheme.keep()
        for index in range(self.size):
            self.old_order[index], self.old_times[index] = self.order[index], scheme.times[index]
            self.old_modes[index] = scheme.operations[index].mode
            self.old_releases[index] = scheme.operations[index].release

    def undo(self) -> None:
        scheme = self.scheme
        for index in range(self.size):
            self.order[index], scheme.times[index] = self.old_order[index], self.old_times[index]
            operation = scheme.operations[index]
            operation.release = self.old_releases[index]
            if operation.mode != self.old_modes[index]:
                scheme.set_mode(operation, self.old_modes[index])
        scheme.evaluator.undo()

    def make(self) -> None:
        """Make a random move, and generate its schedule."""
        scheme, random = self.scheme, self.random
        self.unchanged = self.size
        place: i64 = random.randrange(self.pinned, self.size + len(scheme.others))
        if place >= self.size:
            self.change_other(place - self.size)
        elif random.random() < self.delay_odds:
            self.delay(place)
        else:
            self.reorder(place)
        scheme.evaluator.settle()
        scheme.evaluator.store.spend(20 + self.size)
        scheme.generate(self.order, self.unchanged)

    def distance(self, most: i64) -> i64:
        """From 1 to about `most`, and as likely of one magnitude as of another."""
        return int(float(most + 1) ** self.random.random())

    def reorder(self, place: i64) -> None:
        random, operation = self.random, self.at(place)
        target = self.rival_of(place)
        if self.delay_odds and random.random() < 0.5:
            operation.release = operation.ideal
        if len(operation.modes) > 1 and random.random() < self.mode_odds:
            self.change_mode(operation, self.at(target))
            if random.random() < 0.5:
                return
        if random.random() < self.swap_odds:
            self.swap(place, target)
        elif random.random() < self.run_odds:
            self.shift(place, self.distance(max(target - place, place - target)), target)
        else:
            self.shift(place, 1, target)

    def swap(self, place: i64, target: i64) -> None:
        other = self.order[target]
        self.shift(place, 1, target)
        for now in range(min(place, target), max(place, target) + 1):
            if self.order[now] == other:
                self.shift(now, 1, place)
                return

    def at(self, place: i64) -> Operation:
        return self.scheme.operations[self.order[place]]

    def rival_of(self, place: i64) -> i64:
        """The place of another operation, if possible one that wants the same resource. Passing
        any other would change nothing."""
        step: i64 = 1 if self.random.random() < 0.5 else -1
        target = place + step * self.distance(self.size - self.pinned)
        target = min(max(target, self.pinned), self.size - 1)
        for _ in range(min(self.size, 30)):
            is_last = not self.pinned <= target + step < self.size
            if is_last or compete(self.at(place), self.at(target)):
                break
            target += step
        return target

    def shift(self, place: i64, count: i64, target: i64) -> None:
        """Move a run of operations past `target`. They take along their predecessors on the way
        to the front, and their successors on the way back, so that a whole job may move."""
        step: i64 = 1 if target > place else -1
        moved: i64 = 0
        free = place
        for offset in range(max(target - place, place - target) + 1):
            operation = self.at(place + step * offset)
            if offset < count or self.is_drawn(operation, step):
                operation.is_marked = True
                self.spare[moved] = operation.index
                moved += 1
            else:
                self.order[free] = operation.index
                free += step
        for offset in range(moved):
            self.order[free + step * offset] = self.spare[offset]
            self.scheme.operations[self.spare[offset]].is_marked = False
        self.unchanged = min(self.unchanged, min(place, target))

    def is_drawn(self, operation: Operation, step: i64) -> bool:
        operations = self.scheme.operations
        if step > 0:
            for arc in operation.arcs:
                if operations[arc.other].is_marked:
                    return True
        else:
            for successor in operation.successors:
                if operations[successor].is_marked:
                    return True
        return False

    def change_mode(self, operation: Operation, other: Operation) -> None:
        """Often the other changes too, as when two trade their machines."""
        old, count = operation.mode, len(operation.modes)
        self.scheme.set_mode(operation, (old + 1 + self.random.randrange(count - 1)) % count)
        if len(other.modes) > 1 and self.random.random() < 0.3:
            self.scheme.set_mode(other, old % len(other.modes))
        self.unchanged = 0  # an earlier operation may depend on the same decisions

    def change_other(self, index: i64) -> None:
        decision, random = self.scheme.others[index], self.random
        step = self.distance(decision.high - decision.low)
        value = decision.value + (step if random.random() < 0.5 else -step)
        if decision.size() < 8:
            value = decision.member(random.randrange(decision.size()))
        self.scheme.evaluator.assign(decision, decision.nearest(value))
        self.unchanged = 0

    def delay(self, place: i64) -> None:
        """Release a run of operations a little sooner or later than they now start."""
        step = self.distance(4 * self.at(place).length() + 4)
        step = step if self.random.random() < 0.5 else -step
        for each in range(place, min(place + self.distance(self.size), self.size)):
            operation = self.at(each)
            time = self.scheme.times[operation.index] + step
            operation.release = min(max(time, operation.earliest), operation.latest)
        self.unchanged = place


def compete(first: Operation, second: Operation) -> bool:
    for use in first.uses:
        if use.present.value:
            for other in second.uses:
                if other.resource is use.resource and other.present.value:
                    return True
    for rival in first.rivals:  # noqa: SIM110 (a generator would allocate)
        if rival.other == second.index and rival.escape.value <= 0:
            return True
    return False
