"""The steps inside a search, for the tests that look at a store or a flat program."""

from csp.build.problem import Needs
from csp.engine.clock import Clock
from csp.solve.monitor import Monitor
from csp.solve.options import Options
from csp.solve.run import EnumerationRun


def problem_of(model, *, lists=False):
    """As `solve` takes it in its first stage, or as `solutions` does."""
    return model._snapshot_to_list() if lists else model._snapshot().stage(0)


def program_of(model, *, lists=False):
    return problem_of(model, lists=lists).flatten(Needs(), Clock()).program


def built_from(model, *, lists=False, presolve=True):
    needs = Needs(presolve=presolve, wants_outline=True)
    return problem_of(model, lists=lists).build(needs, Clock())


def enumeration_run(model, hooks=(), **options):
    monitor = Monitor(Clock(), hooks=hooks)
    options = Options(has_hooks=bool(monitor.hooks), **options)
    return EnumerationRun(problem_of(model, lists=True), options, monitor)
