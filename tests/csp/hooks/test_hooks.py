"""What hooks are told, and that each choose gets its un-choose however a search ends."""

import pytest

import csp
from tests.support.models import pigeons, queens
from tests.support.watching import Recorder, Replay

CALLS = {
    "solve": lambda model, **options: model.solve(**options),
    "count": lambda model, **options: model.count(**options),
    "solutions": lambda model, **options: list(model.solutions(**options)),
}


class Boom(Exception):
    pass


def test_events_of_a_tiny_search_in_order():
    model = csp.Model()
    a, b = model.vars(2, ["red", "green"], "c")
    rule = a != b
    model.add(rule, name="differ")
    hooks = Recorder()
    assert model.count(hooks=[hooks]) == 2
    branch = ["choose", "prune", "explore", "solution", "unchoose"]
    assert [event for event, _ in hooks.log] == ["start", *branch, *branch]
    assert list(map(repr, hooks.all("choose"))) == ["c[0] == 'red'", "c[0] != 'red'"]
    change, cause = hooks.all("prune")[0]
    assert (change.variable is b, change.removed) == (True, ("red",))
    assert (cause.constraint is rule, cause.name) == (True, "differ")


def test_statistics_agree_with_the_events():
    hooks = Recorder()
    stats = queens(6)[0].solve(hooks=[hooks]).stats
    assert (stats.choices, stats.failures) == (hooks.counts["choose"], hooks.counts["fail"])
    assert stats.solutions == 1
    assert stats.max_depth == max(choice.depth for choice in hooks.all("explore"))
    hooks.assert_balanced()


@pytest.mark.parametrize("values", [range(8), range(-40, 40), range(0, 600, 2), range(1500)])
def test_prunings_replay_to_the_views_domains(values):
    model = csp.Model()
    x, y, z = model.vars(3, values)
    model.add(csp.all_different([x, y, z]), x + 2 <= y, y + z == 6 + x, z != 4, x != 2)
    replay = Replay()
    assert len(list(model.solutions(limit=3, hooks=[replay]))) == 3
    assert any(change.removed for change, _ in replay.all("prune"))
    replay.assert_balanced()


@pytest.mark.parametrize("ending", ["limit", "close", "drop", "throw"])
def test_balance_when_an_iterator_ends_early(ending):
    hooks = [Recorder(), Recorder()]
    found = queens(6)[0].solutions(hooks=hooks, limit=1 if ending == "limit" else None)
    next(found)
    assert hooks[0].counts["choose"] > hooks[0].counts["unchoose"]
    if ending == "limit":
        assert list(found) == []
    elif ending == "close":
        found.close()
    elif ending == "throw":
        with pytest.raises(Boom):
            found.throw(Boom())
    else:
        del found
    hooks[0].assert_balanced()
    hooks[1].assert_balanced()


def test_balance_when_time_runs_out():
    hooks = Recorder()
    assert pigeons(14).solve(hooks=[hooks], time_limit=0.1).status is csp.Status.UNKNOWN
    hooks.assert_balanced()


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("kind", [Boom, KeyboardInterrupt])
@pytest.mark.parametrize(
    "event", ["start", "choose", "prune", "explore", "fail", "solution", "unchoose"]
)
def test_balance_when_one_of_several_hooks_raises(event, kind, call):
    model, _ = queens(6)
    error = kind()
    after = 1 if event in ("start", "solution") else 3
    hooks = [Recorder(), Recorder(event, after, error), Recorder()]
    with pytest.raises(kind) as caught:
        CALLS[call](model, hooks=hooks)
    assert caught.value is error
    for hook in hooks:
        hook.assert_balanced()
    assert model.count() == 4


def test_balance_when_every_unchoose_raises():
    class Stubborn(Recorder):
        def on_unchoose(self, choice):
            super().on_unchoose(choice)
            raise Boom

    hooks = [Stubborn(), Recorder()]
    with pytest.raises(Boom):
        queens(8)[0].solve(hooks=hooks)
    hooks[0].assert_balanced()
    hooks[1].assert_balanced()


class Calls(csp.Propagator):
    def __init__(self, x, function):
        super().__init__([x])
        self.x, self.function = x, function

    def propagate(self, store):
        return not self.x.is_fixed() or self.function(self.x.min)


class Calling(csp.Constraint):
    def __init__(self, function, scope):
        super().__init__(scope)
        self.function = function

    def holds(self, values):
        return True

    def propagators(self, builder):
        yield Calls(builder.var(self.scope[0]), self.function)


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("make", [csp.predicate, Calling])
def test_an_exception_in_a_constraint_reaches_the_caller(make, call):
    model, q = queens(6)
    hooks, errors = Recorder(), [Boom()]

    def touchy(*values):
        if errors:
            raise errors.pop()
        return True

    model.add(make(touchy, q[2:4]))
    with pytest.raises(Boom):
        CALLS[call](model, hooks=[hooks])
    assert hooks.counts["choose"] > 0
    hooks.assert_balanced()
    assert model.count() == 4


def test_the_limit_of_a_nested_search_is_not_taken_for_the_outer_ones():
    model = csp.Model()
    x = model.var(range(2))
    model.add(csp.predicate(lambda value: pigeons(14).count(time_limit=0), [x]))
    with pytest.raises(csp.LimitReached):
        model.solve()
