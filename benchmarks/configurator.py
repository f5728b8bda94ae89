"""A product configurator, against CP-SAT: python -m benchmarks.configurator [size [seed ...]]

After each of 20 clicks, the values that every option has left are found. Then an impossible
request is explained, and repaired by dropping the fewest picks. Building counts towards the clicks.
"""

import argparse
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import csp
from benchmarks.cpsat import cp_model

VALUES, CLICKS = 6, 20
Picks = list[tuple[int, int]]  # options, each with a value


class Catalogue:
    def __init__(self, seed: int, size: int) -> None:
        rng = np.random.default_rng(seed)
        product = rng.integers(0, VALUES, size)  # one that is known to exist
        self.size = size
        self.tables: list[tuple[int, int, Any]] = []
        self.requires: list[tuple[int, int, int, list[int]]] = []
        for b in range(1, size):
            a = int(rng.integers(max(0, b - 8), b))
            allowed = rng.random((VALUES, VALUES)) < 0.45
            allowed[product[a], product[b]] = True
            self.tables.append((a, b, np.argwhere(allowed).tolist()))
        while len(self.requires) < 2 * size:
            a, b = rng.choice(size, 2, replace=False).tolist()
            v, ws = int(rng.integers(VALUES)), rng.choice(VALUES, 3, replace=False).tolist()
            if product[a] != v or product[b] in ws:
                self.requires.append((a, v, b, ws))
        self.price = rng.integers(0, 100, (size, VALUES))
        self.budget = int(self.price[range(size), product].sum() * 1.3)
        order = rng.permutation(size).tolist()[:CLICKS]
        self.clicks = [(i, int(product[i])) for i in order]
        self.wanted = [(i, int(rng.integers(VALUES))) for i in order]


class Ours:
    def __init__(self, d: Catalogue) -> None:
        model = csp.Model()
        self.x = x = model.vars(d.size, range(VALUES))
        model.add(csp.table([x[a], x[b]], rows) for a, b, rows in d.tables)
        model.add(csp.implies(x[a] == v, x[b].is_in(ws)) for a, v, b, ws in d.requires)
        model.add(sum(csp.element(d.price[i], x[i]) for i in range(d.size)) <= d.budget)
        self.solver = model.solver()

    def picked(self, picks: Picks) -> list[csp.Constraint]:
        return [self.x[i] == v for i, v in picks]

    def click(self, picks: Picks) -> set[tuple[int, int]]:
        left = self.solver.possible(self.x, assume=self.picked(picks))
        return {(i, v) for i, values in enumerate(left) for v in values}

    def explain(self, picks: Picks) -> int:
        return len(self.solver.conflict(assume=self.picked(picks)))

    def repair(self, picks: Picks) -> int:
        self.solver.minimize(sum(~pick for pick in self.picked(picks)))
        return int(self.solver.solve().objective)


class Peer:
    """Tuned for many small solves. Its core is not minimised."""

    def __init__(self, d: Catalogue) -> None:
        self.model = model = cp_model.CpModel()
        self.x = x = [[model.new_bool_var("") for _ in range(VALUES)] for _ in range(d.size)]
        for row in x:
            model.add_exactly_one(row)
        for a, b, rows in d.tables:
            for v in range(VALUES):
                model.add_bool_or(~x[a][v], *(x[b][w] for u, w in rows if u == v))
                model.add_bool_or(~x[b][v], *(x[a][u] for u, w in rows if w == v))
        for a, v, b, ws in d.requires:
            model.add_bool_or(~x[a][v], *(x[b][w] for w in ws))
        self.left = {(i, v) for i in range(d.size) for v in range(VALUES)}
        model.add(sum(d.price[i, v] * x[i][v] for i, v in sorted(self.left)) <= d.budget)
        self.solver = cp_model.CpSolver()
        settings = self.solver.parameters
        settings.num_workers, settings.cp_model_presolve = 1, False
        settings.cp_model_probing_level = settings.linearization_level = 0
        settings.symmetry_level = 0

    def assuming(self, picks: Picks) -> Any:
        model = self.model.clone()
        model.add_assumptions([self.x[i][v] for i, v in picks])
        return model

    def click(self, picks: Picks) -> set[tuple[int, int]]:
        """Ask for a product that shows a value not yet seen, until there is none."""
        unseen = set(self.left)
        while values := sorted(unseen):
            model = self.assuming(picks)
            model.add_bool_or(self.x[i][v] for i, v in values)
            for i, v in dict(values).items():
                model.add_hint(self.x[i][v], True)
            if self.solver.solve(model) == cp_model.INFEASIBLE:
                break
            unseen -= set(enumerate([*map(self.solver.value, row)].index(1) for row in self.x))
        self.left = self.left - unseen
        return self.left

    def explain(self, picks: Picks) -> int:
        self.solver.solve(self.assuming(picks))
        return len(self.solver.sufficient_assumptions_for_infeasibility())

    def repair(self, picks: Picks) -> int:
        model = self.model.clone()
        model.minimize(sum(1 - self.x[i][v] for i, v in picks))
        self.solver.solve(model)
        return round(float(self.solver.objective_value))


def session(d: Catalogue, build: Callable[[Catalogue], Ours | Peer]) -> tuple[object, list[float]]:
    """The answers on which both must agree, and the CPU seconds of each of the three parts."""
    times = [time.process_time()]
    shop = build(d)
    shown = [shop.click(d.clicks[: count + 1]) for count in range(CLICKS)]
    times.append(time.process_time())
    clashes = shop.explain(d.wanted) > 0
    times.append(time.process_time())
    dropped = shop.repair(d.wanted)
    times.append(time.process_time())
    return (shown, clashes, dropped), np.diff(times).tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", type=int, nargs="?", default=60, help="options of 6 values each")
    parser.add_argument("seeds", type=int, nargs="*", default=[1, 2, 3, 4, 5])
    args = parser.parse_args()
    print("CPU milliseconds, unchoose / CP-SAT")
    print(f"{'seed':>4} {'clicks':>17} {'explanation':>17} {'repair':>17}  clicks, faster by")
    for seed in args.seeds:
        d = Catalogue(seed, args.size)
        (answers, ours), (peer_answers, peers) = session(d, Ours), session(d, Peer)
        if answers != peer_answers:
            raise SystemExit(f"seed {seed}: the answers differ")
        cells = (f"{1e3 * a:.1f} / {1e3 * b:.1f}" for a, b in zip(ours, peers, strict=True))
        print(f"{seed:4}", *(f"{cell:>17}" for cell in cells), f"{peers[0] / ours[0]:7.1f}x")


if __name__ == "__main__":
    main()
