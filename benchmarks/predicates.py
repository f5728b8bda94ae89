"""Textbook puzzles in plain predicates, against python-constraint. Building counts.

Each puzzle is stated once: domains, functions and all-different groups. Both solvers look for one
solution, which is then checked, or count them all. The words are random, with the letter
frequencies of English. Needs `pip install python-constraint`.
Run: python -m benchmarks.predicates [part of a name]
"""

import random
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from importlib import import_module
from itertools import combinations, pairwise, product
from typing import Any

import csp
from benchmarks.timing import race, timed

Cell = tuple[int, int]
CROSSWORD = [
    ".....#...",
    ".#.#.#.#.",
    ".........",
    ".#.#.#.#.",
    "....#....",
    ".#.###.#.",
    "...#.....",
]
LETTERS = "e" * 12 + "t" * 9 + "ao" * 8 + "in" * 7 + "shr" * 6 + "dl" * 4 + "cu" * 3 + "mwfgypbvk"
PENTOMINOES = [".##/##./.#.", "#####", "####/#...", "###./..##", "###/##.", "###/.#./.#."]
PENTOMINOES += ["#.#/###", "#../#../###", "#../##./.##", ".#./###/.#.", "####/.#..", "##./.#./.##"]
SUDOKU = "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4.."


class Puzzle:
    def __init__(self, names: Iterable[Hashable] = (), values: Iterable[Hashable] = ()) -> None:
        listed = list(values)
        self.domains = {name: listed.copy() for name in names}
        self.rules: list[tuple[Callable[..., object], list[Hashable]]] = []
        self.groups: list[list[Hashable]] = []

    def rule(self, function: Callable[..., object], names: Iterable[Hashable]) -> None:
        self.rules.append((function, list(names)))

    def distinct(self, names: Iterable[Hashable], by_pairs: bool = False) -> None:
        if not by_pairs:
            self.groups.append(list(names))
            return
        for pair in combinations(names, 2):
            self.rule(lambda a, b: a != b, pair)

    def is_solved_by(self, values: dict[Hashable, Any]) -> bool:
        are_distinct = all(len({values[x] for x in xs}) == len(xs) for xs in self.groups)
        return are_distinct and all(f(*(values[x] for x in xs)) for f, xs in self.rules)


def slots_of(grid: list[str]) -> Iterator[tuple[Cell, ...]]:
    white = {(r, c) for r, row in enumerate(grid) for c, mark in enumerate(row) if mark == "."}
    for (r, c), (down, across) in product(sorted(white), [(0, 1), (1, 0)]):
        length = 0
        while (r + length * down, c + length * across) in white:
            length += 1
        if length > 1 and (r - down, c - across) not in white:
            yield tuple((r + k * down, c + k * across) for k in range(length))


def crossword(size: int = 5000, by_pairs: bool = False, seed: int = 1) -> Puzzle:
    draw, words = random.Random(seed), dict[str, None]()
    while len(words) < size:
        words["".join(draw.choices(LETTERS, k=draw.randint(3, 9)))] = None
    slots = list(slots_of(CROSSWORD))
    puzzle = Puzzle(slots, words)
    for slot in slots:
        puzzle.rule(lambda word, slot=slot: len(word) == len(slot), [slot])
    for first, second in combinations(slots, 2):
        for cell in set(first) & set(second):
            i, j = first.index(cell), second.index(cell)
            puzzle.rule(lambda a, b, i=i, j=j: a[i] == b[j], [first, second])
    puzzle.distinct(slots, by_pairs)
    return puzzle


def is_knight_move(a: Cell, b: Cell) -> bool:
    return abs(a[0] - b[0]) * abs(a[1] - b[1]) == 2


def knights_tour(n: int, by_pairs: bool = False) -> Puzzle:
    puzzle = Puzzle(range(n * n), product(range(n), repeat=2))
    puzzle.rule(lambda square: square == (0, 0), [0])
    for pair in pairwise(range(n * n)):
        puzzle.rule(is_knight_move, pair)
    puzzle.distinct(range(n * n), by_pairs)
    return puzzle


def placements(shape: str, height: int, width: int) -> list[frozenset[Cell]]:
    rows = shape.split("/")
    cells = [(r, c) for r, row in enumerate(rows) for c, mark in enumerate(row) if mark == "#"]
    board, found = set(product(range(height), range(width))), []
    for turn in range(8):
        cells = [(c, r) if turn % 2 else (-r, c) for r, c in cells]
        for top, left in sorted(board):
            moved = {(r - cells[0][0] + top, c - cells[0][1] + left) for r, c in cells}
            if moved <= board:
                found.append(frozenset(moved))
    return list(dict.fromkeys(found))


def pentominoes(height: int, width: int, pieces: Iterable[int] = range(12)) -> Puzzle:
    puzzle = Puzzle()
    for piece in pieces:
        puzzle.domains[piece] = list(placements(PENTOMINOES[piece], height, width))
    for pair in combinations(puzzle.domains, 2):
        puzzle.rule(lambda a, b: not a & b, pair)
    return puzzle


def letters_of(words: list[str]) -> Puzzle:
    puzzle = Puzzle(dict.fromkeys("".join(words)), range(10))
    puzzle.distinct(puzzle.domains)
    for word in words:
        puzzle.rule(lambda digit: digit != 0, [word[0]])
    return puzzle


def send_more_money() -> Puzzle:
    def adds_up(s: int, e: int, n: int, d: int, m: int, o: int, r: int, y: int) -> bool:
        send, more = 1000 * s + 100 * e + 10 * n + d, 1000 * m + 100 * o + 10 * r + e
        return send + more == 10000 * m + 1000 * o + 100 * n + 10 * e + y

    puzzle = letters_of(["SEND", "MORE", "MONEY"])
    puzzle.rule(adds_up, "SENDMORY")
    return puzzle


def by_columns(*words: str) -> Puzzle:
    """The last word is the sum of the others."""
    puzzle, width = letters_of(list(words)), len(words[-1])
    for k in range(width + 1):
        puzzle.domains[k] = list(range(len(words) - 1 if 0 < k < width else 1))
    for k in range(width):
        column = [word[-1 - k] for word in words[:-1] if k < len(word)]
        puzzle.rule(
            lambda digit, carry, *terms: sum(terms) == digit + 10 * carry,
            [words[-1][-1 - k], k + 1, k, *column],
        )
    return puzzle


def queens(n: int) -> Puzzle:
    puzzle = Puzzle(range(n), range(n))
    for i, j in combinations(range(n), 2):
        puzzle.rule(lambda a, b, gap=j - i: a != b and abs(a - b) != gap, [i, j])
    return puzzle


def sudoku() -> Puzzle:
    puzzle = Puzzle(range(81), range(1, 10))
    puzzle.domains |= {k: [int(clue)] for k, clue in enumerate(SUDOKU) if clue != "."}
    for a, b in combinations(range(81), 2):
        if a // 9 == b // 9 or a % 9 == b % 9 or (a // 27, a % 9 // 3) == (b // 27, b % 9 // 3):
            puzzle.distinct([a, b], by_pairs=True)
    return puzzle


def colouring(n: int) -> Puzzle:
    puzzle = Puzzle(range(n), ["red", "green", "blue", "yellow"])
    for edge in random.Random(1).sample(list(combinations(range(n), 2)), 9 * n // 2):
        puzzle.distinct(edge, by_pairs=True)
    return puzzle


def magic_square(n: int) -> Puzzle:
    cells, total = range(n * n), n * (n * n + 1) // 2
    puzzle = Puzzle(cells, range(1, n * n + 1))
    puzzle.distinct(cells)
    lines = [cells[k * n : k * n + n] for k in range(n)] + [cells[k::n] for k in range(n)]
    for line in (*lines, cells[:: n + 1], cells[n - 1 : -1 : n - 1]):
        puzzle.rule(lambda *values: sum(values) == total, line)
    return puzzle


def with_unchoose(puzzle: Puzzle, counts: bool) -> int:
    model = csp.Model()
    x = {name: model.var(values) for name, values in puzzle.domains.items()}
    for function, names in puzzle.rules:
        model.add(csp.predicate(function, [x[name] for name in names]))
    for names in puzzle.groups:
        model.add(csp.all_different(x[name] for name in names))
    if counts:
        return model.count()
    found = model.solve().solution
    return found is not None and puzzle.is_solved_by({name: found[x[name]] for name in x})


def with_python_constraint(puzzle: Puzzle, counts: bool) -> int:
    constraint = import_module("constraint")
    problem = constraint.Problem()
    numbers = {name: number for number, name in enumerate(puzzle.domains)}  # it sorts the names
    for name, values in puzzle.domains.items():
        problem.addVariable(numbers[name], values)
    for function, names in puzzle.rules:
        problem.addConstraint(function, [numbers[name] for name in names])
    for names in puzzle.groups:
        problem.addConstraint(constraint.AllDifferentConstraint(), [numbers[x] for x in names])
    if counts:
        return len(problem.getSolutions())
    found = problem.getSolution()
    return bool(found) and puzzle.is_solved_by({name: found[numbers[name]] for name in numbers})


# By name: the puzzle, and whether its solutions are counted.
TASKS: dict[str, tuple[Callable[[], Puzzle], bool]] = {
    "crossword": (crossword, False),
    "crossword, != by pairs": (partial(crossword, by_pairs=True), False),
    "knight's tour 5": (partial(knights_tour, 5), False),
    "knight's tour 5, != by pairs": (partial(knights_tour, 5, by_pairs=True), False),
    "pentominoes 5 by 6": (partial(pentominoes, 5, 6, [0, 2, 4, 5, 6, 10]), False),
    "pentominoes 5 by 6, all": (partial(pentominoes, 5, 6, [0, 2, 4, 5, 6, 10]), True),
    "cryptarithm, one predicate": (send_more_money, False),
    "cryptarithm, by columns, all": (partial(by_columns, "SEND", "MORE", "MONEY"), True),
    "cryptarithm, ten letters, all": (partial(by_columns, "DONALD", "GERALD", "ROBERT"), True),
    "queens 9, all": (partial(queens, 9), True),
    "sudoku": (sudoku, False),
    "colouring 60": (partial(colouring, 60), False),
    "magic square 4": (partial(magic_square, 4), False),
}


def main() -> None:
    for name, (state, counts) in TASKS.items():
        if all(part in name for part in sys.argv[1:]):
            solvers = with_unchoose, with_python_constraint
            ours, theirs = (timed(partial(solver, state(), counts)) for solver in solvers)
            race(name, ours, theirs, runs=2)


if __name__ == "__main__":
    main()
