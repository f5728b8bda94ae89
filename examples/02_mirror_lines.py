"""The textbook solver, whose every change has a mirror line, and the same search on the engine."""

from problems import nqueens

Step = tuple[str, int, int]  # what happened, and to which row and column


def by_hand(n: int) -> list[Step]:
    steps: list[Step] = []
    columns: set[int] = set()
    falling: set[int] = set()  # row - column is the same all along a \ diagonal
    rising: set[int] = set()  # and row + column along a / diagonal

    def search(row: int) -> None:
        for column in range(n):
            steps.append(("choose", row, column))
            if column in columns or row - column in falling or row + column in rising:
                steps.append(("fail", row, column))
            else:
                columns.add(column)  # choose
                falling.add(row - column)
                rising.add(row + column)

                steps.append(("explore", row, column))
                if row + 1 < n:
                    search(row + 1)  # explore
                else:
                    steps.append(("solution", row, column))

                rising.remove(row + column)  # un-choose: the same three lines, mirrored
                falling.remove(row - column)
                columns.remove(column)
            steps.append(("unchoose", row, column))

    search(0)
    return steps


def on_the_engine(n: int) -> list[Step]:
    """The engine has no mirror lines: it notes each change on a trail, and rewinds that."""
    steps: list[Step] = []
    queens: dict[int, int] = {}
    for event in nqueens.record(n, method="sets").events:
        row = event.depth - 1
        if event.kind == "choose":
            queens[row] = event.value
        steps.append((event.kind, row, queens[row]))
    return steps


def describe(step: Step) -> str:
    kind, row, column = step
    return f"{'  ' * row}{kind} ({row}, {column})"


if __name__ == "__main__":
    print(f"{'by hand':<30}on the engine")
    for ours, theirs in zip(by_hand(4)[:12], on_the_engine(4), strict=False):
        print(f"{describe(ours):<30}{describe(theirs)}")
    print("...")
    for n in (4, 5, 6):
        steps = by_hand(n)
        verdict = "identical" if steps == on_the_engine(n) else "DIFFERENT"
        print(f"n = {n}: {len(steps):,} steps, {verdict}")
