"""Sudoku, colouring, job shop and a roster with default settings, beside CP-SAT with one worker.

Needs `pip install ortools`, and a folder with the public instances in sudoku/, coloring/ and
jobshop/. Run: python -m benchmarks.problems_cpsat FOLDER
"""

import json
import random
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from typing import Any

import csp
from benchmarks.cpsat import new_model, solved
from benchmarks.timing import race, timed
from problems import sudoku

SHIFTS = ["day", "late", "night", "off"]
STAFF = {"day": 3, "late": 2, "night": 2}
NURSES, DAYS = 10, 14
Wish = tuple[int, int, str, int]  # nurse, day, shift, weight


def our_sudokus(puzzles: list[sudoku.Puzzle]) -> list[Any]:
    """This also proves each solution unique, which CP-SAT is not asked to do."""
    return [sudoku.solve(puzzle.rows).grid for puzzle in puzzles]


def cpsat_sudokus(puzzles: list[sudoku.Puzzle]) -> list[Any]:
    grids = []
    for puzzle in puzzles:
        model = new_model()
        rows = [[model.new_int_var(c or 1, c or 9, "") for c in row] for row in puzzle.rows]
        for k in range(9):
            model.add_all_different(rows[k])
            model.add_all_different(row[k] for row in rows)
            box = (rows[k // 3 * 3 + i // 3][k % 3 * 3 + i % 3] for i in range(9))
            model.add_all_different(box)
        solver = solved(model)
        grids.append([[solver.value(cell) for cell in row] for row in rows])
    return grids


def our_roster(wishes: list[Wish], seconds: float) -> int | None:
    model = csp.Model()
    roster = model.vars((NURSES, DAYS), SHIFTS)
    model.add(csp.cardinality([row[day] for row in roster], STAFF) for day in range(DAYS))
    for row in roster:
        model.add(csp.count(row, "off") >= 4, csp.count(row, "night") <= 4)
        for day in range(DAYS - 1):
            model.add(csp.implies(row[day] == "night", row[day + 1].is_in(["night", "off"])))
        model.add(csp.count(row[day : day + 6], "off") >= 1 for day in range(DAYS - 5))
    for nurse, day, shift, weight in wishes:
        model.prefer(roster[nurse][day] == shift, weight=weight)
    penalty: int | None = model.solve(time_limit=seconds).objective
    return penalty


def cpsat_roster(wishes: list[Wish], seconds: float) -> tuple[int, int]:
    """The best cost found, and the bound that was proved."""
    model = new_model()
    works = [
        [{shift: model.new_bool_var("") for shift in SHIFTS} for _ in range(DAYS)]
        for _ in range(NURSES)
    ]
    for day in range(DAYS):
        for shift, staff in STAFF.items():
            model.add(sum(row[day][shift] for row in works) == staff)
    for row in works:
        model.add(sum(day["off"] for day in row) >= 4)
        model.add(sum(day["night"] for day in row) <= 4)
        for day in range(DAYS):
            model.add_exactly_one(row[day].values())
        for day in range(DAYS - 1):
            model.add_bool_or(~row[day]["night"], row[day + 1]["night"], row[day + 1]["off"])
        for day in range(DAYS - 5):
            model.add_bool_or(each["off"] for each in row[day : day + 6])
    model.minimize(sum(weight * ~works[n][day][shift] for n, day, shift, weight in wishes))
    solver = solved(model, seconds)
    return round(solver.objective_value), round(solver.best_objective_bound)


def whole_command(command: str, file: Path, figure: str) -> None:
    start = time.perf_counter()
    words = [sys.executable, "-m", "problems.cli", command, str(file), "--format", "json"]
    answer = json.loads(subprocess.run(words, capture_output=True, check=True).stdout)
    proof = "proved" if answer["optimal"] else "not proved"
    print(f"{file.stem:10} {answer[figure]:5} {proof} in {time.perf_counter() - start:.2f} s")


def main(data: Path) -> None:
    puzzles = sudoku.read(data / "sudoku/top95.txt")
    race("top95", timed(partial(our_sudokus, puzzles)), timed(partial(cpsat_sudokus, puzzles)))
    for name in ("ft06", "la01", "la02", "la03", "la04", "la05"):
        whole_command("jobshop", data / f"jobshop/{name}.txt", "makespan")
    for name in ("myciel4", "queen6_6", "anna"):
        whole_command("color", data / f"coloring/{name}.col", "colors")
    for seed in range(3):
        draw = random.Random(seed)
        wishes = [
            (draw.randrange(NURSES), draw.randrange(DAYS), draw.choice(SHIFTS), draw.randint(1, 5))
            for _ in range(80)
        ]
        best, bound = cpsat_roster(wishes, 20)
        print(
            f"roster {seed}: broken weight {our_roster(wishes, 1)} of {sum(w[3] for w in wishes)} "
            f"after 1 s; CP-SAT: {cpsat_roster(wishes, 1)[0]} then, {bound}..{best} after 20 s"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
