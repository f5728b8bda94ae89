"""Several of the textbooks' searches, side by side."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import csp
from csp._override import override
from csp.engine.clock import Clock
from csp.expressions.values import whole
from csp.study.course import tables
from csp.study.course.methods import SETTINGS, Method, method_of
from csp.study.course.plot import Plot, line_plot
from csp.study.course.search import Backtracking

MEASURES = ("choices", "failures", "solutions", "seconds")


class Row(NamedTuple):
    size: int | None
    inference: str
    variable: str
    value: str
    backjump: bool
    choices: int
    failures: int
    solutions: int
    seconds: float
    timed_out: bool  # and so the counts are only those up to then


class Comparison:
    """A table with one of its `rows` for each run."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        # An option is shown only if it tells the runs apart.
        varied = [name for name in Method._fields if len({getattr(r, name) for r in rows}) > 1]
        self._options = varied or ["inference"]
        self._has_sizes = rows[0].size is not None

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    @override
    def __repr__(self) -> str:
        return f"{tables.as_text(*self._table())}\n{self._footnote()}".rstrip()

    def _repr_html_(self) -> str:
        cells, numeric = self._table()
        return tables.as_html(cells, self._footnote(), numeric)

    def plot(self, measure: str = "choices") -> Plot:
        """A line for each search, over the sizes. Runs that timed out are left out."""
        if measure not in MEASURES:
            raise ValueError(f"measure must be one of {', '.join(MEASURES)}, not {measure!r}")
        if not self._has_sizes:
            raise ValueError("a plot needs sizes, as in `compare(make_model, sizes=range(4, 9))`")
        lines: dict[str, list[tuple[int, float]]] = {}
        for row in self.rows:
            label = ", ".join(f"{name}={getattr(row, name)}" for name in self._options)
            points = lines.setdefault(label, [])
            if row.size is not None and not row.timed_out:
                points.append((row.size, getattr(row, measure)))
        return line_plot(lines, measure)

    def _table(self) -> tuple[list[list[str]], range]:
        """The cells, and which columns hold the measures."""
        names = ["size"] * self._has_sizes + self._options
        cells = [[*names, *MEASURES]]
        for row in self.rows:
            counts = (row.choices, row.failures, row.solutions)
            measured = [f"{count:,}{'+' * row.timed_out}" for count in counts]
            cells.append([*(str(getattr(row, n)) for n in names), *measured, f"{row.seconds:.3f}"])
        return cells, range(len(names), len(cells[0]))

    def _footnote(self) -> str:
        return "+ stopped by time_limit" * any(row.timed_out for row in self.rows)


def compare(
    model: csp.Model | Callable[[int], csp.Model],
    *,
    sizes: Iterable[int] | None = None,
    inference: str | Sequence[str] = tuple(SETTINGS["inference"]),
    variable: str | Sequence[str] = "first",
    value: str | Sequence[str] = "first",
    backjump: bool | Sequence[bool] = False,
    limit: int | None = None,
    time_limit: float | None = 10,
) -> Comparison:
    """Count and time the searches of `backtrack`. Each of its options may be a list, and every
    combination is run, for at most `time_limit` seconds.

    With `sizes`, `model` is a function that makes the model of a given size.
    """
    options = product(*map(_alternatives, (inference, variable, value, backjump)))
    methods = dict.fromkeys(method_of(*each) for each in options)
    most = None if limit is None else whole(limit, "limit", least=0)
    models: list[tuple[int | None, csp.Model]]
    if callable(model) and isinstance(sizes, Iterable):
        models = [(size, model(size)) for size in (whole(each, "a size") for each in sizes)]
    elif isinstance(model, csp.Model) and sizes is None:
        models = [(None, model)]
    else:
        raise TypeError(
            "compare takes a model, or a function that makes one and its sizes, as in "
            "`compare(make_model, sizes=range(4, 9))`"
        )
    if not methods or not models:
        raise ValueError("there is nothing to compare: a list of options or of sizes is empty")
    return Comparison([_run(*each, how, most, time_limit) for each in models for how in methods])


def _alternatives(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _run(
    size: int | None, model: csp.Model, method: Method, limit: int | None, seconds: float | None
) -> Row:
    clock = Clock(seconds)
    backtracking = Backtracking(model, method)
    search, timed_out = backtracking.search, False
    search.store.clock.time_limit = clock.time_limit  # only now, so that there are counts to give
    try:
        backtracking.run(limit)
    except csp.LimitReached:
        timed_out = True
    counts = search.choices, search.failures, search.solutions
    return Row(size, *method, *counts, clock.elapsed(), timed_out)
