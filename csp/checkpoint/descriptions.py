"""A digest of all that a problem's solutions and units of work depend on.

Stored checkpoints hold it, so what each built-in's `_fingerprint` method says is a file format:
when a class changes, keep that the same.
"""

from collections.abc import Sequence
from typing import Any

from csp._override import override
from csp.build.snapshot import Snapshot
from csp.checkpoint.identity import Digests
from csp.checkpoint.references import Unidentified
from csp.checkpoint.samples import sampled
from csp.expressions.constraint import Constraint, Predicate
from csp.expressions.values import Bag
from csp.expressions.variables import Variable
from csp.model.model import Model
from csp.parallel import CheckpointError
from csp.parallel.settings import described

ANSWERS = "the digest of your constraints' answers (do they need a set's order? use `sorted`)"


class ModelDigests(Digests):
    def __init__(self, keeps_order: bool) -> None:
        super().__init__(keeps_order)
        self.variables: list[Variable] = []
        self.users_constraints: list[Constraint] = []
        self.has_unordered_set = False
        self.noted: set[tuple[int, str]] = set()

    @override
    def value_parts(self, thing: Any) -> Sequence[object] | None:
        if isinstance(thing, Variable):
            self.variables.append(thing)
        elif isinstance(thing, Constraint) and _runs_users_code(thing):
            self.users_constraints.append(thing)
        elif type(thing) is frozenset and len(thing) > 1:
            self.has_unordered_set |= not all(type(member) is int for member in thing)
        kind = type(thing)  # a user's subclass may differ in any way, so it is described in full
        if kind.__module__.startswith("csp.") and hasattr(kind, "_fingerprint"):
            parts: Sequence[object] = thing._fingerprint()
            return parts
        return super().value_parts(thing)

    @override
    def attributes(self, thing: object) -> dict[str, object]:
        attributes = super().attributes(thing)
        if isinstance(thing, Variable):
            attributes.pop("name", None)
        elif isinstance(thing, Model):
            _describe_model(attributes)
        return attributes

    def notes(self) -> tuple[object, ...]:
        """The names of variables, and what users attached to them, if their code may read it."""
        found = []
        for x in self.variables:
            keys = self.attributes_read.intersection(["name", *getattr(x, "__dict__", ())])
            for key in sorted(keys):
                if (id(x), key) not in self.noted:
                    self.noted.add((id(x), key))
                    found.append((x, key, getattr(x, key, None)))
        return tuple(found)

    def settings(self) -> dict[str, str]:
        found = described(self.libraries)
        if self.has_unordered_set and self.users_constraints:
            found[ANSWERS] = sampled(self.users_constraints)
        return found


def _describe_model(attributes: dict[str, Any]) -> None:
    """A predicate can reach its model, say as a method of an object that holds it. Turn the model's
    attributes into those that stored fingerprints describe; a subclass's own stay as they are."""
    first, *later = attributes.pop("_objectives") or [None]
    attributes["_goal"] = first
    if later:
        attributes["_later_goals"] = tuple(later)
    attributes["_wishes"] = [
        (rule.weight, rule.constraint)
        if (rule.name, rule.priority) == (None, 0)
        else (rule.weight, rule.constraint, rule.name, rule.priority)
        for rule in attributes.pop("_soft_rules")
    ]


def _runs_users_code(constraint: Constraint) -> bool:
    return isinstance(constraint, Predicate) or not type(constraint).__module__.startswith("csp.")


def fingerprint(problem: Snapshot, settings: dict[str, str] | None = None) -> str:
    """The same text for the same model in any process. Names, objective and hints play no part.

    What else the count depends on is put into `settings`, which not every stored file has.
    """
    digests, over = ModelDigests(problem.has_unlisted_labels()), problem.over
    domains = tuple(x.domain.members for x in problem.variables)
    rules = Bag(rule.constraint for rule in problem.rules)
    try:
        digests.add(("model", domains, rules, None if over is None else tuple(over)))
        while notes := digests.notes():
            digests.add(notes)
    except Unidentified as error:
        raise CheckpointError(
            f"this model cannot have a checkpoint, since a change to it could go unnoticed: "
            f"{error}. Compute what it needs beforehand, as plain data"
        ) from None
    if settings is not None:
        settings |= digests.settings()
    return digests.whole.hexdigest()
