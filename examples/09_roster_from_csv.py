"""The cheapest roster for the staff in a CSV file, through pandas and back to CSV."""

from pathlib import Path

import pandas as pd

import csp

NEEDED = pd.Series({"Mon": 2, "Tue": 2, "Wed": 2, "Thu": 2, "Fri": 3})

staff = pd.read_csv(Path(__file__).with_name("staff.csv"), index_col="name")
available = staff[NEEDED.index]  # 1 where someone can work on that day

model = csp.Model()
works = model.bool_array(available.shape, "works")
model.add(works <= available, name="only when available")
model.add(works.sum(axis=0) == NEEDED, name="enough staff")
model.add(works.sum(axis=1) <= staff["most_shifts"], name="not too many shifts")
model.add(works[staff["senior"]].any(axis=0), name="a senior on each day")
model.minimize(staff["wage"] @ works.sum(axis=1))

if __name__ == "__main__":
    result = model.solve()
    assert result.solution is not None
    roster = pd.DataFrame(result.solution[works], index=staff.index, columns=NEEDED.index)
    print(roster.astype(int).to_csv(lineterminator="\n"))
    print(f"The wages come to {result.objective}, which is {result.status.value}.")
