"""A morning's deliveries from a bakery: two vans, time windows, and one order that may wait."""

from math import dist

import csp

BAKERY = "bakery"
MAP = {  # in km
    BAKERY: (0, 0),
    "school": (2, 6),
    "hotel": (7, 5),
    "station": (6, -2),
    "cafe": (-3, 4),
    "market": (-5, -3),
    "farm": (-14, 9),
}
CRATES = {"school": 5, "hotel": 4, "station": 3, "cafe": 2, "market": 6, "farm": 1}
# In minutes after six o'clock. The vans must be back when the bakery closes.
OPENS = {"school": 60, "hotel": 0, "station": 0, "cafe": 30, "market": 0, "farm": 0}
CLOSES = {"school": 90, "hotel": 45, "station": 20, "cafe": 90, "market": 30, "farm": 120}
CLOSES[BAKERY] = 150
COURIER = 15  # what it costs to send the farm's order another way, in km


def km(a: str, b: str) -> float:
    return round(dist(MAP[a], MAP[b]), 1)


def minutes(a: str, b: str) -> int:
    return round(2 * km(a, b))


model = csp.Model()
after = {stop: model.var(MAP, f"after the {stop}") for stop in CRATES}
vans = csp.routes(after, depot=BAKERY, vehicles=2, optional=["farm"])
timing = vans.time_windows(minutes, OPENS, CLOSES, service=5)
model.add(vans, timing, vans.capacity(CRATES, 12))
model.minimize(vans.total(km) + COURIER * ~vans.visits("farm"))

if __name__ == "__main__":
    result = model.solve()
    assert result.solution is not None
    starts = result.solution[timing.starts]
    for number, path in enumerate(result.solution[vans.paths], start=1):
        calls = (f"{stop} {6 + starts[stop] // 60}:{starts[stop] % 60:02}" for stop in path)
        print(f"Van {number}:", ", ".join(calls))
    print("By courier:", ", ".join(stop for stop in CRATES if stop not in starts) or "nothing")
    print(f"The cost is {result.objective} km, which is {result.status.value}")
