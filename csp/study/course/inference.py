"""The textbooks' three kinds of inference, each as a propagator of one relation."""

from functools import cached_property
from itertools import product
from typing import Any

import csp
from csp._override import override
from csp.study.clashes import OfPartOfRule
from csp.study.course.assignment import Assignment
from csp.study.course.network import Relation, Values

NO_EVENTS = 0
MOST_REJECTED = 1000  # tuples in one revision, after which the solver looks for the supports


class Check(OfPartOfRule):
    """No inference: the relation is tested once all its variables are assigned."""

    open_variables = 0  # the search wakes it when an assignment leaves so many
    events = NO_EVENTS

    def __init__(
        self, relation: Relation, assignment: Assignment, priority: int = csp.Priority.NORMAL
    ) -> None:
        scope = [assignment.vars[x] for x in relation.scope]
        super().__init__(scope, wake_on=self.events, priority=priority, idempotent=True)
        self.relation, self.formula, self.assignment = relation, relation.formula, assignment

    @override
    def propagate(self, store: csp.Store) -> bool:
        if self.assignment.unassigned(self.relation.scope):
            return True
        store.spend(20)
        return self.relation.allows(self.assignment.values_of(self.relation))


class ForwardCheck(Check):
    """When one variable is left unassigned, it loses the values that the relation rejects. That
    wakes no other propagator, even if a single value remains."""

    open_variables = 1

    @override
    def propagate(self, store: csp.Store) -> bool:
        assignment, relation = self.assignment, self.relation
        if len(unassigned := assignment.unassigned(relation.scope)) != 1:
            return super().propagate(store)
        (x,) = unassigned
        return assignment.prune(x, assignment.rejected(relation, x, assignment.domain(x)), relation)


class Revise(Check):
    """Removes each value that has no *support*: values of the other variables with which the
    relation holds. Each removal wakes its variable's relations, so the store's queue is AC-3's."""

    events = csp.Event.DOMAIN

    @override
    def propagate(self, store: csp.Store) -> bool:
        assignment, relation = self.assignment, self.relation
        if not relation.scope:
            return super().propagate(store)
        domains = list(map(assignment.domain, relation.scope))
        supported = self._by_trying(domains) or self._by_solving(domains)
        revised = zip(relation.scope, domains, supported, strict=True)
        # Unassigned variables go first, so that it is one of those that a failure wipes out.
        for x, domain, kept in sorted(revised, key=lambda each: assignment.depths[each[0]].value):
            if not assignment.prune(x, [value for value in domain if value not in kept], relation):
                return False
        return True

    def _by_trying(self, domains: list[Values]) -> list[set[Any]] | None:
        """The values that have a support, or None if there are too many tuples to try."""
        supported: list[set[Any]] = [set() for _ in domains]
        rejected = 0
        for place, domain in enumerate(domains):
            for value in domain:
                if value in supported[place]:
                    continue
                for values in product(*domains[:place], [value], *domains[place + 1 :]):
                    self.assignment.store.spend(20)
                    if self.relation.allows(values):
                        for kept, each in zip(supported, values, strict=True):
                            kept.add(each)
                        break
                    if (rejected := rejected + 1) > MOST_REJECTED:
                        return None
        return supported

    def _by_solving(self, domains: list[Values]) -> list[set[Any]]:
        """The same values, for a relation such as a long sum, whose tuples run into billions."""
        network = self.assignment.network
        variables = [network.variables[x] for x in self.relation.scope]
        left = [x.is_in(domain) for x, domain in zip(variables, domains, strict=True)]
        seconds = self.assignment.store.clock.left()
        return list(map(set, self._solver.possible(variables, assume=left, time_limit=seconds)))

    @cached_property
    def _solver(self) -> csp.Solver:
        model = csp.Model()
        model._variables = list(self.assignment.network.variables)
        model.add(self.relation.formula)
        return model.solver()


PROPAGATORS = {"none": Check, "forward": ForwardCheck, "arc": Revise}
