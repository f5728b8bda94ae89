"""The store: every variable and propagator of one search, and the only way to change them."""

from operator import index
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from csp.engine.atom import Atom, Relation
from csp.engine.bits import ONE, WORD, highest, lowest
from csp.engine.cells import Cell
from csp.engine.clauses import Clause
from csp.engine.clock import Clock
from csp.engine.cycles import CYCLE, CycleDetector
from csp.engine.domain import Domain
from csp.engine.holes import DENSE_SPAN, DenseHoles, ListedHoles, SparseHoles
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Propagator, Slot
from csp.engine.queue import Queue
from csp.engine.slack import BoundSlacks, VarSlacks
from csp.engine.trail import BOTH_BOUNDS, DECISION, SEVERAL, Change, Trail

WORK_BETWEEN_CHECKS: Final[i64] = 20_000
LONG_LEVEL: Final[i64] = 1 << 18
NARROW: Final[i64] = 32  # a domain that spans less is never damped


@final
class Store:
    """The state of one search. A propagator changes domains and cells only through it.

    Each pruning method returns False, and changes nothing, if it would leave no value.
    Un-choosing undoes every change that was made since the choice.
    """

    def __init__(self, clock: Clock) -> None:
        self.clock: Final = clock
        self.trail: Final = Trail()
        self.queue: Final = Queue()
        self.cycles: Final = CycleDetector()
        self.vars = vec[IntVar]()
        self.slots = vec[Slot]()
        self.clauses: Final[list[Clause]] = []  # the model's own, and no learned one
        self.cause: i64 = DECISION  # the slot that is pruning, or that has just failed
        # The last pruning that was refused because it would have emptied a domain: the index of
        # its variable (negative if there is none), the rest of its atom, and who asked for it.
        self.refused: i64 = -1
        self.refused_relation: i64 = 0
        self.refused_value: i64 = 0
        self.refused_cause: i64 = 0
        self.explains = False  # set while learning, which needs a change for each removed value
        self.announced: i64 = 0  # the changes before this one have woken their propagators
        self.propagations: i64 = 0
        self.work_left: i64 = 0  # until the next check of the clock
        self.work_allowed: i64 = 0
        self.at_fixpoint: Slot | None = None  # a costly propagator, run when all others are done
        self.long_level: i64 = LONG_LEVEL  # past this trail size, the level may be compacted
        self.damped: Final[list[IntVar]] = []
        self.is_damping = True
        self.is_behind: Final = Cell(0)  # 1 if damping has kept a change from some propagator

    def depth(self) -> i64:
        """How many choices are open."""
        return self.trail.depth

    # Building

    def new_var(self, low: i64, high: i64) -> IntVar:
        x = IntVar(len(self.vars), low, high)
        self.vars = append(self.vars, x)
        return x

    def new_listed_var(self, ascending: list[int]) -> IntVar:
        x = self.new_var(ascending[0], ascending[-1])
        if x.max - x.min + 1 == len(ascending):
            return x
        if x.bits:
            x.bits = 0
            for value in ascending:
                x.bits |= ONE << (value - x.base)
        elif x.max - x.min < DENSE_SPAN:
            x.holes = holes = DenseHoles(x.min, x.max, False)
            for value in ascending:
                holes.toggle(value)
        else:
            x.holes = ListedHoles(ascending)
        return x

    def new_lazy_var(self, domain: Domain) -> IntVar | None:
        """A variable over `domain`, or None if it has no member."""
        holes = SparseHoles(domain, self.clock)
        low, high = (index(bound) for bound in holes.domain.bounds())
        first = holes.ceiling(low, high + 1)
        if first > high:
            return None
        last = holes.floor(high, first)
        if last - first < WORD:
            return self.new_listed_var([v for v in range(int(first), int(last) + 1) if v in domain])
        x = self.new_var(first, last)
        x.holes = holes
        return x

    def post(self, propagator: Propagator) -> None:
        slot = self.admit(propagator)
        self.queue.push(slot.index, slot.priority)

    def admit(self, propagator: Propagator) -> Slot:
        """Give a propagator the index by which it is known as a cause, without running it."""
        slot = propagator._engine_slot
        slot.propagator = propagator  # a wrapper shares the slot of the one that it wraps
        slot.index = len(self.slots)
        self.slots = append(self.slots, slot)
        self.queue.make_room()
        return slot

    def damp(self, x: IntVar) -> None:
        x.is_damped = True
        self.damped.append(x)

    # Pruning

    def set_min(self, x: IntVar, value: i64) -> bool:
        """Remove the values below `value`. False if none would be left."""
        return value <= x.min or self._raise_min(x, Relation.GE, value, value)

    def set_max(self, x: IntVar, value: i64) -> bool:
        """Remove the values above `value`. False if none would be left."""
        return value >= x.max or self._lower_max(x, Relation.LE, value, value)

    def clamp(self, x: IntVar, low: i64, high: i64) -> bool:
        """`set_min` and `set_max`. If the second fails, the first stands until it is undone."""
        if low == high and x.contains(low):
            return x.is_fixed() or self._fix(x, BOTH_BOUNDS, low)
        return self.set_min(x, low) and self.set_max(x, high)

    def remove(self, x: IntVar, value: i64) -> bool:
        """Remove `value`, if it is there. False if it is the last one."""
        return not x.contains(value) or self._remove_member(x, value)

    def assign(self, x: IntVar, value: i64) -> bool:
        """Remove every value but `value`. False if `x` does not have it."""
        if not x.contains(value):
            return self._refuse(x, Relation.EQ, value)
        return x.is_fixed() or self._fix(x, Relation.EQ, value)

    def keep_bits(self, x: IntVar, mask: i64) -> bool:
        """Remove the values whose bits are not in `mask`. `x.bits` is not 0."""
        return not x.bits & ~mask or self._remove_bits(x, x.bits & ~mask)

    def enforce(self, atom: Atom) -> bool:
        """Remove the values that do not satisfy `atom`. False if none would be left."""
        return self.apply(atom.var, atom.relation, atom.value)

    def apply(self, x: IntVar, relation: i64, value: i64) -> bool:
        """Enforce an atom that is given by its parts."""
        if relation == Relation.EQ:
            return self.assign(x, value)
        if relation == Relation.NE:
            return self.remove(x, value)
        return self.set_max(x, value) if relation == Relation.LE else self.set_min(x, value)

    def set(self, cell: Cell, value: int) -> None:
        """Write to a cell, until the current choice is undone."""
        self.trail.record_cell(cell)
        cell.value = value

    def retire(self) -> bool:
        """Report entailment: the running propagator has nothing left to prune, whatever is chosen
        next, so it sleeps until the current choice is undone. Returns True."""
        slot = self.slots[self.cause]
        if not slot.awake:
            slot.awake = True
            self.trail.record_entailment(slot)
        return True

    def run_again(self) -> bool:
        """Queue the running propagator once more. Returns True."""
        self.wake(self.slots[self.cause])
        return True

    def wake(self, slot: Slot) -> None:
        if not slot.awake:
            self._enqueue(slot)

    def spend(self, work: i64) -> None:
        """Account for about `work` simple steps. A long loop calls it, so that it can stop."""
        self.work_left -= work
        if self.work_left < 0:
            self._check_clock()

    def work(self) -> i64:
        """The total of `spend`. Unlike the time it is the same in every run, so it can steer."""
        return self.work_allowed - self.work_left

    def _check_clock(self) -> None:
        self.work_allowed += WORK_BETWEEN_CHECKS - self.work_left
        self.work_left = WORK_BETWEEN_CHECKS
        self.clock.check()

    def _fix(self, x: IntVar, relation: i64, value: i64) -> bool:
        change = self.trail.record(x, relation, value, self.cause)
        x.min = x.max = value
        if x.bits:
            x.bits = ONE << (value - x.base)
        change.events = _events(change, x)
        return True

    def _raise_min(self, x: IntVar, relation: i64, value: i64, least: i64) -> bool:
        if least > x.max:
            return self._refuse(x, relation, value)
        least = x.after(least - 1)
        change = self.trail.record(x, relation, value, self.cause)
        change.events = Event.MIN | Event.FIX if least == x.max else Event.MIN
        x.min = least
        if x.bits:
            x.bits &= -(ONE << (least - x.base))
        return True

    def _lower_max(self, x: IntVar, relation: i64, value: i64, most: i64) -> bool:
        if most < x.min:
            return self._refuse(x, relation, value)
        most = x.before(most + 1)
        change = self.trail.record(x, relation, value, self.cause)
        change.events = Event.MAX | Event.FIX if most == x.min else Event.MAX
        x.max = most
        if x.bits:
            x.bits &= (ONE << (most + 1 - x.base)) - 1
        return True

    def _remove_member(self, x: IntVar, value: i64) -> bool:
        if x.bits:
            return self._set_bits(x, x.bits ^ (ONE << (value - x.base)), Relation.NE, value)
        if value == x.min:
            return self._raise_min(x, Relation.NE, value, value + 1)
        if value == x.max:
            return self._lower_max(x, Relation.NE, value, value - 1)
        if x.holes is None:
            is_dense = x.top - x.base < DENSE_SPAN
            x.holes = DenseHoles(x.base, x.top, True) if is_dense else SparseHoles(None, self.clock)
        self.trail.record(x, Relation.NE, value, self.cause).events = Event.HOLE
        x.holes.toggle(value)
        return True

    def _remove_bits(self, x: IntVar, lost: i64) -> bool:
        if not self.explains:
            return self._set_bits(x, x.bits ^ lost, SEVERAL, lost)
        while lost:
            if not self._remove_member(x, x.base + lowest(lost)):
                return False
            lost &= lost - 1
        return True

    def _set_bits(self, x: IntVar, bits: i64, relation: i64, value: i64) -> bool:
        if not bits:
            return self._refuse(x, relation, value)
        change = self.trail.record(x, relation, value, self.cause)
        x.bits = bits
        x.min = x.base + lowest(bits)
        x.max = x.base + highest(bits)
        change.events = _events(change, x)
        return True

    def _refuse(self, x: IntVar, relation: i64, value: i64) -> bool:
        self.refused, self.refused_cause = x.index, self.cause
        self.refused_relation, self.refused_value = relation, value
        return False

    # Propagation

    def propagate(self) -> bool:
        """Run propagators until nothing changes. False if one fails, or on a positive cycle."""
        trail = self.trail
        length: i64 = 0  # in changes
        suspicious = self.cycles.patience  # the length at which to look for a cycle
        looked_at: i64 = -1  # the trail's size when `at_fixpoint` last ran
        if not self.is_damping and self.is_behind.value and not self._catch_up():
            return False
        while True:
            if self.announced < trail.size:
                length += 1
                if length == suspicious:
                    if self.cycles.refutes(self, length):
                        self.refused = CYCLE
                        return False
                    suspicious *= 2
                if self.announced > self.long_level:
                    self._shorten_level()
                change = trail.changes[self.announced]
                self.announced += 1
                x = self.vars[change.var]
                if x.literals is not None and not x.literals.alert(self, x, change):
                    return False
                if x.slacks is not None:
                    self._update_slacks(x, x.slacks, change)
                events = (
                    self._damped_events(x, change) if x.is_damped else change.events
                ) & x.watched
                if events and not self._announce(x, events, change.cause):
                    return False
            elif self.queue.occupied:
                slot = self.slots[self.queue.pop()]
                slot.awake = False
                if not self._run(slot):
                    return False
            elif self.at_fixpoint is None or looked_at == trail.size:
                return True
            else:
                looked_at = trail.size
                if not self._run(self.at_fixpoint):
                    return False

    def undo(self) -> None:
        """Return to the state before the matching `trail.push()`."""
        while self.queue.occupied:
            self.slots[self.queue.pop()].awake = False
        self.trail.pop(self.vars)
        self.announced = self.trail.size
        self.refused = -1

    def blame(self) -> None:
        """After a failure, add to the weights of the variables that had a part in it."""
        if self.refused >= 0:
            self.vars[self.refused].weight += 1.0
        if self.cause >= 0:
            for x in self.slots[self.cause].scope:
                x.weight += 1.0

    def _damped_events(self, x: IntVar, change: Change) -> i64:
        """Below the root, the bounds of a wide variable are announced only when its span falls past
        a power of two. That delays prunings, but every constraint still sees the final value."""
        span, old_span = x.max - x.min, change.old_max - change.old_min
        is_small_step = span >= NARROW and span ^ old_span < span and change.events != Event.HOLE
        if not (is_small_step and self.is_damping and self.trail.depth):
            return change.events | Event.MIN | Event.MAX  # either may have moved unannounced
        if not self.is_behind.value:
            self.set(self.is_behind, 1)
        return 0

    def _catch_up(self) -> bool:
        self.set(self.is_behind, 0)
        return all(self._announce(x, Event.MIN | Event.MAX, DECISION) for x in self.damped)

    def _update_slacks(self, x: IntVar, slacks: VarSlacks, change: Change) -> None:
        if change.events & Event.MIN:
            self._update_bound(slacks.of_min, x.min, change.cause)
        if change.events & Event.MAX:
            self._update_bound(slacks.of_max, -x.max, change.cause)

    def _update_bound(self, of_bound: BoundSlacks, bound: i64, cause: i64) -> None:
        of_bound.move(bound)
        for slack in of_bound.slacks:
            threshold: i64 = slack.threshold.value
            if slack.value < threshold and slack.slot.needs_waking(cause):
                self._enqueue(slack.slot)

    def _enqueue(self, slot: Slot) -> None:
        slot.awake = True
        self.queue.push(slot.index, slot.priority)

    def _announce(self, x: IntVar, events: i64, cause: i64) -> bool:
        if events & Event.FIX and not self._wake(x.on_fix, cause):
            return False
        if events & Event.MIN and not self._wake(x.on_min, cause):
            return False
        if events & Event.MAX and not self._wake(x.on_max, cause):
            return False
        return not events & Event.HOLE or self._wake(x.on_hole, cause)

    def _wake(self, slots: vec[Slot], cause: i64) -> bool:
        for slot in slots:
            if not slot.needs_waking(cause):
                continue
            if slot.priority:
                self._enqueue(slot)
            elif not self._run(slot):
                return False
        return True

    def _run(self, slot: Slot) -> bool:
        self.cause = slot.index
        self.propagations += 1
        self.spend(slot.cost)
        return slot.propagator.propagate(self)

    def _shorten_level(self) -> None:
        """Keep memory bounded while bounds creep in a way that the cycle detector cannot see."""
        if self.announced - self.trail.level_start() > LONG_LEVEL + 4 * len(self.vars):
            self.announced = self.trail.compact(self.announced)
        self.long_level = max(self.long_level, self.announced + self.announced // 2)


def _events(change: Change, x: IntVar) -> i64:
    """What happened to `x` in a change that may have moved either bound."""
    events = i64(x.min != change.old_min) * Event.MIN | i64(x.max != change.old_max) * Event.MAX
    return events | i64(x.min == x.max) * Event.FIX | i64(events == 0) * Event.HOLE
