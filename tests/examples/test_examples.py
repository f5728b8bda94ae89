"""Each example's output, against published values or a few lines of brute force."""

import re
import runpy
from ast import literal_eval
from contextlib import redirect_stdout
from functools import cache
from io import StringIO
from itertools import combinations, combinations_with_replacement, pairwise, permutations, product
from pathlib import Path

from problems.playground import building

ROOT = Path(__file__).parents[2]
EXAMPLES = sorted((ROOT / "examples").glob("*.py"))
MANUAL = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
# The profile of the backtrack tree: the safe placements in the first 0, 1, ..., n rows.
PROFILES = {
    4: [1, 4, 6, 4, 2],
    5: [1, 5, 12, 14, 12, 10],
    6: [1, 6, 20, 36, 46, 40, 4],
    8: [1, 8, 42, 140, 344, 568, 550, 312, 92],
}


@cache
def output(number):
    with redirect_stdout(StringIO()) as printed:
        runpy.run_path(str(EXAMPLES[number - 1]), run_name="__main__")
    return printed.getvalue().splitlines()


def numbers(text):
    return [int(digits.replace(",", "")) for digits in re.findall(r"\d+(?:,\d{3})*", text)]


def forward_checking_choices(rows):
    """Choices made when each fixed queen strikes her lines from all other rows."""
    before = None
    while rows != before:
        before = rows
        fixed = [(r, min(columns)) for r, columns in enumerate(rows) if len(columns) == 1]
        rows = [
            columns - {c + slope * (row - r) for r, c in fixed if r != row for slope in (-1, 0, 1)}
            for row, columns in enumerate(rows)
        ]
    if not all(rows) or len(fixed) == len(rows):
        return 0
    k = next(row for row, columns in enumerate(rows) if len(columns) > 1)
    return sum(1 + forward_checking_choices([*rows[:k], {c}, *rows[k + 1 :]]) for c in rows[k])


def test_each_example_is_numbered_and_has_a_test_and_a_place_in_the_docs():
    for number, path in enumerate(EXAMPLES, start=1):
        assert path.name.startswith(f"{number:02}_")
        assert f"test_{path.stem}" in globals()
        assert f"(../examples/{path.name})" in MANUAL


def test_01_n_queens():
    boards = [
        columns
        for columns in permutations(range(8))
        if all(len({c + slope * r for r, c in enumerate(columns)}) == 8 for slope in (-1, 1))
    ]
    *rows, total, cornered = output(1)
    assert tuple(row.split().index("Q") for row in rows) in boards
    assert numbers(total + cornered) == [len(boards), sum(board[0] == 0 for board in boards)]


def test_02_mirror_lines():
    lines = output(2)
    assert lines[1].split() == ["choose", "(0,", "0)"] * 2
    assert all(line[:30].rstrip() == line[30:] for line in lines[1:-4])
    # Three steps for each square tried, and one for each solution.
    steps = {n: 3 * n * sum(PROFILES[n][:-1]) + PROFILES[n][-1] for n in (4, 5, 6)}
    assert lines[-3:] == [f"n = {n}: {count:,} steps, identical" for n, count in steps.items()]


def test_03_forgotten_unchoose():
    slip, *advice, mended, _, wrong, alarm, right, balance = output(3)
    assert slip == "By hand: place(row=3) did not restore taken: taken still holds {3}."
    assert "ignore=" in advice[-1]
    assert mended == "With its mirror line, it finds 24"
    assert wrong == "Forgetful finds 1 of the boards for 4 rooks"
    message = "Forgetful.taken was not restored by un-choosing rook[3] == 3: it still holds {3}"
    assert alarm == f"Audit: {message}"
    assert message in MANUAL
    assert right == "Mended finds 24"
    # Each try narrows a domain, and each that holds also changes the cell and the set.
    tries, held = 4 * (1 + 4 + 12 + 24), 4 + 12 + 24 + 24
    assert numbers(balance) == [tries + 2 * held] * 2


def test_04_why_prune():
    table = {line[:28].strip().split(": ")[-1]: numbers(line[28:]) for line in output(4)[1:]}
    every_column = [4 * sum(PROFILES[4][:-1]), 2, 8 * sum(PROFILES[8][:-1]), 92]
    small, large = (forward_checking_choices([set(range(n))] * n) for n in (4, 8))
    assert table == {
        "any n squares": [1820, 2, 4_426_165_368],
        "one queen a row": [256, 2, 16_777_216],
        "permutations": [24, 2, 40_320, 92],
        "scan": every_column,
        "sets": every_column,
        "bitmask": [sum(PROFILES[4][1:]), 2, sum(PROFILES[8][1:]), 92],
        "global": [small, 2, large, 92],
    }
    for method, counts in table.items():
        assert re.search(rf'{method}["`]* \| {counts[0]:,} \| {counts[2]:,} \|', MANUAL)


def test_05_bitmasks():
    path, boards, placed = [], [], 0
    for line in output(5)[1:]:
        if line == "solution":
            boards.append(tuple(path))
            continue
        row, *masks, queen = line.split(maxsplit=5)
        del path[int(row) :]
        lines = [{c + slope * (int(row) - r) for r, c in enumerate(path)} for slope in (0, 1, -1)]
        free = set(range(4)).difference(*lines)
        drawn = [{c for c in range(4) if mask[c] != "."} for mask in masks]
        assert drawn == [*(line & set(range(4)) for line in lines), free]
        assert (queen == "dead end") == (not free)
        if free:
            path.append(queen.index("Q"))
            placed += 1
    assert (boards, placed) == ([(1, 3, 0, 2), (2, 0, 3, 1)], sum(PROFILES[4][1:]))


def test_06_textbook_puzzles():
    colouring, *answers = output(6)
    count, colour = colouring.split(": ", 1)
    # Three colours for SA, two ways to alternate the others around it, and any for Tasmania.
    assert numbers(count) == [3 * 2 * 3]
    colour = literal_eval(colour)
    ring = [colour[region] for region in ("WA", "NT", "Q", "NSW", "V")]
    assert all(len({a, b, colour["SA"]}) == 3 for a, b in pairwise(ring))
    assert answers == [
        "9567 + 1085 = 10652",
        "The Norwegian drinks water.",
        "The Japanese owns the zebra.",
    ]


def test_07_other_puzzles():
    subsets = [list(c) for k in range(4) for c in combinations([1, 2, 3], k)]
    bags = [list(c) for k in range(5) for c in combinations_with_replacement([2, 3, 5], k)]
    sums = [bag for bag in bags if sum(bag) == 8]
    words = map("".join, product("abc", "def"))
    answers = [line.split(": ")[1] for line in output(7)]
    assert answers == [str(sorted(each)) for each in (subsets, sums, words)]


def test_08_roster():
    lines = output(8)
    weeks = [line.split()[1:] for line in lines[1:4]]
    assert [sorted(staff) for staff in zip(*weeks, strict=True)] == [["day", "night", "off"]] * 7
    assert all(week.count("off") >= 2 and "night day" not in " ".join(week) for week in weeks)
    # One nurse is off on Saturday, and Ben cannot work Monday night and Tuesday's day. The least
    # that can go is the lighter wish of each pair.
    ada, ben, cy = weeks
    assert (ada[5], ben[1], cy[6]) == ("off", "day", "off")
    assert lines[5:] == [
        "Wishes not granted weigh 3, which is optimal:",
        "- Ben, Sat: off (2)",
        "- Ben, Mon: night (1)",
        "",
        "The best three that differ in 12 shifts weigh [3, 3, 3]",
        "",
        "With two absences the roster is unsatisfiable, because:",
        "- Wed is covered",
        "- Ada is on a course on Wed",
        "- Cy is on leave on Wed",
    ]


def test_09_roster_from_csv():
    staff = [line.split(",") for line in (ROOT / "examples/staff.csv").read_text().split()[1:]]
    teams = [
        [
            team
            for team in combinations(range(4), size)
            if all(staff[n][4 + day] == "1" for n in team) and "True" in (staff[n][2] for n in team)
        ]
        for day, size in enumerate([2, 2, 2, 2, 3])
    ]
    cents = {
        week: sum(int(staff[n][1].replace(".", "")) for team in week for n in team)
        for week in product(*teams)
        if all(sum(n in team for team in week) <= int(staff[n][3]) for n in range(4))
    }
    rows = [line.split(",") for line in output(9)[1:5]]
    week = tuple(tuple(n for n in range(4) if rows[n][1 + day] == "1") for day in range(5))
    assert cents[week] == min(cents.values())
    assert output(9)[-2] == f"The wages come to {cents[week] / 100}, which is optimal."
    # Twelve hours of work from 9:00 to 17:00 end at 13:00 on someone's second day from Tuesday on.
    # Who begins on Tuesday waits two hours for the labels.
    days = {row[0]: [day for day in range(1, 5) if row[1 + day] == "1"] for row in rows}
    ends = {name: (on[1], 15 if on[0] == 1 else 13) for name, on in days.items() if len(on) > 1}
    day, hour = min(ends.values())
    assert ends[output(9)[-1].split()[0]] == (day, hour)
    assert output(9)[-1].endswith(f"{['Mon', 'Tue', 'Wed', 'Thu', 'Fri'][day]} at {hour}:00.")


def test_10_deliveries():
    data = runpy.run_path(str(EXAMPLES[9]))

    def cost(vehicle, path):
        now, legs = 0, list(zip(["bakery", *path], [*path, "bakery"], strict=True))
        for a, b in legs:
            now = max(now + 5 * (a != "bakery") + data["minutes"](a, b), data["OPENS"].get(b, 0))
            if now > data["CLOSES"].get(b, vehicle.hours[1]):
                return 1000
        lent = [stop for stop in path if stop in ("hotel", "school")]
        if sum(map(crates.get, path)) > vehicle.capacity or lent not in ([], ["hotel", "school"]):
            return 1000
        return vehicle.fixed_cost * bool(path) + vehicle.rate * sum(data["km"](*x) for x in legs)

    crates, (van, bike) = data["CRATES"], data["VEHICLES"]
    orders = [*permutations(crates), *permutations(crates.keys() - {"farm"})]
    best = min(
        cost(van, order[:cut]) + cost(bike, order[cut:]) + 15 * ("farm" not in order)
        for order in orders
        for cut in range(7)
    )
    assert output(10)[-1] == f"The cost is {round(best, 2)} km, which is optimal"
    assert "station 6:13, hotel 6:32, school 7:00" in output(10)[0]


def test_11_configurator():
    lines = output(11)
    cheapest = 400 + 60 + 350 + 120  # a belt needs hub gears, which a road frame cannot have
    assert [lines[0], lines[6]] == [f"After {k} of 2 clicks, from {cheapest}:" for k in (1, 2)]
    assert [lines[1], lines[7]] == ["  frame: gravel, city", "  frame: city"]
    assert lines[-2:] == ["  drive == 'belt'", "  gears == 'derailleur'"]


def test_12_new_constraint():
    def seatings(gap):
        seats = permutations(range(10), 3)
        return sum(all(abs(x - y) >= gap for x, y in combinations(s, 2)) for s in seats)

    assert output(12)[:3] == [
        f"Apart: {seatings(3)} seatings",
        f"FastApart: {seatings(3)} seatings, and the check passes",
        f"OffByOne: {seatings(4)} seatings, and the check fails",
    ]
    x, y = re.match(r"a solution is lost: x == (-?\d+), y == (-?\d+)", output(12)[3]).groups()
    assert abs(int(x) - int(y)) == 3


def test_13_own_parts():
    triangles = [(a, b, c) for a, b, c in combinations(range(1, 26), 3) if a * a + b * b == c * c]
    triangles.sort(key=lambda sides: sides[::-1], reverse=True)
    assert output(13)[1:] == list(map(str, triangles))


def test_14_course():
    lines = output(14)
    assert [line.split(".")[0] for line in lines if " inference it " in line] == [
        "With forward inference it survives",
        "With arc inference it fails",
    ]
    rows = [line.split() for line in lines if line.startswith(("none ", "forward ", "arc "))]
    assert [row[-2] for row in rows] == ["18"] * 12  # solutions: 3! for the mainland, 3 for T
    assert "WA != SA" in lines[-1]
    assert EXAMPLES[13].read_text("utf-8") in [each["code"] for each in building.examples()]
