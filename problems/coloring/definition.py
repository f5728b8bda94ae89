"""The graph colouring model."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import csp
from problems.coloring.graph import Graph, greedy_colors, large_clique
from problems.deadline import Deadline
from problems.rising_bound import RisingBound


class Coloring(NamedTuple):
    """A valid colouring, and what is proved about it."""

    colors: int
    assignment: list[int]  # the colour of each vertex, from 0 to `colors - 1`
    optimal: bool
    bound: int  # no colouring has fewer colours


def model(graph: Graph) -> tuple[csp.Model, list[csp.Var]]:
    """The model, and its variable for each vertex."""
    never = Deadline(None)
    clique = large_clique(graph, never)
    return _model(graph, clique, greedy_colors(graph, clique, never), never)


def _model(
    graph: Graph, clique: Sequence[int], guess: Sequence[int], deadline: Deadline
) -> tuple[csp.Model, list[csp.Var]]:
    """If the deadline passes meanwhile, the model is unfinished and must not be solved."""
    coloring = csp.Model()
    color = coloring.vars(graph.size, range(len(set(guess))), "color")
    for a, around in enumerate(graph.neighbors):
        if deadline.has_passed():
            return coloring, color
        coloring.add(color[a] != color[b] for b in sorted(around) if a < b)
    # Colours are interchangeable, so fixing those of a clique loses no optimum. It breaks that
    # symmetry, and makes the clique's size a lower bound.
    coloring.add(color[vertex] == place for place, vertex in enumerate(clique))
    coloring.minimize(csp.maximum([-1, *color]) + 1)
    coloring.hint(dict(zip(color, guess, strict=True)))
    return coloring, color


def solve(
    graph: Graph,
    *,
    time_limit: float | None = None,
    workers: int | None = None,
    executor: Any = None,
    on_solution: Callable[[Coloring], object] | None = None,
    on_bound: Callable[[int], object] | None = None,
) -> Coloring:
    """A colouring with the fewest colours, or the best at `time_limit`: there always is one.

    `on_solution` gets each better colouring, and `on_bound` each better lower bound.
    `workers` and `executor` are those of `Model.solve`.
    """
    deadline = Deadline(time_limit)
    found: list[Coloring] = []
    bound = RisingBound(on_bound)

    def keep(colors: Sequence[int]) -> None:
        renamed = {color: place for place, color in enumerate(dict.fromkeys(colors))}
        if not found or len(renamed) < found[-1].colors:
            assignment = [renamed[color] for color in colors]
            found.append(Coloring(len(renamed), assignment, optimal=False, bound=bound.value))
            if on_solution is not None:
                on_solution(found[-1])

    clique = large_clique(graph, deadline)
    bound.offer(len(clique))
    keep(guess := greedy_colors(graph, clique, deadline))
    if found[-1].colors > bound.value and not deadline.has_passed():
        coloring, color = _model(graph, clique, guess, deadline)
        if not deadline.has_passed():
            coloring.solve(
                time_limit=deadline.left(),
                workers=workers,
                executor=executor,
                on_solution=lambda s: keep(s[color]),
                on_bound=bound.offer,
            )
    return found[-1]._replace(bound=bound.value, optimal=found[-1].colors == bound.value)
