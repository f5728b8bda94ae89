"""Drops and shortens clauses by shorter ones (Eén and Biere, 2005). Keeps every solution.

`a or b` *subsumes* `a or b or c`, which says nothing more. And it turns `a or not b or c` into
`a or c`: if only `not b` held there, then `a` would. A shorter clause propagates sooner, and is a
stronger row of the relaxation.
"""

from typing import Final

from mypy_extensions import i64

from csp.flat.flat_var import FlatVar
from csp.flat.items import AnyOf
from csp.flat.program import Program
from csp.presolve.meter import Meter

MOST_IN_VAIN: Final[i64] = 500_000  # work, after which it stops unless it has found something
REWARD: Final[i64] = 1000  # work that each finding earns
SHORTEST: Final = 3  # literals, of a clause that may change. Probing deals with shorter ones.


def subsume_clauses(program: Program, meter: Meter) -> None:
    clauses = [x for x in program.items if isinstance(x, AnyOf) and x.condition is None]
    uses: dict[FlatVar, list[AnyOf]] = {}
    for clause in clauses:
        meter.spend(len(clause.variables))
        for literal in clause.variables if len(clause.variables) >= SHORTEST else []:
            uses.setdefault(literal.root(), []).append(clause)
    end = meter.work + MOST_IN_VAIN
    for clause in sorted(clauses, key=_length) if uses else []:
        if meter.work > end:
            break
        meter.spend(len(clause.variables))
        if not clause.is_removed and all(x.root() in uses for x in clause.variables):
            others = min([uses[x.root()] for x in clause.variables], key=len, default=[])
            end += REWARD * simplify_by(program, meter, clause, others)


def simplify_by(program: Program, meter: Meter, short: AnyOf, others: list[AnyOf]) -> int:
    """Returns how many of the others it has changed."""
    keys, changed = {x.literal_key() for x in short.variables}, 0
    if any(x.is_fixed() or x.literal_key() ^ 1 in keys for x in short.variables):
        return 0
    for other in others:
        meter.spend(1)
        if other is short or other.is_removed or len(other.variables) < len(keys):
            continue
        meter.spend(len(other.variables))
        missing = keys.difference([x.literal_key() for x in other.variables if not x.is_fixed()])
        if not missing:
            program.remove(other)
            changed += 1
        elif len(missing) == 1:
            opposite = missing.pop() ^ 1
            kept = [x for x in other.variables if x.is_fixed() or x.literal_key() != opposite]
            if len(kept) < len(other.variables):
                other.variables = kept
                program.changes += 1
                changed += 1
    return changed


def _length(clause: AnyOf) -> int:
    return len(clause.variables)
