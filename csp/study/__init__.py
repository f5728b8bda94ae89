"""Record, audit and replay a search. All of it is built on `csp.Hooks`."""

from csp.study.audit import Audit, AuditError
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
    "Trace",
    "record",
    "replay",
]
