"""Lex-leader constraints (Crawford, Ginsberg, Luks and Roy, 1996).

Compare solutions by their variables in one order, as words are by their letters. The least of a set
of symmetric solutions is no greater than its image under any swap, so demanding that keeps one of
each set. For swapped rows it sorts them, and for swapped values it is *value precedence*.
"""

from collections.abc import Iterator
from itertools import islice

from csp.engine.atom import Atom, Relation
from csp.engine.intvar import IntVar
from csp.lowering.encoder import Encoder
from csp.lowering.form import Form
from csp.symmetry.swaps import Swap
from csp.tuning import TUNING

# Two variables, of which the first may not be the greater; or two atoms, of which the first may not
# be the only false one.
Comparison = tuple[IntVar, IntVar] | tuple[Atom, Atom]


def break_swaps(encoder: Encoder, swaps: list[Swap], ordered: dict[int, IntVar]) -> None:
    """`ordered` has the engine's variable for each root that a swap affects, by index."""
    ranks = {index: rank for rank, index in enumerate(ordered)}
    for swap in swaps:
        encoder.store.spend(20 * len(swap.images))
        # Where a variable ties with its image, that image ties too when its turn comes.
        earlier = [index for index, image in swap.images.items() if ranks[index] <= ranks[image]]
        comparisons = (
            comparison
            for index in sorted(earlier, key=ranks.__getitem__)
            for comparison in comparisons_of(
                ordered[index], ordered[swap.images[index]], swap.renamings.get(index, {})
            )
        )
        post_in_turn(encoder, list(islice(comparisons, TUNING.symmetry.longest_comparison)))


def comparisons_of(x: IntVar, image: IntVar, renaming: dict[int, int]) -> Iterator[Comparison]:
    """Lower values come first, except that true comes before false: the first bins get used."""
    if (x.base, x.top) == (0, 1):
        yield Atom(x, Relation.EQ, 1), Atom(image, Relation.EQ, renaming.get(1, 1))
    elif not renaming:
        yield x, image
    else:
        lower = [value for value in sorted(renaming) if value < renaming[value]]
        for value in lower if x is image else x.values():
            yield Atom(x, Relation.EQ, value), Atom(image, Relation.EQ, renaming.get(value, value))


def post_in_turn(encoder: Encoder, comparisons: list[Comparison]) -> None:
    """Each must hold if all before it are ties. A literal says whether they are, which keeps the
    nogoods short."""
    is_tied = encoder.truth(True)
    for comparison in comparisons:
        encoder.store.spend(1000)
        match comparison:
            case Atom() as first, Atom() as second:
                encoder.add_clause([~is_tied, first, ~second])
                ways_to_tie = [~first, second]
            case IntVar() as x, IntVar() as y:
                difference(encoder, x, y).enforce(Relation.LE, is_tied)
                ways_to_tie = [difference(encoder, y, x).literal(Relation.LE)]
        was_tied, is_tied = is_tied, encoder.new_literal()
        encoder.add_clause([~is_tied, was_tied])
        encoder.add_clause([~is_tied, *ways_to_tie])
        for way in ways_to_tie:
            encoder.add_clause([~was_tied, ~way, is_tied])


def difference(encoder: Encoder, x: IntVar, y: IntVar) -> Form:
    form = Form(encoder)
    form.add_term(1, x)
    form.add_term(-1, y)
    return form
