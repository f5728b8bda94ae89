"""A week's roster that grants as many wishes as it can, and why one more rule is one too many."""

import csp

NURSES = ["Ada", "Ben", "Cy"]
DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
WISHES = [  # who, when, what, and how much it matters
    ("Ada", "Sat", "off", 3),
    ("Ben", "Sat", "off", 2),
    ("Ben", "Mon", "night", 1),
    ("Ben", "Tue", "day", 2),
    ("Cy", "Sun", "off", 2),
]

model = csp.Model()
shift = {(n, d): model.var(["day", "night", "off"], f"{n} {d}") for n in NURSES for d in DAYS}

for day in DAYS:
    staff = [shift[nurse, day] for nurse in NURSES]
    model.add(csp.cardinality(staff, {"day": 1, "night": 1}), name=f"{day} is covered")

for nurse in NURSES:
    week = [shift[nurse, day] for day in DAYS]
    model.add(csp.count(week, "off") >= 2, name=f"{nurse} has two days off")
    for day, today, tomorrow in zip(DAYS, week, week[1:], strict=False):
        rested = csp.implies(today == "night", tomorrow != "day")
        model.add(rested, name=f"{nurse} sleeps after a night on {day}")

for nurse, day, wanted, weight in WISHES:
    model.prefer(shift[nurse, day] == wanted, weight=weight)

if __name__ == "__main__":
    result = model.solve()
    assert result.solution is not None
    roster = result.solution[shift]
    print(" " * 4, *(f"{day:>6}" for day in DAYS))
    for nurse in NURSES:
        print(f"{nurse:<4}", *(f"{roster[nurse, day]:>6}" for day in DAYS))
    print(f"\nWishes not granted weigh {result.objective}, which is {result.status.value}:")
    for nurse, day, wanted, weight in WISHES:
        if roster[nurse, day] != wanted:
            print(f"- {nurse}, {day}: {wanted} ({weight})")

    others = model.best(3, differ=12)
    print("\nThe best three that differ in 12 shifts weigh", [each.objective for each in others])

    model.add(shift["Ada", "Wed"] == "off", name="Ada is on a course on Wed")
    model.add(shift["Cy", "Wed"] == "off", name="Cy is on leave on Wed")
    print(f"\nWith two absences the roster is {model.solve().status.value}, because:")
    for rule in model.conflict():
        print("-", rule.name)
