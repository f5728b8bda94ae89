"""One round of cuts against the optimum at the root. They use only its bounds, so always hold."""

from typing import Final

from csp.relaxation.algebra import LpRow
from csp.relaxation.combination import Combination
from csp.relaxation.cut_sources import Aggregator, tableau_rows
from csp.relaxation.linear_program import LinearProgram
from csp.relaxation.rounding_cuts import RoundingCut
from csp.tuning import TUNING

tuning: Final = TUNING.cuts


def separate(program: LinearProgram, uses_tableau: bool) -> list[LpRow]:
    """Cuts from the tableau cost more to find, and are longer, which slows every later run."""
    aggregator = Aggregator(program)
    sources = [each for row in aggregator.starts() for each in aggregator.grow(row)]
    found = _rounded(program, sources, aggregator.activities, tuning.most_rounded)
    longest = tuning.length + int(tuning.length_fraction * len(program.columns))
    if uses_tableau:
        sources, longest = tableau_rows(program), tuning.tableau_length * longest
        found += _rounded(program, sources, aggregator.activities, tuning.most_tableau_rounded)
    cuts = [cut for cut in found if cut is not None and len(cut.weights) <= longest]
    cuts = [cut for cut in cuts if cut.efficacy() > tuning.least_efficacy]
    terms = sum([len(row.weights) for row in program.rows if not row.is_cut])
    return _varied(sorted(cuts, key=_merit, reverse=True), tuning.least_room + terms // 2)


def _rounded(
    program: LinearProgram, sources: list[Combination], activities: dict[LpRow, float], most: int
) -> list[LpRow | None]:
    """The most promising rounding cuts. Sources that promise the same mostly give the same."""
    by_promise: dict[int, RoundingCut] = {}
    for source in sources:
        program.store.spend(400 + 2 * source.work + 30 * len(source.weights))
        cut = RoundingCut(source, activities)
        if cut.efficacy > 0:
            merit = cut.efficacy / (tuning.length_offset + float(len(cut.terms)))
            by_promise[int(min(merit, 1e6) * 1e10)] = cut
    best = [by_promise[key] for key in sorted(by_promise)[-most:]]
    program.store.spend(sum([1000 + 100 * len(cut.terms) for cut in best]))
    return [cut.row() for cut in best]


def _merit(cut: LpRow) -> float:
    """Efficacy for its length, since a long cut makes every later run slower."""
    return cut.efficacy() / (tuning.length_offset + float(len(cut.weights)))


def _varied(cuts: list[LpRow], room: int) -> list[LpRow]:
    """The first cuts that fit in `room`, skipping any that is nearly parallel to an earlier one."""
    chosen: list[LpRow] = []
    for cut in cuts:
        for place, column in enumerate(cut.columns):
            column.total = cut.weights[place]
        most = tuning.parallel * cut.norm
        is_new = all(_product(other) < most * other.norm for other in chosen)
        for column in cut.columns:
            column.total = 0
        if is_new:
            chosen.append(cut)
            room -= 10 + len(cut.weights)
            if room < 0:
                break
    return chosen


def _product(row: LpRow) -> float:
    total = 0.0
    for place in range(len(row.weights)):
        total += float(row.weights[place]) * float(row.columns[place].total)
    return total
