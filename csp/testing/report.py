"""A fault in words, with the fewest steps that show it."""

import itertools
from collections.abc import Iterable

from csp.testing.case import Case, Choice
from csp.testing.walk import Fault, Trial


def _replayed(case: Case, steps: Iterable[Choice]) -> Fault | None:
    """Take the steps on a fresh store, skipping any that no longer apply. Returns its fault."""
    try:
        trial = Trial(case)
        for step in steps:
            if step and trial.alive:
                trial.choose(step)
            elif not step and trial.path:
                trial.undo()
    except Fault as fault:
        return fault
    return None


def _shortened(fault: Fault) -> Fault:
    case, steps = fault.trial.case, fault.trial.history
    for start, end in itertools.combinations(range(len(steps) + 1), 2):
        if shorter := _replayed(case, steps[:start] + steps[end:]):
            return _shortened(shorter)
    return fault


def report(fault: Fault) -> str:
    fault = _shortened(fault)
    trial, case = fault.trial, fault.trial.case
    lines = [str(fault), f"  constraint: {case.posted}"]
    lines += (f"  {x} in {x.domain}" for x in case.variables)
    lines += (f"  choose {trial.text(step)}" if step else "  undo" for step in trial.history)
    if any(trial.history[-1:]) and not _replayed(case, (level.choice for level in trial.path)):
        lines.append(
            "A fresh search gets the same choices right, so state is not restored on undo: "
            "keep it in a csp.Cell or a csp.ReversibleSet."
        )
    return "\n".join(lines)
