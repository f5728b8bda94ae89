"""Record, audit and replay a search: the engine's, through `csp.Hooks`, or your own function."""

from csp.study.audit import Audit, AuditError
from csp.study.course.comparison import compare
from csp.study.course.min_conflicts import min_conflicts
from csp.study.course.search import backtrack
from csp.study.course.stepper import Stepper
from csp.study.mirror.mirroring import mirrored
from csp.study.replay import Page, Picture, replay
from csp.study.steps import Declared, Step
from csp.study.trace import MAX_EVENTS, Trace, record

__all__ = [
    "MAX_EVENTS",
    "Audit",
    "AuditError",
    "Declared",
    "Page",
    "Picture",
    "Step",
    "Stepper",
    "Trace",
    "backtrack",
    "compare",
    "min_conflicts",
    "mirrored",
    "record",
    "replay",
]
