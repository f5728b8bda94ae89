"""The violation of `regular`: how often its automaton gets stuck while it reads the inputs."""

from typing import Final, final

from librt.vecs import extend, vec
from mypy_extensions import i64

from csp._override import override
from csp.local.cells import Cell, Wish
from csp.local.evaluator import Evaluator

UNKNOWN: Final[i64] = -1
MOST_GUESSED: Final = 24  # a stuck automaton may go on in this many states at once


@final
class Reader:
    """An automaton made deterministic on demand: each of its *positions* is a set of states.

    Where no state has a step for a symbol, it goes on as if it had read any other.
    """

    def __init__(self, steps: list[tuple[int, ...]], start: int, accepting: list[int]) -> None:
        self.steps: Final = steps
        self.start: Final[i64] = start
        self.accepting: Final = set(accepting)
        symbols = sorted({step[1] for step in steps})
        self.symbols: Final = vec[i64](symbols)
        self.columns: Final = {symbol: column for column, symbol in enumerate(symbols)}
        # The steps in a row, each with a column in place of its symbol.
        self.edges: Final = vec[i64]([n for a, b, c in steps for n in (a, self.columns[b], c)])
        self.state_count: Final[i64] = 1 + max([start, *accepting, *[max(s[::2]) for s in steps]])
        self.width: Final[i64] = len(self.symbols) + 1  # the last column is for all other values
        self.ways: Final[dict[int, list[tuple[int, ...]]]] = {}  # the steps from each state
        for step in steps:
            self.ways.setdefault(step[0], []).append(step)
        self.positions: Final[list[tuple[int, ...]]] = []
        self.numbers: Final[dict[tuple[int, ...], int]] = {}
        self.moves = vec[i64]()  # by position and column: twice the next position, plus 1 if stuck
        self.rejects = vec[i64]()  # by position
        self.position_of([start])

    def position_of(self, states: list[int]) -> int:
        key = tuple(states)
        if key not in self.numbers:
            self.numbers[key] = len(self.positions)
            self.positions.append(key)
            self.moves = extend(self.moves, [UNKNOWN] * self.width)
            self.rejects = extend(self.rejects, [int(self.accepting.isdisjoint(states))])
        return self.numbers[key]

    def move(self, position: i64, symbol: i64) -> i64:
        place = position * self.width + self.columns.get(symbol, self.width - 1)
        if self.moves[place] == UNKNOWN:
            move = self.new_move(position, symbol)
            self.moves[place] = move
        return self.moves[place]

    def new_move(self, position: int, symbol: int) -> int:
        states = self.positions[position]
        steps = [step for state in states for step in self.ways.get(state, [])]
        if reached := {step[2] for step in steps if step[1] == symbol}:
            return 2 * self.position_of(sorted(reached))
        guessed = sorted({step[2] for step in steps} or set(states))
        # A large automaton has too many sets of states to keep them all.
        return 2 * self.position_of(guessed[: 1 if len(self.ways) > MOST_GUESSED else None]) + 1


@final
class Word(Cell):
    """The table has the reader's move at each input. A change is followed until it dies out."""

    def __init__(self, inputs: list[Cell], reader: Reader) -> None:
        super().__init__(inputs, 0, len(inputs) + 1)
        self.reader: Final = reader
        self.table = vec[i64]([0] * len(inputs))
        # The changed inputs lie between these. `compute` resets them, so nothing is undone here.
        self.first: i64 = 0
        self.last: i64 = len(inputs) - 1

    @override
    def notice(self, evaluator: Evaluator, slot: i64, old: i64, new: i64) -> bool:
        self.first, self.last = min(self.first, slot), max(self.last, slot)
        return True

    @override
    def compute(self, evaluator: Evaluator) -> i64:
        size: i64 = len(self.inputs)
        for slot in range(self.first, size):
            position = self.table[slot - 1] >> 1 if slot else 0
            move = self.reader.move(position, self.inputs[slot].value)
            evaluator.work += 3
            if move != self.table[slot]:
                self.total += (move & 1) - (self.table[slot] & 1)
                evaluator.write(self, slot, move)
            elif slot >= self.last:
                break
        self.first, self.last = size, 0
        return self.total + self.reader.rejects[self.table[size - 1] >> 1]

    @override
    def blame(self, wish: Wish) -> bool:
        """An input at which the automaton gets stuck, or one shortly before."""
        size: i64 = len(self.inputs)
        slot = wish.below(size)
        for _ in range(size if self.total else 0):
            slot = (slot or size) - 1
            if self.table[slot] & 1:
                return wish.pass_to(self.inputs[max(slot - wish.below(1 + wish.below(4)), 0)])
        return wish.pass_to(self.inputs[slot])
