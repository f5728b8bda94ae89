"""The linear algebra of the dual simplex method: a basis with its inverse written out in full.

That takes memory for each pair of rows, but the loops skip the zeros, which are most of it.
"""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

NOISE: Final = 1e-12  # a smaller weight is taken for 0


@final
class Sparse:
    """The first `size` places and weights are the nonzero entries of a vector."""

    def __init__(self) -> None:
        self.places = vec[i64]()
        self.weights = vec[float]()
        self.size: i64 = 0

    def add(self, place: i64, weight: float) -> None:
        if self.size == len(self.places):
            self.grow()
        self.places[self.size], self.weights[self.size] = place, weight
        self.size += 1

    def grow(self) -> None:
        self.places = append(self.places, 0)
        self.weights = append(self.weights, 0.0)

    def swap(self, first: i64, second: i64) -> None:
        self.places[first], self.places[second] = self.places[second], self.places[first]
        self.weights[first], self.weights[second] = self.weights[second], self.weights[first]

    def add_to(self, dense: vec[float], factor: float) -> None:
        places, weights = self.places, self.weights
        for term in range(self.size):
            dense[places[term]] += factor * weights[term]


@final
class Line:
    """A basic variable, and its row of the inverse: the multipliers by which the program's rows
    add up to an equation in which no other basic variable occurs."""

    def __init__(self, variable: i64, inverse: vec[float]) -> None:
        self.variable = variable
        self.inverse = inverse
        self.own = 0.0  # scratch space; 0 between uses
        self.squares = 0.0  # of the multipliers, added up
        for each in inverse:
            self.squares += each * each


@final
class Basis:
    def __init__(self, width: i64) -> None:
        self.width: Final = width
        self.columns = vec[Sparse]([Sparse() for _ in range(width)])  # of all variables
        self.lines = vec[Line]()
        self.lines_of = vec[i64]([-1] * width)  # for each variable its line, if it is basic
        self.sums: Final = vec[float]([0.0] * width)  # scratch space; 0 between uses
        self.moved = vec[float]()  # for each row, a change that the basic variables must make up
        self.gathered: Final = Sparse()  # scratch space
        self.multipliers: Final = Sparse()  # of the last row of the tableau
        self.column: Final = Sparse()  # the last column of the tableau, by lines
        self.steps: i64 = 0  # of inner loops

    def add_row(self, row: Sparse) -> None:
        """Its slack is basic."""
        count: i64 = len(self.lines)
        inverse = vec[float]([0.0] * count + [1.0])
        for term in range(row.size):
            j, weight = row.places[term], row.weights[term]
            self.columns[j].add(count, weight)
            if self.lines_of[j] >= 0:
                other = self.lines[self.lines_of[j]].inverse
                for place in range(count):
                    inverse[place] -= weight * other[place]
                self.steps += count
        for line in self.lines:
            line.inverse = append(line.inverse, 0.0)
        slack = Sparse()
        slack.add(count, 1.0)
        self.columns = append(self.columns, slack)
        self.lines = append(self.lines, Line(self.width + count, inverse))
        self.lines_of = append(self.lines_of, count)
        self.moved = append(self.moved, 0.0)
        self.steps += 100 + 12 * count + 20 * row.size

    def tableau_row(self, place: i64, rows: list[Sparse], result: Sparse) -> None:
        """The weights, in a line's equation, of the variables that are not basic."""
        inverse, sums, lines_of = self.lines[place].inverse, self.sums, self.lines_of
        result.size = self.multipliers.size = 0
        for number in range(len(inverse)):
            factor = inverse[number]
            if abs(factor) > NOISE:
                self.multipliers.add(number, factor)
                rows[number].add_to(sums, factor)
                self.steps += 10 + rows[number].size
                if lines_of[self.width + number] < 0:
                    result.add(self.width + number, factor)
        for j in range(self.width):
            if sums[j] != 0:
                if lines_of[j] < 0 and abs(sums[j]) > NOISE:
                    result.add(j, sums[j])
                sums[j] = 0.0
        self.steps += len(inverse) + self.width

    def solve_column(self, j: i64) -> Sparse:
        """The weights of a variable in the equations of all lines."""
        return self.solve(self.columns[j])

    def solve(self, vector: Sparse) -> Sparse:
        """The inverse times a vector, which may be `gathered`."""
        tight, count = self.gathered, vector.size
        tight.size = self.column.size = 0
        for term in range(count):
            place = self.lines_of[self.width + vector.places[term]]
            if place < 0:
                tight.add(vector.places[term], vector.weights[term])
            else:  # a row whose slack is basic has a part in no other line
                self.lines[place].own = vector.weights[term]
        places, weights, size = tight.places, tight.weights, tight.size
        for place in range(len(self.lines)):
            line = self.lines[place]
            inverse, total, line.own = line.inverse, line.own, 0.0
            for term in range(size):
                total += inverse[places[term]] * weights[term]
            if abs(total) > NOISE:
                self.column.add(place, total)
        self.steps += len(self.lines) * (5 + size) + 4 * count
        return self.column

    def exchange(self, place: i64, entering: i64) -> None:
        """Make a variable basic in a line, whose row and column of the tableau were the last."""
        column, pivot = self.column, 1.0
        places, weights = self.multipliers.places, self.multipliers.weights
        size = self.multipliers.size
        for term in range(column.size):
            if column.places[term] == place:
                pivot = column.weights[term]
        for term in range(column.size):
            line = self.lines[column.places[term]]
            factor = (column.weights[term] - float(column.places[term] == place)) / pivot
            inverse, squares = line.inverse, line.squares
            for number in range(size):
                old = inverse[places[number]]
                new = old - factor * weights[number]
                inverse[places[number]] = new
                squares += (new - old) * (new + old)
            line.squares = max(squares, 1e-8)
        self.lines_of[self.lines[place].variable], self.lines_of[entering] = -1, place
        self.lines[place].variable = entering
        self.steps += column.size * (6 + size + (size >> 1))

    def note_move(self, j: i64, change: float) -> None:
        """A variable that is not basic has changed its value."""
        self.columns[j].add_to(self.moved, change)
        self.steps += 10 + self.columns[j].size

    def apply_moves(self, values: vec[float]) -> None:
        """Let the basic variables make up for all those changes."""
        self.gathered.size = 0
        for number in range(len(self.moved)):
            if self.moved[number] != 0:
                self.gathered.add(number, self.moved[number])
                self.moved[number] = 0.0
        changes = self.solve(self.gathered)
        for term in range(changes.size):
            values[self.lines[changes.places[term]].variable] -= changes.weights[term]
