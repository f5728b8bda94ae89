"""Who is to blame for each pruning and failure, in the model's own terms.

A propagator's pruning follows from its rule and from the domains that it reads. Hooks see those of
the model's variables, but not those of auxiliary ones. So each bound of an auxiliary variable
remembers its own causes, and hands them on to the prunings that read it. The definition of an
auxiliary variable belongs to no rule, and adds no cause.

The engine's own reasons are not asked for: that would count as work, and so change the search.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from csp.build.built import Built
from csp.build.problem import Problem
from csp.build.rules import Rule
from csp.build.snapshot import GETS_NO_WORSE
from csp.engine.atom import Atom, Relation, implies
from csp.engine.clauses import Clause
from csp.engine.cycles import CYCLE
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Slot
from csp.engine.trail import BOTH_BOUNDS, BOUND, DECISION, PROOF, Change
from csp.expressions.logic import And
from csp.hooks.hooks import Cause, Statement
from csp.hooks.past import Past
from csp.lowering import DEFINITION, credit_of

THE_CHOICE, EARLIER_CHOICE = "the choice itself", "an earlier choice"
THE_BOUND, SUPPOSED_BOUND = "the objective's bound", "a supposed bound on the objective"
EARLIER_FAILURE = "an earlier failure"
PRESOLVE, RELAXATION = Cause("presolve"), Cause("the linear relaxation")
MEANING = Cause("an expression's meaning")
DEFINEDNESS = Cause("the objective")  # it must have a value, so it may not divide by 0
FALSIFIER = {Relation.LE: 1, Relation.GE: -1}  # which bound makes an atom false: 1 is the min
BETWEEN_CHECKS = 200  # changes
MOST_THINNED = 6  # causes of one pruning; if they are more, none is tested for being needless

Causes = tuple[Cause, ...]


class Sum(NamedTuple):
    """What a linear propagator enforces: the weighted sum is at most the limit, or equals it."""

    weights: dict[IntVar, int]
    limit: int
    is_equation: bool


class Narrowing(NamedTuple):
    """The causes of what an auxiliary variable has lost."""

    of_min: Causes = ()
    of_max: Causes = ()
    of_holes: Causes = ()

    def after(self, change: Change, causes: Causes) -> "Narrowing":
        of_min, of_max, of_holes = self
        if change.relation in (Relation.EQ, BOTH_BOUNDS):
            for_min = for_max = causes
        elif change.relation in (Relation.GE, Relation.LE):
            for_min = for_max = _union(causes, of_holes)  # the new bound may have skipped holes
        else:
            of_holes = _union(causes, of_holes)
            for_min, for_max = _union(of_holes, of_min), _union(of_holes, of_max)
        return Narrowing(
            for_min if change.events & Event.MIN else of_min,
            for_max if change.events & Event.MAX else of_max,
            of_holes,
        )


class Blame:
    def __init__(self, problem: Problem, built: Built, worded: Callable[[Atom], Statement]) -> None:
        self.problem, self.built, self.store, self.worded = problem, built, built.store, worded
        self.past = Past(built)
        self.narrowings: dict[IntVar, Narrowing] = {}
        self.log: list[tuple[int, IntVar, Narrowing]] = []  # what each position has overwritten
        self.built_until = self.store.trail.size  # the changes before this came with the store
        self.followed = 0  # the changes before this position have their causes
        self.chosen_at: dict[Cause, int] = {}  # the open choices on auxiliary variables
        self.rules: dict[Rule, Cause] = {}  # one for each, so that a union lists it once
        self.sums: dict[Slot, Sum | None] = {}

    def follow(self) -> dict[int, Cause]:
        """Go through the new changes. Returns the causes of those of the model's variables."""
        store, trail, found = self.store, self.store.trail, {}
        self.past.rewind(self.followed)
        run: tuple[object, ...] = ()
        causes: Causes = ()
        for position in range(self.followed, trail.size):
            if position % BETWEEN_CHECKS == 0:  # `store.spend` would count, and change the search
                store.clock.check()
            change = trail.changes[position]
            x = store.vars[change.var]
            is_shown = x.index < self.problem.size
            if position < self.built_until:
                causes = (PRESOLVE,)
            elif change.cause == DECISION and is_shown:
                causes, run = (), ()
            elif change.cause < 0:
                atom = Atom(x, change.relation, change.value)
                causes, run = self._of_search(change.cause, atom, position), ()
            else:
                # A long sum prunes many terms in a row for the same causes.
                slot = store.slots[change.cause]
                side = self._side_pruned(slot, x, change) if self.narrowings else 0
                if run != (run := (slot, side, x if x in self.narrowings else None)):
                    causes = self._of_slot(slot, side, x)
            own = self._through_soft_rule(x, change, causes)
            if not is_shown:
                self._note(position, x, change, own)
            elif change.cause != DECISION and position >= self.built_until:
                found[position] = self._joined(own, change.cause, x)
            self.past.pass_change_of(x)
        self.followed = trail.size
        return found

    def undo(self) -> None:
        size = self.store.trail.size
        self.followed = min(self.followed, size)
        while self.log and self.log[-1][0] >= size:
            _, x, narrowing = self.log.pop()
            self._set(x, narrowing)
        while self.chosen_at and next(reversed(self.chosen_at.values())) >= size:
            self.chosen_at.popitem()

    def of_failure(self) -> Cause:
        """Call it after `follow`."""
        store = self.store
        if store.refused == CYCLE:
            causes = _union(*(self._of_slot(slot, 0) for slot in self._cycle()))
        elif store.cause >= 0:
            slot = store.slots[store.cause]
            causes = self._of_slot(slot, side := self._side_broken(slot))
            if store.refused >= 0 and not side and not slot.is_learned:
                causes = _union(causes, self._of_domain(store.vars[store.refused], 0))
        elif store.refused < 0:
            causes = (Cause(EARLIER_FAILURE),)
        else:
            atom = Atom(store.vars[store.refused], store.refused_relation, store.refused_value)
            own = self._of_search(store.cause, atom, store.trail.size)
            causes = _union(own, self._of_domain(atom.var, FALSIFIER.get(atom.relation, 0)))
        return self._joined(causes, store.cause, None)

    # Where blame begins

    def _of_search(self, cause: int, atom: Atom, position: int) -> Causes:
        if cause == PROOF:
            return (Cause(EARLIER_FAILURE),)
        is_on_cost = atom.var is self.built.structure.objective
        name = THE_BOUND if cause == BOUND else SUPPOSED_BOUND if is_on_cost else EARLIER_CHOICE
        made = Cause(name, statements=(self.worded(atom),))
        if name == EARLIER_CHOICE:
            self.chosen_at[made] = position
        return self._about_auxiliary(made)

    def _about_auxiliary(self, cause: Cause) -> Causes:
        """Presolve may have narrowed what a cause speaks of, or merged it with something else."""
        return (cause, PRESOLVE) if self.built.is_presolved else (cause,)

    def _of_own(self, slot: Slot) -> Causes:
        """What a propagator itself stands for: nothing, if it only defines a variable."""
        built = self.built
        place, is_presolved = credit_of(built.encoder.origin_of(slot.index))
        causes: Causes = ()
        if (rule := self.problem.rule_of(built, slot.index)) is not None:
            causes = (self.rules.setdefault(rule, Cause(*rule)),)
        elif built.empty:
            return (Cause(f"the empty domain of {built.variables[built.empty[0]]!r}"),)
        elif place != DEFINITION and self.problem.has_objective and not is_presolved:
            causes = (DEFINEDNESS,)
        return (*causes, PRESOLVE) if is_presolved else causes

    # How it is handed on

    def _of_slot(self, slot: Slot, side: int, pruned: IntVar | None = None) -> Causes:
        """A `side` of 1 says that it read only the least values of its sum's terms, and -1 the
        greatest. With 0 it may have read anything."""
        if slot is self.store.at_fixpoint:
            return self._with_choices(RELAXATION, self.narrowings)
        propagator = slot.unwrapped
        if slot.is_learned:
            literals = propagator.literals if isinstance(propagator, Clause) else ()
            nogood = Cause(EARLIER_FAILURE, statements=tuple(self.worded(~a) for a in literals))
            return self._with_choices(nogood, propagator._engine_variables())
        own = self._of_own(slot)
        if not self.narrowings:
            return own
        if side and (linear := self._sum_of(slot)) is not None:
            read = [(x, side * weight) for x, weight in linear.weights.items() if x is not pruned]
            read += [] if slot.condition is None else [(slot.condition.var, 0)]
        elif isinstance(propagator, Clause):
            read = [(each.var, FALSIFIER.get(each.relation, 0)) for each in propagator.literals]
            if len(own_literals := [each for each in read if each[0] is pruned]) == 1:
                read.remove(*own_literals)
        else:
            readable = getattr(slot.propagator, "readable", ())  # by a user's propagator
            read = [(x, 0) for x in (*slot.scope, *propagator._engine_variables(), *readable)]
        return _union(own, *(self._of_domain(*each) for each in read if each[0] in self.narrowings))

    def _sum_of(self, slot: Slot) -> Sum | None:
        if slot not in self.sums:
            form = slot.unwrapped._engine_linear()
            self.sums[slot] = form and Sum(
                {x: w for w, x in form.terms}, form.limit, form.is_equation
            )
        return self.sums[slot]

    def _side_pruned(self, slot: Slot, x: IntVar, change: Change) -> int:
        """The side of its sum from which a propagator has made a change."""
        linear = self._sum_of(slot)
        if linear is None or not linear.is_equation:
            return int(linear is not None)
        moved = change.events & Event.BOUNDS
        is_bound = change.relation in (Relation.GE, Relation.LE, BOTH_BOUNDS)
        if not is_bound or moved == Event.BOUNDS or x not in linear.weights:
            return 0
        return 1 if (linear.weights[x] > 0) == (moved == Event.MAX) else -1

    def _side_broken(self, slot: Slot) -> int:
        """The side on which a sum has passed its limit."""
        if (linear := self._sum_of(slot)) is not None:
            for side in (1, -1) if linear.is_equation else (1,):
                least = sum(side * w * x.bounds()[side * w < 0] for x, w in linear.weights.items())
                if least > side * linear.limit:
                    return side
        return 0

    def _of_domain(self, x: IntVar, sign: int) -> Causes:
        """The causes of the min of `x` if the sign is positive, of its max if negative, or all."""
        narrowing = self.narrowings.get(x)
        if narrowing is None:
            return ()
        if (atom := self._indicated.get(x)) is not None:
            is_true = self.past.state(x)[0] == 1
            if self.past.holds(atom if is_true else ~atom):
                return ()  # a domain that hooks see has come to say the same
        return _union(*narrowing) if not sign else narrowing[sign < 0]

    def _with_choices(self, deduction: Cause, read: Iterable[IntVar]) -> Causes:
        """What the search deduces rests on all rules and on the bound. Only choices add to that."""
        causes = _grounded(_union(*(self._of_domain(x, 0) for x in read)))
        return (deduction, *(c for c in causes if c.name in (SUPPOSED_BOUND, EARLIER_CHOICE)))

    def _note(self, position: int, x: IntVar, change: Change, causes: Causes) -> None:
        if causes or x in self.narrowings:
            before = self.narrowings.get(x, Narrowing())
            self.log.append((position, x, before))
            self._set(x, before.after(change, causes))

    def _set(self, x: IntVar, narrowing: Narrowing) -> None:
        if any(narrowing):
            self.narrowings[x] = narrowing
        else:
            self.narrowings.pop(x, None)

    def _through_soft_rule(self, x: IntVar, change: Change, causes: Causes) -> Causes:
        """If the objective or a choice decides a soft rule by this change, blame goes to that."""
        if x not in self._soft_rules or any(each.name == EARLIER_FAILURE for each in causes):
            return causes
        if not (any(map(is_aim, causes)) or change.cause == DECISION):
            return causes
        lost = change.old_bits & ~self.past.state(x, 1)[2]
        for atom, soft in self._soft_rules[x]:
            if lost:
                is_implied = not lost & atom.bits
            else:
                is_implied = implies(atom.relation, atom.value, change.relation, change.value)
            if is_implied and self.past.holds(atom, ahead=1):
                made = Cause(soft.name, soft.constraint, grounds=_grounded(causes))
                return self._about_auxiliary(made)
        return causes

    @cached_property
    def _soft_rules(self) -> dict[IntVar, list[tuple[Atom, Cause]]]:
        """The atoms that say that a soft rule is kept, and that it is broken."""
        found = defaultdict(list)
        for rule, breach in self.problem.breaches():
            if (atom := self.built.conditions.get(breach)) is not None:
                found[atom.var].append((~atom, Cause(rule.name, rule.constraint)))
                found[atom.var].append((atom, Cause(rule.name and f"breaking {rule.name}", breach)))
        return dict(found)

    @cached_property
    def _indicated(self) -> dict[IntVar, Atom]:
        """The Booleans that stand for an atom on one of the model's variables."""
        return {
            x: Atom(self.store.vars[index], relation, value)
            for (index, relation, value), x in self.built.encoder.indicators.items()
            if index < self.problem.size
        }

    def _cycle(self) -> list[Slot]:
        """The propagators that keep moving a bound that another such propagator reads."""
        store, trail = self.store, self.store.trail
        moves: dict[tuple[int, int], list[int]] = defaultdict(list)
        for position in range(trail.level_start(), trail.size):
            change = trail.changes[position]
            for event in (Event.MIN, Event.MAX):
                if change.events & event and change.cause >= 0:
                    moves[change.var, event].append(change.cause)
        links = [(var, store.slots[movers[-1]]) for (var, _), movers in moves.items() if movers[1:]]
        while True:
            readers = Counter(x.index for slot in {s for _, s in links} for x in slot.scope)
            kept = [(var, slot) for var, slot in links if readers[var] > 1]
            if len(kept) == len(links):
                return [store.slots[store.cause], *(slot for _, slot in links)]
            links = kept

    # What hooks are given

    def _joined(self, causes: Causes, slot: int, pruned: IntVar | None) -> Cause:
        if len(causes) > 1 and any(map(is_aim, causes)):
            causes = _without_weaker_bounds(_grounded(causes))
        if len(causes) > 1:
            causes = self._needed(causes, pruned)
        parts = tuple(map(self._renamed, causes)) or (MEANING,)
        is_own = slot >= 0 and not self.store.slots[slot].is_learned and RELAXATION not in parts
        propagator = self.store.slots[slot].unwrapped if is_own else None
        if len(parts) == 1:
            (only,) = parts
            return Cause(
                only.name,
                only.constraint,
                propagator,
                statements=only.statements,
                grounds=only.grounds,
            )
        constraints = [part.constraint for part in parts if part.constraint is not None]
        together = And.of(constraints) if len(constraints) == len(parts) else None
        name = " and ".join(dict.fromkeys(map(repr, parts)))
        return Cause(name, together, propagator, parts=parts)

    def _renamed(self, cause: Cause) -> Cause:
        is_newest = self.chosen_at.get(cause, -1) >= self.store.trail.level_start()
        return Cause(THE_CHOICE, statements=cause.statements) if is_newest else cause

    def _needed(self, causes: Causes, pruned: IntVar | None) -> Causes:
        """A propagator need not have used all that it read, so try whether fewer rules will do."""
        rules = {each: each.constraint for each in causes if each.constraint is not None}
        if len(rules) > MOST_THINNED:
            return causes
        for each, constraint in rules.items():
            if self.past.rule_out([constraint], pruned):
                return (each,)
        may_do = 1 < len(rules) < len(causes) and self.past.rule_out([*rules.values()], pruned)
        return tuple(rules) if may_do else causes


def _union(*groups: Iterable[Cause]) -> Causes:
    return tuple(dict.fromkeys(chain(*groups)))


def _grounded(causes: Causes) -> Causes:
    """The same, with each soft rule replaced by what has decided it."""
    return _union(*(each.grounds or [each] for each in causes))


def _without_weaker_bounds(causes: Causes) -> Causes:
    """The same, with only the lowest of the limits that were set on the cost."""
    bounds = (each for each in causes if each.name in (THE_BOUND, SUPPOSED_BOUND))
    limits = {c: c.statements[0].value for c in bounds if c.statements[0].relation == "<="}
    lowest = min(limits, key=limits.__getitem__, default=None)
    return tuple(each for each in causes if each is lowest or each not in limits)


def is_aim(cause: Cause) -> bool:
    """Whether it is a bound on an objective."""
    return cause.name in (THE_BOUND, SUPPOSED_BOUND) or (cause.name or "").endswith(GETS_NO_WORSE)
