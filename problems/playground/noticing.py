"""Notices the models, searches and pages that a program makes, so that it need not show them."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import wraps
from typing import Any

import csp
from csp import study
from csp.study.mirror import mirroring
from csp.study.mirror.run import Run
from csp.study.mirror.verdict import Verdict

# The options that shape a search. The others only watch it, or spread it over workers.
SHAPING = {"assume", "brancher", "gap", "learn", "limit", "lns", "over", "restarts", "seed"}


@dataclass
class Noticed:
    """The last of each. A model that was never searched is replayed by `solve`."""

    page: study.Page | None = None
    model: csp.Model | None = None
    method: str | None = None
    options: dict[str, Any] = field(default_factory=dict)
    audit: study.Audit | None = None  # the program's own, for what it ignores
    faulty: Run | None = None  # where an audit failed, even if that was caught
    verdicts: list[Verdict] = field(default_factory=list)  # one for each mirrored function

    def notice(self, thing: object, method: str, options: dict[str, Any], is_own: bool) -> None:
        """Models and audits count only if the program's own code makes or uses them."""
        if isinstance(thing, study.Page):
            self.page = thing
        elif isinstance(thing, study.AuditError):
            self.faulty = mirroring.latest()
        elif isinstance(thing, Verdict):
            self.verdicts.append(thing)
        elif not is_own:
            return
        elif isinstance(thing, study.Audit):
            self.audit = thing
        elif isinstance(thing, csp.Solver):
            self.notice(thing._model, method, options, is_own)
        elif isinstance(thing, csp.Model) and method != "__init__":
            shaping = SHAPING & options.keys()
            # The program's own search would use up a generator.
            options |= {k: list(options[k]) for k in shaping if isinstance(options[k], Iterator)}
            self.model, self.method = thing.copy(), method
            self.options = {name: options[name] for name in shaping}
        elif isinstance(thing, csp.Model) and self.method is None:
            self.model = thing


@contextmanager
def noticing(file: str) -> Iterator[Noticed]:
    """The program is the code in `file`."""
    seen = Noticed()

    def wrap(method: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(method)
        def wrapper(self: Any, *arguments: Any, **options: Any) -> Any:
            seen.notice(self, method.__name__, options, sys._getframe(1).f_code.co_filename == file)
            return method(self, *arguments, **options)

        return wrapper

    made = (study.Page, study.Audit, study.AuditError, Verdict, csp.Model)
    places: list[tuple[type, str]] = [(owner, "__init__") for owner in made]
    places += [(csp.Model, name) for name in ("solve", "solutions", "count")]
    places += [(csp.Solver, "solve")]
    originals = [(owner, name, getattr(owner, name)) for owner, name in places]
    for owner, name, method in originals:
        setattr(owner, name, wrap(method))
    try:
        yield seen
    finally:
        for owner, name, method in originals:
            setattr(owner, name, method)
