"""The search for 4 queens on three integers. Bit c is column c, and is drawn c-th from the left."""

from collections.abc import Iterator

N = 4
BOARD = (1 << N) - 1


def draw(mask: int, mark: str) -> str:
    return "".join(mark if mask >> column & 1 else "." for column in range(N))


def search(row: int, columns: int, falling: int, rising: int) -> Iterator[str]:
    """The masks are arguments, so returning from the call is the whole un-choose."""
    if row == N:
        yield "solution"
        return
    free = BOARD & ~(columns | falling | rising)
    masks = [draw(columns, "|"), draw(falling, "\\"), draw(rising, "/"), draw(free, "o")]
    line = "".join(f"{cell:<9}" for cell in [row, *masks])
    if not free:
        yield line + "dead end"
    while free:
        queen = free & -free  # the lowest bit
        free ^= queen
        yield line + draw(queen, "Q")
        # One row down, a \ diagonal attacks the next column, and a / diagonal the one before.
        yield from search(
            row + 1, columns | queen, (falling | queen) << 1 & BOARD, (rising | queen) >> 1
        )


if __name__ == "__main__":
    print("row      columns  falling  rising   free     queen")
    for line in search(0, 0, 0, 0):
        print(line)
