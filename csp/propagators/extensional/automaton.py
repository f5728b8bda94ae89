"""An automaton in the form that a layered graph reads, and its unrolling over some variables."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from csp.engine.bits import ONE, WORD, shifted
from csp.engine.shifted import Shifted
from csp.engine.store import Store

WILDCARD: Final = -(1 << 61) - 1  # the symbol that matches every value, and is no value's code


@final
class Automaton:
    """Steps between the same two states are one edge, whose label is a set of symbols.

    A set of symbols is a bitset over their ranks, from word 1 on; word 0 stands for the wildcard.
    A label lies within one word.
    """

    def __init__(self, store: Store, steps: list[tuple[int, ...]], states: int) -> None:
        """Each step is a state, a symbol and the next state. It need not be deterministic."""
        symbols = sorted({step[1] for step in steps} - {WILDCARD})
        self.is_dense: Final = bool(symbols) and symbols[-1] - symbols[0] < WORD
        if self.is_dense:  # then a small domain's own bits are a set of symbols, after a shift
            symbols = list(range(symbols[0], symbols[-1] + 1))
        self.symbols: Final = vec[i64](symbols)
        self.ranks: Final = {symbol: rank for rank, symbol in enumerate(symbols)}
        self.width: Final[i64] = 2 + len(symbols) // WORD  # in words
        self.states: Final = states
        # Indexed by edge:
        self.tails = vec[i64]()
        self.heads = vec[i64]()
        self.words = vec[i64]()
        self.masks = vec[i64]()
        self.following = vec[i64]()  # the next edge that has the same tail, or -1
        self.first: Final = vec[i64]([-1] * states)  # by tail
        edges: dict[int, int] = {}
        for step in steps:
            store.spend(10)
            place: i64 = 0 if step[1] == WILDCARD else WORD + self.ranks[step[1]]
            key = ((step[0] * states) + step[2]) * self.width + place // WORD
            if key not in edges:
                edges[key] = len(self.tails)
                self.add_edge(step[0], place // WORD, step[2])
            self.masks[edges[key]] |= ONE << place % WORD
        pairs = [(self.words[edge], self.masks[edge]) for edge in range(len(self.words))]
        named = {pair: edge for edge, pair in enumerate(pairs)}
        self.labels: Final = vec[i64]([named[pair] for pair in pairs])  # equal for equal labels

    def add_edge(self, tail: i64, word: i64, head: i64) -> None:
        self.following = append(self.following, self.first[tail])
        self.first[tail] = len(self.tails)
        self.tails = append(self.tails, tail)
        self.heads = append(self.heads, head)
        self.words = append(self.words, word)
        self.masks = append(self.masks, 0)

    def symbol(self, word: i64, bit: i64) -> i64:
        return self.symbols[WORD * (word - 1) + bit]

    def read(self, member: Shifted, present: vec[i64]) -> None:
        """Write the set of the symbols that a variable can take."""
        x, symbols = member.var, self.symbols
        present[0] = 1
        if self.is_dense and x.bits:
            present[1] = shifted(x.bits, x.base + member.offset - symbols[0])
            return
        for word in range(1, self.width):
            present[word] = 0
        for rank in range(len(symbols)):
            present[1 + rank // WORD] |= i64(member.contains(symbols[rank])) << rank % WORD

    def unrolled(
        self, store: Store, members: list[Shifted], start: i64, accepting: list[int]
    ) -> list[vec[i64]]:
        """For each variable, the edges that read it on some path to an accepting state."""
        present = vec[i64]([0] * self.width)
        reached = vec[i64]([-1] * self.states)  # the last depth at which each was found
        layers: list[vec[i64]] = []
        states = vec[i64]([start])
        for depth in range(len(members)):
            self.read(members[depth], present)
            edges, heads = vec[i64](), vec[i64]()
            for state in states:
                edge = self.first[state]
                while edge >= 0:
                    if self.masks[edge] & present[self.words[edge]]:
                        edges = append(edges, edge)
                        if reached[self.heads[edge]] != depth:
                            reached[self.heads[edge]] = depth
                            heads = append(heads, self.heads[edge])
                    edge = self.following[edge]
            store.spend(len(self.symbols) + 5 * len(edges))
            layers.append(edges)
            states = heads
        reached = vec[i64]([-1] * self.states)
        states = vec[i64](accepting)
        for depth in range(len(members) - 1, -1, -1):
            for state in states:
                reached[state] = depth
            edges, states = vec[i64](), vec[i64]()
            for edge in layers[depth]:
                if reached[self.heads[edge]] == depth:
                    edges = append(edges, edge)
                    states = append(states, self.tails[edge])
            store.spend(3 * len(layers[depth]))
            layers[depth] = edges
        return layers
