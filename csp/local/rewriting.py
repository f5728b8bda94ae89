"""Redoes the row of a `regular` constraint, by a shortest path through its automaton."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.local.cells import Decision
from csp.local.moves import Judge, Move
from csp.local.words import Word
from csp.tuning import TUNING

BARRED: Final = 1e200
LARGEST_GRAPH: Final[i64] = 200_000  # edges of the unrolled automaton


@final
class Rewrite(Move):
    """If it `is_priced`, each symbol in a stretch costs what assigning it alone would, and the rest
    of the row changes only if it must. Otherwise all of the row changes as little as it can."""

    def __init__(self, judge: Judge, is_priced: bool) -> None:
        super().__init__(judge)
        self.is_priced: Final = is_priced
        self.longest: Final[i64] = TUNING.local_search.longest_block
        self.costs = vec[float]()  # by slot and column
        self.distances = vec[float]()  # by slot and state
        self.came_by = vec[i64]()  # the edge that gave each distance

    @override
    def make(self, x: Decision, value: i64) -> bool:
        for link in x.links:
            word = self.evaluator.cells[link.reader]
            if isinstance(word, Word) and len(word.reader.edges) * len(word.inputs) < LARGEST_GRAPH:
                # A broken row may have no way to the value, and is worth mending as it is.
                self.set_costs(word, link.slot, value, word.value + word.excess == 0)
                return self.follow_shortest_path(word)
        return False

    def set_costs(self, word: Word, centre: i64, value: i64, is_forced: bool) -> None:
        judge, reader, random = self.judge, word.reader, self.random
        size: i64 = len(word.inputs)
        if len(self.costs) < size * reader.width:
            self.costs = vec[float]([0.0] * (size * reader.width))
        length: i64 = 2 + random.randrange(self.longest) if self.is_priced else 0
        first: i64 = centre - random.randrange(length + 1)
        toll = 1e9 if self.is_priced else 1.0  # for a change outside the stretch
        for slot in range(size):
            x = word.inputs[slot]
            for column in range(reader.width - 1):
                symbol, cost = reader.symbols[column], BARRED
                if symbol == x.value:
                    cost = 3 * toll if slot == centre and not self.is_priced else 0.0
                elif isinstance(x, Decision) and not x.is_owned and x.contains(symbol):
                    cost = toll * (1 + random.random())
                    if first <= slot < first + length:
                        cost = self.price(word, x, symbol) - judge.allowance * random.random()
                if slot == centre and is_forced and symbol != value:
                    cost = BARRED
                self.costs[slot * reader.width + column] = cost
        self.evaluator.work += size * reader.width

    def price(self, word: Word, x: Decision, symbol: i64) -> float:
        before = word.excess
        self.evaluator.assign(x, symbol)
        cost = self.judge.cost() - word.weight * float(word.excess - before)
        self.evaluator.undo_to(0)
        return cost

    def follow_shortest_path(self, word: Word) -> bool:
        reader = word.reader
        size: i64 = len(word.inputs)
        states, edges = reader.state_count, reader.edges
        if len(self.distances) < (size + 1) * states:
            self.distances = vec[float]([0.0] * ((size + 1) * states))
            self.came_by = vec[i64]([0] * ((size + 1) * states))
        distances, costs = self.distances, self.costs
        for place in range((size + 1) * states):
            distances[place] = BARRED
        distances[reader.start] = 0.0
        for slot in range(size):
            for edge in range(0, len(edges), 3):
                distance = distances[slot * states + edges[edge]]
                distance += costs[slot * reader.width + edges[edge + 1]]
                head = (slot + 1) * states + edges[edge + 2]
                if distance < distances[head]:
                    distances[head] = distance
                    self.came_by[head] = edge
        self.evaluator.work += size * len(edges) // 10
        state: i64 = -1
        shortest = BARRED / 2
        for end in reader.accepting:
            if distances[size * states + end] < shortest:
                state, shortest = end, distances[size * states + end]
        if state < 0:
            return False
        for slot in range(size - 1, -1, -1):
            edge, x = self.came_by[(slot + 1) * states + state], word.inputs[slot]
            if isinstance(x, Decision):
                self.evaluator.assign(x, reader.symbols[edges[edge + 1]])
            state = edges[edge]
        return True
