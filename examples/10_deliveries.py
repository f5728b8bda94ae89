"""A morning's deliveries from a bakery: a van, a bike, time windows, and an order that may wait."""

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
# In minutes after six o'clock.
OPENS = {"school": 60, "hotel": 0, "station": 0, "cafe": 30, "market": 0, "farm": 0}
CLOSES = {"school": 90, "hotel": 45, "station": 20, "cafe": 90, "market": 30, "farm": 120}
COURIER = 15  # what it costs to send the farm's order another way, in km
VEHICLES = [
    csp.Vehicle("van", start=BAKERY, capacity=14, hours=(0, 150), fixed_cost=5),
    csp.Vehicle("bike", start=BAKERY, capacity=9, hours=(0, 90), rate=0.5),
]


def km(a: str, b: str) -> float:
    return round(dist(MAP[a], MAP[b]), 1)


def minutes(a: str, b: str) -> int:
    return round(2 * km(a, b))


model = csp.Model()
# After each stop comes another, or the name of the vehicle that then goes home.
after = model.var_dict(CRATES, [*CRATES, "van", "bike"])
fleet = csp.routes(after, vehicles=VEHICLES, optional=["farm"])
timing = fleet.time_windows(minutes, OPENS, CLOSES, service=5)
model.add(timing, fleet.capacity(CRATES))
model.add(fleet.pickup_delivery([("hotel", "school")]))  # the hotel lends the school its urn
model.minimize(fleet.cost(km) + COURIER * ~fleet.visits("farm"))

if __name__ == "__main__":
    result = model.solve()
    assert result.solution is not None
    starts = result.solution[timing.starts]
    for vehicle, path in result.solution[fleet.paths].items():
        calls = (f"{stop} {6 + starts[stop] // 60}:{starts[stop] % 60:02}" for stop in path)
        print(f"By {vehicle}:", ", ".join(calls))
    print("By courier:", ", ".join(stop for stop in CRATES if stop not in starts) or "nothing")
    print(f"The cost is {result.objective} km, which is {result.status.value}")
