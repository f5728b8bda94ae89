"""Small integers for labels, since the engine's own codes lie past what a file may hold."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from csp._override import override
from csp.expressions.arithmetic import Formula
from csp.expressions.codes import FIRST_LABEL, Codes
from csp.expressions.comparison import Comparison
from csp.expressions.expression import Expression, inside_out
from csp.expressions.flattener import Flattener
from csp.expressions.membership import Membership
from csp.expressions.sums import Sum
from csp.expressions.values import NO_LABELS
from csp.expressions.variables import Var
from csp.lowering.ranges import check_range


class LabelsFrom(Codes):
    """Numbers the labels from `first`, and notes the largest integer that it has met."""

    def __init__(self, variables: Sequence[Var], first: int = FIRST_LABEL) -> None:
        super().__init__(variables)
        self.first, self.largest = first, -1

    @override
    def encode(self, value: Hashable) -> int:
        code = super().encode(value)
        if code >= FIRST_LABEL:
            return code - FIRST_LABEL + self.first
        self.largest = max(self.largest, code)
        return code

    @override
    def encode_domain(self, values: Sequence[Hashable]) -> list[int]:
        return list(map(self.encode, values))

    @override
    def decode(self, code: int, expression: Expression) -> Any:
        if code >= self.first and expression._labels != NO_LABELS:
            return self.labels[code - self.first]
        return super().decode(code, expression)


def first_free(flat: Flattener, codes: LabelsFrom, roots: Iterable[Expression]) -> int:
    """A number above each integer that a label may be compared with, once `roots` are flattened."""
    largest = codes.largest
    for part in inside_out(roots):
        is_arithmetic = isinstance(part, Sum | Formula | Comparison)
        if is_arithmetic and all(x._labels == NO_LABELS for x in part._operands):
            continue  # any other part may hold labels itself, as a table does in its rows
        for x in part._operands:
            if x._labels == NO_LABELS and not flat.integer(x).has_labels:
                largest = max(largest, flat.integer(x).most())
            elif isinstance(part, Membership) and isinstance(part.values, range):
                largest = max(largest, part.values.stop - 1)
    check_range(0, largest + len(codes.labels), "the number that stands for a label in the file")
    return largest + 1
