"""The integer solutions of some equations and congruences, as a point plus a lattice.

Over a reduced basis of that lattice, the coordinates of a solution have small ranges even where
the variables have large ones (Aardal, Hurkens and Lenstra, 2000). The reduction is that of Lenstra,
Lenstra and Lovász (1982), in de Weger's form, which needs only integers.
"""

from typing import Final, final

from csp.flat.flat_var import FlatVar
from csp.presolve.congruences import Congruence
from csp.presolve.meter import Meter

Vector = list[int]


@final
class Lattice:
    """The solutions are `point` plus the integer combinations of the `basis`."""

    def __init__(self, variables: list[FlatVar], meter: Meter) -> None:
        """The variables are bounded. Each joins the basis when a row first names it."""
        self.variables: Final = variables
        self.meter: Final = meter
        self.unseen: Final = {x: place for place, x in enumerate(variables)}
        self.point = [0] * len(variables)
        self.basis: list[Vector] = []
        widest = max([x.size() for x in variables])
        # Lengths are measured as if all the domains were equally wide.
        self.metric: Final = [(widest // x.size()) ** 2 for x in variables]
        # Gram and Schmidt's orthogonalisation. The first k vectors have the squared volume
        # `volumes[k]`, and `shadows[k][j] / volumes[j + 1]` is the part of vector k along axis j.
        self.volumes = [1]
        self.shadows: list[Vector] = []

    def restrict(self, row: Congruence) -> bool:
        """Keep the solutions that satisfy one more row. Returns whether there are any."""
        size = len(self.variables)
        for x in row.weights:
            if x in self.unseen:
                self.basis.append([0] * size)
                self.basis[-1][self.unseen.pop(x)] = 1
        weights = [row.weights.get(x, 0) for x in self.variables]
        vectors = [*self.basis, [0] * size]  # the last stands for a multiple of the modulus
        values = [*[dot(weights, each) for each in self.basis], row.modulus]
        missing = row.total - dot(weights, self.point)
        if not any(values):
            return not missing
        if not row.modulus:
            del vectors[-1], values[-1]
        # Euclid's algorithm on the values, until just one vector changes the row's sum.
        while True:
            self.meter.spend(size * len(vectors))
            least = min([(abs(value), k) for k, value in enumerate(values) if value])[1]
            if values.count(0) == len(values) - 1:
                break
            for k in range(len(values)):
                if k != least:
                    steps = nearest(values[k], values[least])
                    values[k] -= steps * values[least]
                    vectors[k] = moved(vectors[k], -steps, vectors[least])
        self.point = moved(self.point, missing // values[least], vectors.pop(least))
        self.basis = vectors
        return not missing % values[least]

    def reduce(self, end: int) -> bool:
        """Make the basis short and nearly orthogonal. Returns False if the meter passes `end`."""
        basis, k = self.basis, 0
        self.volumes, self.shadows = [1], []
        volumes, shadows = self.volumes, self.shadows
        while k < len(basis):
            if self.meter.work > end:
                return False
            if k == len(shadows):
                shadows.append(self.shadows_of(basis[k]))
                volumes.append(self.projected(basis[k], shadows[k], k))
            self.shorten(k)
            if (
                k
                and 4 * (volumes[k + 1] * volumes[k - 1] + shadows[k][-1] ** 2)
                < 3 * volumes[k] ** 2
            ):
                self.swap(k)
                k -= 1
            else:
                k += 1
        return True

    def shadows_of(self, vector: Vector) -> Vector:
        found: Vector = []
        for j in range(len(self.shadows)):
            found.append(self.projected(vector, found, j))
        return found

    def projected(self, vector: Vector, its_shadows: Vector, j: int) -> int:
        """A vector's shadow on axis `j`, given those on the earlier axes."""
        self.meter.spend(len(vector) + j)
        volumes, other = self.volumes, self.basis[j]
        value = sum([self.metric[i] * vector[i] * other[i] for i in range(len(vector))])
        for i in range(j):
            value = (volumes[i + 1] * value - its_shadows[i] * self.shadows[j][i]) // volumes[i]
        return value

    def shorten(self, k: int) -> None:
        own = self.shadows[k]
        self.meter.spend(k)
        for j in range(k - 1, -1, -1):
            steps = nearest(own[j], self.volumes[j + 1])
            if steps:
                self.meter.spend(len(self.point))
                self.basis[k] = moved(self.basis[k], -steps, self.basis[j])
                own[j] -= steps * self.volumes[j + 1]
                own[:j] = moved(own[:j], -steps, self.shadows[j])

    def swap(self, k: int) -> None:
        """Exchange vector `k` with the one before."""
        basis, volumes, shadows = self.basis, self.volumes, self.shadows
        self.meter.spend(3 * (len(shadows) - k))
        shadow = shadows[k][-1]
        basis[k - 1], basis[k] = basis[k], basis[k - 1]
        shadows[k - 1], shadows[k] = shadows[k][:-1], [*shadows[k - 1], shadow]
        volume = (volumes[k - 1] * volumes[k + 1] + shadow * shadow) // volumes[k]
        for later in shadows[k + 1 :]:
            old = later[k]
            later[k] = (volumes[k + 1] * later[k - 1] - shadow * old) // volumes[k]
            later[k - 1] = (volume * old + shadow * later[k]) // volumes[k + 1]
        volumes[k] = volume

    def ranges(self) -> list[tuple[int, int]]:
        """After `reduce`: bounds on each coordinate of a solution within the variables' bounds."""
        count, whole = len(self.basis), self.volumes[-1]
        lows, highs = [0] * count, [0] * count
        for place, x in enumerate(self.variables):
            # Solve for the coordinates of this variable's unit vector, times `whole`.
            parts = self.shadows_of([int(k == place) for k in range(len(self.variables))])
            for j in range(count - 1, -1, -1):
                later = sum([self.shadows[i][j] * parts[i] for i in range(j + 1, count)])
                parts[j] = (whole * parts[j] - later) // self.volumes[j + 1]
                ends = [parts[j] * (end - self.point[place]) for end in (x.low, x.high)]
                lows[j] += min(ends)
                highs[j] += max(ends)
        return [(-(-lows[j] // whole), highs[j] // whole) for j in range(count)]


def dot(a: Vector, b: Vector) -> int:
    return sum([a[k] * b[k] for k in range(len(a))])


def moved(start: Vector, steps: int, direction: Vector) -> Vector:
    return [start[k] + steps * direction[k] for k in range(len(start))]


def nearest(dividend: int, divisor: int) -> int:
    return (2 * dividend + divisor) // (2 * divisor)
