"""Tables of allowed or forbidden rows, by compact-table (Demeulenaere and others, 2016)."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Relation, satisfies
from csp.engine.bits import WORD, lowest, popcount
from csp.engine.cells import Cell, all_set
from csp.engine.intvar import IntVar
from csp.engine.propagator import Propagator
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.propagators.binary import SCAN_LIMIT
from csp.relaxation.linear_model import LinearModel


@final
class Column:
    """A variable's values by rank, each with its support: the rows that have it.

    A support is the non-zero words of a bitset, from `starts[rank]` up to the next start.
    """

    def __init__(self, store: Store, var: IntVar, entries: list[int]) -> None:
        supports: dict[int, dict[int, int]] = {}
        for row, value in enumerate(entries):
            store.spend(10)
            place, bit = divmod(row, int(WORD))
            words = supports.setdefault(value, {})
            words[place] = words.get(place, 0) | 1 << bit
        # In a small domain the ranks are those of its own bits.
        values = list(range(int(var.base), int(var.top) + 1)) if var.bits else sorted(supports)
        self.var: Final = var
        self.listed: Final = frozenset(supports)
        self.values: Final = vec[i64](values)
        self.seen: Final = all_set(len(values))  # the ranks that it had when last looked at
        self.kept: Final = vec[i64]([0] * len(self.seen))
        self.starts = vec[i64]([0])
        self.places = vec[i64]()
        self.words = vec[i64]()
        for value in values:
            store.spend(10)
            for place, word in (supports.get(value) or {0: 0}).items():
                self.places = append(self.places, place)
                self.words = append(self.words, word)
            self.starts = append(self.starts, len(self.words))
        self.residues: Final = self.starts[:]  # where a live row of each was last found

    def still_has(self, chunk: i64) -> i64:
        """One word of `seen`, without the values that the variable has lost since."""
        seen: i64 = self.seen[chunk].value
        if self.var.bits:
            return seen & self.var.bits
        kept: i64 = 0
        while seen:
            kept |= (seen & -seen) * i64(
                self.var.contains(self.values[WORD * chunk + lowest(seen)])
            )
            seen &= seen - 1
        return kept

    def ranks(self) -> list[int]:
        ranks: list[int] = []
        for rank in range(len(self.values)):
            seen: i64 = self.seen[rank // WORD].value
            if seen >> rank % WORD & 1:
                ranks.append(rank)
        return ranks

    def mark(self, rank: i64, rows: vec[i64]) -> None:
        places, words = self.places, self.words
        for index in range(self.starts[rank], self.starts[rank + 1]):
            rows[places[index]] |= words[index]

    def unmark(self, rank: i64, rows: vec[i64]) -> None:
        for index in range(self.starts[rank], self.starts[rank + 1]):
            rows[self.places[index]] &= ~self.words[index]

    def meets(self, rank: i64, rows: vec[i64]) -> bool:
        """Whether a value is in any of `rows`."""
        for index in range(self.starts[rank], self.starts[rank + 1]):
            if rows[self.places[index]] & self.words[index]:
                return True
        return False

    def live_in(self, index: i64, live: vec[Cell]) -> i64:
        word: i64 = live[self.places[index]].value
        return word & self.words[index]

    def is_supported(self, store: Store, rank: i64, live: vec[Cell]) -> bool:
        if self.live_in(self.residues[rank], live):
            return True
        store.spend(self.starts[rank + 1] - self.starts[rank])
        for index in range(self.starts[rank], self.starts[rank + 1]):
            if self.live_in(index, live):
                self.residues[rank] = index
                return True
        return False


class CompactTable(Propagator):
    """Keeps the set of live rows: those whose values are all still possible."""

    def __init__(
        self, store: Store, xs: list[IntVar], rows: list[tuple[int, ...]], idempotent: bool
    ) -> None:
        """No variable and no row is repeated."""
        super().__init__(xs, idempotent=idempotent)
        columns = [Column(store, x, [row[place] for row in rows]) for place, x in enumerate(xs)]
        self.columns: Final = vec[Column](columns)
        self.live: Final = all_set(len(rows))
        self.scratch: Final = vec[i64]([0] * len(self.live))
        self.is_empty = False  # whether the last update left no live row

    def live_rows(self, most: int) -> list[list[int]]:
        """None of them, if there are more than `most`."""
        rows: dict[int, list[int]] = {}
        if sum([int(popcount(word.value)) for word in self.live]) <= most:
            for column in self.columns:
                for rank in range(len(column.values)):
                    for index in range(column.starts[rank], column.starts[rank + 1]):
                        rest = column.live_in(index, self.live)
                        while rest:
                            number = WORD * column.places[index] + lowest(rest)
                            rows.setdefault(number, []).append(column.values[rank])
                            rest &= rest - 1
        return list(rows.values())

    def update(self, store: Store, column: Column) -> bool:
        """Drop the rows of the values that a column has lost. Returns whether it lost any."""
        before: i64 = 0
        size: i64 = 0
        for chunk in range(len(column.seen)):
            seen: i64 = column.seen[chunk].value
            column.kept[chunk] = kept = column.still_has(chunk)
            if kept != seen or len(column.seen) > 1:
                before += popcount(seen)
                size += popcount(kept)
        if size == before:
            return False
        by_kept = size < before - size  # visit the kept values if they are fewer
        scratch = self.scratch
        for chunk in range(len(column.seen)):
            seen = column.seen[chunk].value
            ranks = column.kept[chunk] if by_kept else seen ^ column.kept[chunk]
            while ranks:
                column.mark(WORD * chunk + lowest(ranks), scratch)
                ranks &= ranks - 1
            if column.kept[chunk] != seen:
                store.set(column.seen[chunk], column.kept[chunk])
        flip = i64(by_kept) - 1
        left: i64 = 0
        for place in range(len(scratch)):
            word: i64 = self.live[place].value
            kept = word & (scratch[place] ^ flip)
            scratch[place] = 0
            left |= kept
            if kept != word:
                store.set(self.live[place], kept)
        self.is_empty = not left
        store.spend(before + len(scratch))
        return True


@final
class AllowedRows(CompactTable):
    """The variables spell one of the rows. Domain consistent."""

    def __init__(self, store: Store, xs: list[IntVar], rows: list[tuple[int, ...]]) -> None:
        super().__init__(store, xs, rows, True)
        self.trimmed: Final = Cell(0)  # whether every value that is in no row has gone

    @override
    def _engine_relax(self, model: LinearModel) -> None:
        if model.may_extend():
            model.add_table(
                [each.var for each in self.columns], self.live_rows(model.most_table_rows)
            )

    @override
    def propagate(self, store: Store) -> bool:
        changed: i64 = 0
        last_changed = self.columns[0]
        for column in self.columns:
            if self.update(store, column):
                if self.is_empty:
                    return False
                changed += 1
                last_changed = column
        is_trimmed = self.trimmed.value != 0
        if is_trimmed and not changed:
            return True
        undecided: i64 = 0
        for column in self.columns:
            is_supported = column.var.is_fixed() or (column is last_changed and changed == 1)
            if not (is_trimmed and is_supported) and not self.filter(store, column):
                return False
            undecided += i64(not column.var.is_fixed())
        if not is_trimmed:
            return self.trim(store)
        return undecided > 1 or store.retire()

    def filter(self, store: Store, column: Column) -> bool:
        """Remove the values that have no live row."""
        for chunk in range(len(column.seen)):
            seen: i64 = column.seen[chunk].value
            kept, rest = seen, seen
            while rest:
                rank = WORD * chunk + lowest(rest)
                if not column.is_supported(store, rank, self.live):
                    kept ^= rest & -rest
                    if not column.var.bits and not store.remove(column.var, column.values[rank]):
                        return False
                rest &= rest - 1
            if kept != seen:
                store.set(column.seen[chunk], kept)
                if column.var.bits and not store.keep_bits(column.var, kept):
                    return False
        return True

    def trim(self, store: Store) -> bool:
        """Remove the values that are in no row. A huge domain loses them only at its bounds."""
        complete = True
        for column in self.columns:
            x = column.var
            kept = [column.values[rank] for rank in column.ranks()]
            if not kept or not store.clamp(x, kept[0], kept[-1]):
                return False
            if x.size() > SCAN_LIMIT + 2 * len(kept):
                complete = False
                continue
            store.spend(10 * x.size())
            for value in x.values():
                if value not in column.listed:
                    store.remove(x, value)
        if complete:
            store.set(self.trimmed, 1)
        return True

    @override
    def explain(self, reason: Reason) -> bool:
        """Each row that contradicts the claim had lost a value. Cite one loss for each row."""
        rows = vec[i64]([0] * len(self.live))
        is_failure = reason.var is None
        for column in self.columns:
            if column.var is reason.var or is_failure:
                for rank in range(len(column.values)):
                    value = column.values[rank]
                    if is_failure or not satisfies(value, reason.relation, reason.value):
                        column.mark(rank, rows)
        for column in self.columns:
            reason.store.spend(len(column.words) + 4 * len(column.values))
            for rank in range(len(column.values)):
                value = column.values[rank]
                if column.meets(rank, rows) and reason.is_assumed(column.var, Relation.NE, value):
                    column.unmark(rank, rows)
        for column in self.columns:
            x = column.var
            for rank in range(len(column.values)):
                if column.meets(rank, rows) and not reason.contains(x, column.values[rank]):
                    column.unmark(rank, rows)
                    if reason.is_fixed(x):
                        reason.add(x, Relation.EQ, x.min)
                    else:
                        reason.add(x, Relation.NE, column.values[rank])
        return not any(rows)


@final
class ForbiddenRows(CompactTable):
    """The variables spell none of the rows. Domain consistent.

    A value goes when it has as many live rows as there are ways to fill the other columns.
    """

    def __init__(self, store: Store, xs: list[IntVar], rows: list[tuple[int, ...]]) -> None:
        super().__init__(store, xs, rows, False)
        self.rows: Final = len(rows)

    @override
    def _engine_relax(self, model: LinearModel) -> None:
        """Each row is a clause."""
        rows = self.live_rows(model.most_table_rows)
        for row in rows if model.has_room(10 * len(rows) * len(self.columns)) else []:
            total = model.total([], 1 - len(row))
            for place, column in enumerate(self.columns):
                total.add(1, model.columns.equals(column.var, row[place]))
            model.at_most_zero(total)

    @override
    def propagate(self, store: Store) -> bool:
        assignments = 1
        for column in self.columns:
            self.update(store, column)
            size: int = column.var.size_up_to(len(column.values))
            assignments *= size
        for column in self.columns:
            size = column.var.size_up_to(len(column.values))
            others = assignments // size
            if others > self.rows:
                continue
            store.spend(len(column.words))
            for rank in range(len(column.values)):
                forbidden: i64 = 0
                for index in range(column.starts[rank], column.starts[rank + 1]):
                    forbidden += popcount(column.live_in(index, self.live))
                if forbidden == others:
                    return store.remove(column.var, column.values[rank])  # this wakes it again
        return True

    @override
    def explain(self, reason: Reason) -> bool:
        return reason.add_others()
