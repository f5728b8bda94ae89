"""Tables of allowed or forbidden rows, by compact-table (Demeulenaere and others, 2016)."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp.engine.atom import Relation, satisfies
from csp.engine.bits import FULL, WORD, popcount
from csp.engine.cells import Cell
from csp.engine.intvar import IntVar
from csp.engine.propagator import Propagator
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.propagators.binary import SCAN_LIMIT
from csp.propagators.sizes import size_up_to


@final
class Support:
    """The rows that have `value` in one column, as the non-zero words of a bitset."""

    def __init__(self, value: i64, rows: list[int]) -> None:
        words: dict[int, int] = {}
        for row in rows:
            place, bit = divmod(row, int(WORD))
            words[place] = words.get(place, 0) | 1 << bit
        self.value: Final = value
        self.places: Final = vec[i64](words.keys())
        self.words: Final = vec[i64](words.values())
        self.residue: i64 = 0  # where a live row was last found

    def mark(self, rows: vec[i64]) -> None:
        for index in range(len(self.places)):
            rows[self.places[index]] |= self.words[index]

    def unmark(self, rows: vec[i64]) -> bool:
        """Returns whether any of its rows was marked."""
        hit: i64 = 0
        for index in range(len(self.places)):
            hit |= rows[self.places[index]] & self.words[index]
            rows[self.places[index]] &= ~self.words[index]
        return hit != 0


@final
class Column:
    """A variable's supports. The first `size` are those whose values it had when last seen."""

    def __init__(self, var: IntVar, entries: list[int]) -> None:
        rows: dict[int, list[int]] = {}
        for row, value in enumerate(entries):
            rows.setdefault(value, []).append(row)
        self.var: Final = var
        self.listed: Final = frozenset(rows)
        self.supports: Final = vec[Support]([Support(v, places) for v, places in rows.items()])
        self.size: Final = Cell(len(rows))

    def choices(self) -> i64:
        """How many values the variable has; exact whenever each of them is in some row."""
        return size_up_to(self.var, self.size.value)

    def drop(self, place: i64, size: i64) -> None:
        """Move a support to the end of the first `size`."""
        dropped = self.supports[place]
        self.supports[place] = self.supports[size - 1]
        self.supports[size - 1] = dropped


class Table(Propagator):
    """Keeps the set of live rows: those whose values are all still possible."""

    def __init__(self, xs: list[IntVar], rows: list[tuple[int, ...]]) -> None:
        """No variable and no row is repeated."""
        super().__init__(xs)
        columns = [Column(x, [row[place] for row in rows]) for place, x in enumerate(xs)]
        self.columns: Final = vec[Column](columns)
        whole, rest = divmod(len(rows), int(WORD))
        words = [int(FULL)] * whole + [(1 << rest) - 1]
        self.live: Final = vec[Cell]([Cell(word) for word in words])
        self.scratch: Final = vec[i64]([0] * len(words))

    def update(self, store: Store, column: Column) -> bool:
        """Take in the values that a column has lost. Returns whether it has lost any."""
        before: i64 = column.size.value
        size = before
        for place in range(before - 1, -1, -1):
            if not column.var.contains(column.supports[place].value):
                column.drop(place, size)
                size -= 1
        if size == before:
            return False
        store.set(column.size, size)
        by_kept = size < before - size  # whichever group is smaller
        for place in range(i64(0) if by_kept else size, size if by_kept else before):
            column.supports[place].mark(self.scratch)
        for place in range(len(self.live)):
            word: i64 = self.live[place].value
            kept = word & self.scratch[place] if by_kept else word & ~self.scratch[place]
            self.scratch[place] = 0
            if kept != word:
                store.set(self.live[place], kept)
        store.spend(before + len(self.live))
        return True

    def live_in(self, support: Support, index: i64) -> i64:
        word: i64 = self.live[support.places[index]].value
        return word & support.words[index]


@final
class AllowedRows(Table):
    """The variables spell one of the rows. Domain consistent."""

    def __init__(self, xs: list[IntVar], rows: list[tuple[int, ...]]) -> None:
        super().__init__(xs, rows)
        self.trimmed: Final = Cell(0)  # whether every value that is in no row has gone

    def propagate(self, store: Store) -> bool:
        changed: i64 = 0
        last_changed = self.columns[0]
        for column in self.columns:
            if self.update(store, column):
                changed += 1
                last_changed = column
        if not self.trimmed.value:
            return self.filter(store, None) and self.trim(store)
        return not changed or self.filter(store, last_changed if changed == 1 else None)

    def explain(self, reason: Reason) -> bool:
        """Each row that goes against the claim has lost a value: name enough of those."""
        rows = vec[i64]([0] * len(self.live))
        is_failure = reason.var is None
        for column in self.columns:
            if column.var is reason.var or is_failure:
                for support in column.supports:
                    if is_failure or not satisfies(support.value, reason.relation, reason.value):
                        support.mark(rows)
        for column in self.columns:
            reason.store.spend(len(column.supports) * len(rows))
            for support in column.supports:
                if reason.is_granted(column.var, Relation.NE, support.value):
                    support.unmark(rows)
        for column in self.columns:
            x = column.var
            for support in column.supports:
                if not reason.contains(x, support.value) and support.unmark(rows):
                    if reason.is_fixed(x):
                        reason.add(x, Relation.EQ, x.min)
                    else:
                        reason.add(x, Relation.NE, support.value)
        return not any(rows)

    def filter(self, store: Store, skipped: Column | None) -> bool:
        """Remove the values that have no live row."""
        for column in self.columns:
            before: i64 = column.size.value
            size = before
            if column is not skipped:
                store.spend(before)
                for place in range(before - 1, -1, -1):
                    support = column.supports[place]
                    if not self.live_in(support, support.residue) and not self.relocate(
                        store, support
                    ):
                        if not store.remove(column.var, support.value):
                            return False
                        column.drop(place, size)
                        size -= 1
            if not size:
                return False
            if size != before:
                store.set(column.size, size)
        return True

    def relocate(self, store: Store, support: Support) -> bool:
        store.spend(len(support.places))
        for index in range(len(support.places)):
            if self.live_in(support, index):
                support.residue = index
                return True
        return False

    def trim(self, store: Store) -> bool:
        """Remove the values that are in no row. A huge domain loses them only at its bounds."""
        complete = True
        for column in self.columns:
            x = column.var
            kept = [column.supports[place].value for place in range(column.size.value)]
            if not store.clamp(x, min(kept), max(kept)):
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


@final
class ForbiddenRows(Table):
    """The variables spell none of the rows. Domain consistent.

    A value goes when it has as many live rows as there are ways to fill the other columns.
    """

    def __init__(self, xs: list[IntVar], rows: list[tuple[int, ...]]) -> None:
        super().__init__(xs, rows)
        self.rows: Final = len(rows)

    def propagate(self, store: Store) -> bool:
        assignments = 1
        for column in self.columns:
            self.update(store, column)
            size: int = column.choices()
            assignments *= size
        for column in self.columns:
            size = column.choices()
            others = assignments // size
            if others > self.rows:
                continue
            for place in range(column.size.value):
                support = column.supports[place]
                store.spend(len(support.places))
                forbidden: i64 = 0
                for index in range(len(support.places)):
                    forbidden += popcount(self.live_in(support, index))
                if forbidden == others:
                    return store.remove(column.var, support.value)  # which wakes it again
        return True
