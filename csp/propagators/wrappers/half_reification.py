"""Half-reification: a constraint that has to hold only if a condition does."""

from typing import Final, final

from csp._override import override
from csp.engine.atom import Atom
from csp.engine.inequality import Inequality
from csp.engine.intvar import IntVar
from csp.engine.propagator import Propagator
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.propagators.wrappers.wrapper import Wrapper
from csp.relaxation.linear_model import LinearModel


@final
class HalfReified(Wrapper):
    """`condition` implies the inner constraint: that prunes only while the condition is true,
    and makes the condition false once it cannot hold."""

    def __init__(self, condition: Atom, inner: Propagator) -> None:
        super().__init__(inner)
        self.condition: Final = condition
        self.denial: Final = ~condition
        self._engine_slot.condition = condition
        inner.subscribe(condition.var, self.denial.falsified_by())

    @override
    def propagate(self, store: Store) -> bool:
        if self.condition.is_true():
            return self.inner.propagate(store)
        if self.condition.is_false():
            return store.retire()
        return not self.inner.is_refuted() or (store.enforce(self.denial) and store.retire())

    @override
    def explain(self, reason: Reason) -> bool:
        condition = self.condition
        if not reason.cite(condition.var, condition.relation, condition.value):
            reason.var = None  # it made the condition false, so explain why the inner one failed
        return self.inner.explain(reason)

    @override
    def _engine_inequality(self, x: IntVar, is_min: bool) -> Inequality | None:
        inequality = self.inner._engine_inequality(x, is_min) if self.condition.is_true() else None
        return None if inequality is None else inequality.given(self.condition)

    @override
    def _engine_relax(self, model: LinearModel) -> None:
        if not self.condition.is_false():
            model.condition = None if self.condition.is_true() else self.condition
            self.inner._engine_relax(model)
            model.condition = None
