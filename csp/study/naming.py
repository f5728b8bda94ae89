"""Says what the engine does in the model's own terms, where it uses auxiliary variables."""

from collections import defaultdict
from functools import cached_property

import csp
from csp.build.snapshot import Snapshot
from csp.engine.atom import SYMBOLS, Atom
from csp.engine.cycles import CYCLE
from csp.engine.propagator import Slot
from csp.engine.structure import Count
from csp.expressions.expression import inside_out
from csp.expressions.variables import Auxiliary, Var
from csp.study.steps import plain

MIRRORED = {"<=": ">=", ">=": "<="}
DEEPEST = 4  # how many levels of auxiliary variables are replaced by their definitions


class Names:
    """Puts the atoms and causes of one search, or of one stage of it, into words."""

    def __init__(self, view: csp.View) -> None:
        self.view, self.built, self.store = view, view._built, view._built.store
        self.problem = problem = view._problem
        assert isinstance(problem, Snapshot)
        self.cost = self.built.structure.objective
        self.stages = [] if problem.cost is None else problem.objectives.stages()
        self.stage = next((i for i, s in enumerate(self.stages) if s.cost is problem.cost), 0)
        self.objective = f"objective {self.stage + 1}" if len(self.stages) > 1 else "the objective"
        self.goals = tuple(
            plain(f"minimise {total!r}" if scale.sign > 0 else f"maximise {-total!r}")
            for total, _, scale in self.stages
        )
        # For each constraint, the numbers given to its auxiliary variables that have no formula.
        self._parts: dict[str, dict[csp.IntVar, int]] = defaultdict(dict)
        self._texts: dict[tuple[csp.IntVar, str, object], str] = {}  # a search repeats itself
        self._formulas: dict[csp.Constraint, str] = {}  # the texts of rules that have no name

    def of_statement(self, said: csp.Statement) -> str:
        key = self.view._var(said.variable), said.relation, said.value
        if key not in self._texts:
            self._texts[key] = plain(self._statement(said))
        return self._texts[key]

    def _statement(self, said: csp.Statement) -> str:
        x, relation, value = said.variable, said.relation, said.value
        if not isinstance(x, Var) and not x._labels:
            codes = {symbol: code for code, symbol in enumerate(SYMBOLS)}
            return self.of_atom(Atom(self.view._var(x), codes[relation], int(value)))
        if relation == "in" and len(value) == 1:
            return str(csp.Statement(x, "==", value[0]))
        if relation in MIRRORED and isinstance(value, bool) and value == (relation == ">="):
            return str(csp.Statement(x, "==", value))
        return str(said)

    def place_of(self, said: csp.Statement) -> int | None:
        """The place of the model's variable that a statement is about, if there is one."""
        x = self.view._var(said.variable)
        meaning = self._meanings.get(x)
        index: int = meaning.var.index if isinstance(meaning, Atom) else x.index
        return index if index < self.problem.size else None

    def of_atom(self, atom: Atom, depth: int = 0) -> str:
        x, relation = atom.var, SYMBOLS[atom.relation]
        subject = self.sources.get(x)
        if x is self.cost and not isinstance(subject, Var):
            scale = self.stages[self.stage].scale
            relation = relation if scale.sign > 0 else MIRRORED.get(relation, relation)
            return f"{self.objective} {relation} {scale.shown(atom.value)}"
        if (x.base, x.top) == (0, 1) and (said := self._condition(x, atom.accepts(1), depth)):
            return said
        if subject is not None:
            return str(
                csp.Statement(subject, relation, self.built.codes.decode(atom.value, subject))
            )
        return f"{self._number(x, depth) or self._vaguely(x)} {relation} {atom.value}"

    def of_cause(self, cause: csp.Cause) -> str:
        if cause.name is None and cause.constraint is not None:
            if cause.constraint not in self._formulas:
                self._formulas[cause.constraint] = plain(str(cause))
            return self._formulas[cause.constraint]
        is_numbered = cause.name == "the objective" and len(self.stages) > 1
        return self.objective if is_numbered else plain(str(cause))

    def of_failure(self, cause: csp.Cause) -> str:
        """A failure's cause in words. A cycle such as `x < y < x` goes by one of its links."""
        if self.store.refused == CYCLE:
            return f"a cycle through “{self.of_cause(cause.parts[0])}”"
        return self.of_cause(cause)

    @cached_property
    def sources(self) -> dict[csp.IntVar, csp.Expression]:
        built = self.built
        formulas = {x: e for e, x in built.lowered.items() if not _has_auxiliaries(e)}
        return formulas | dict(zip(built.declared, built.variables, strict=True))

    @cached_property
    def _slots(self) -> dict[csp.IntVar, list[Slot]]:
        slots = defaultdict(list)
        for slot in self.store.slots:
            for x in () if slot.is_learned else slot.scope:
                slots[x].append(slot)
        return slots

    @cached_property
    def _meanings(self) -> dict[csp.IntVar, Atom | tuple[csp.IntVar, csp.IntVar]]:
        """Booleans that stand for an atom, or for one task's coming before another."""
        encoder = self.built.encoder
        meanings: dict[csp.IntVar, Atom | tuple[csp.IntVar, csp.IntVar]] = {}
        for (index, relation, value), x in encoder.indicators.items():
            meanings[x] = Atom(self.store.vars[index], relation, value)
        for each in encoder.structure.orderings:
            meanings[each.decision] = each.first, each.second
        return meanings

    @cached_property
    def _counts(self) -> dict[csp.IntVar, Count]:
        return {each.total: each for each in self.built.structure.of(Count)}

    def _condition(self, x: csp.IntVar, holds: bool, depth: int) -> str | None:
        """What it means that a Boolean is true, or false."""
        subject, meaning = self.sources.get(x), self._meanings.get(x)
        if isinstance(subject, csp.Constraint):
            return repr(subject) if holds else f"not ({subject!r})"
        if subject is not None or depth == DEEPEST:
            return None
        if isinstance(meaning, Atom):
            return self.of_atom(meaning if holds else ~meaning, depth + 1)
        if meaning is not None:
            first, second = (self._number(y, depth + 1) or self._vaguely(y) for y in meaning)
            return f"{first} {'goes' if holds else 'does not go'} before {second}"
        for slot in self._slots[x]:
            if slot.condition is not None and slot.condition.var is x:
                form = slot.unwrapped._engine_inequality(slot.scope[0], True)
                if form is not None and (total := self._sum(form.terms, 0, depth)):
                    said = f"{total} {'==' if form.is_equation else '<='} {form.limit}"
                    return said if slot.condition.accepts(int(holds)) else f"not ({said})"
        return None

    def _number(self, x: csp.IntVar, depth: int) -> str | None:
        """A formula over the model's variables that equals `x`, or None if there is none."""
        if (subject := self.sources.get(x)) is not None:
            return repr(subject) if subject._binding > 1 else f"({subject!r})"
        if x.base == x.top:
            return str(x.base)
        if (caption := self.built.captions.get(x)) is not None:
            return caption
        if depth == DEEPEST:
            return None
        if (x.base, x.top) == (0, 1) and (said := self._condition(x, True, depth)):
            return f"({said})"
        if (count := self._counts.get(x)) is not None:
            return " + ".join(f"({self.of_atom(each, depth + 1)})" for each in count.atoms)
        for slot in self._slots[x]:
            form = slot.propagator._engine_inequality(x, True) if slot.condition is None else None
            if form is not None and form.is_equation:
                weight = sum(w for w, y in form.terms if y is x)
                rest = [(-w * weight, y) for w, y in form.terms if y is not x]
                if abs(weight) == 1 and (total := self._sum(rest, form.limit * weight, depth)):
                    return total
        return None

    def _sum(self, terms: list[tuple[int, csp.IntVar]], constant: int, depth: int) -> str | None:
        pieces = []
        for weight, x in terms:
            if (name := self._number(x, depth + 1)) is None:
                return None
            is_whole = " " not in name or (name[0] == "(" and name.find(")") == len(name) - 1)
            name = name if is_whole or weight == 1 else f"({name})"
            pieces.append({1: name, -1: f"-{name}"}.get(weight, f"{weight}*{name}"))
        return " + ".join([*pieces, *[str(constant)] * bool(constant)]).replace("+ -", "- ")

    def _vaguely(self, x: csp.IntVar) -> str:
        rules = (self.problem.rule_of(self.built, slot.index) for slot in self._slots[x])
        rule = next(filter(None, rules), None)
        whole = self.objective if rule is None else f"“{rule.name or rule.constraint}”"
        parts = self._parts[whole]
        return f"(part {parts.setdefault(x, len(parts) + 1)} of {whole})"


def _has_auxiliaries(formula: csp.Expression) -> bool:
    return any(isinstance(part, Auxiliary) for part in inside_out([formula]))
