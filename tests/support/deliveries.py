"""Small routing problems, with all their plans listed by plain Python."""

from itertools import accumulate, combinations, pairwise
from random import Random

import csp


def plans(stops):
    """Each way to put all these stops on paths, once."""
    if not stops:
        yield []
        return
    for plan in plans(stops[1:]):
        yield [*plan, stops[:1]]
        for k, path in enumerate(plan):
            for at in range(len(path) + 1):
                yield [*plan[:k], [*path[:at], stops[0], *path[at:]], *plan[k + 1 :]]


class Deliveries:
    """Random data that obeys no triangle inequality."""

    def __init__(self, seed, size):
        random = Random(seed)
        self.depot, self.vehicles = random.randrange(size), random.randint(1, size)
        self.stops = [place for place in range(size) if place != self.depot]
        self.optional = [stop for stop in self.stops if random.random() < seed % 3 * 0.3]
        self.travel, self.costs = (
            [[random.randint(0, most) for _ in range(size)] for _ in range(size)]
            for most in (9, 50)
        )
        self.demands = [random.randint(-2 * (seed % 5 == 0), 4) for _ in range(size)]
        self.capacity, self.service = random.randint(4, 2 * size), random.randrange(3)
        self.opens = [random.randint(0, 12) for _ in range(size)]
        self.closes = [first + random.randint(6, 25) for first in self.opens]
        self.opens[self.depot], self.closes[self.depot] = (
            random.randrange(3),
            random.randint(20, 40),
        )
        self.model = csp.Model()
        self.after = self.model.vars(size, range(size))
        self.fleet = csp.routes(
            self.after, depot=self.depot, vehicles=self.vehicles, optional=self.optional
        )
        self.loads = self.fleet.capacity(self.demands, self.capacity)
        self.timing = self.fleet.time_windows(
            self.travel, self.opens, self.closes, service=self.service
        )

    def all_plans(self):
        for count in range(len(self.optional) + 1):
            for skipped in combinations(self.optional, count):
                found = plans([stop for stop in self.stops if stop not in skipped])
                yield from (sorted(plan) for plan in found if len(plan) <= self.vehicles)

    def starts(self, path):
        now, here, found = self.opens[self.depot], self.depot, {}
        for stop in path:
            found[stop] = max(now + self.travel[here][stop], self.opens[stop])
            now, here = found[stop] + self.service, stop
        return found | {self.depot: now + self.travel[here][self.depot]}

    def is_sound(self, plan):
        loads = [load for path in plan for load in accumulate(self.demands[s] for s in path)]
        return all(0 <= load <= self.capacity for load in loads) and all(
            time <= self.closes[place] for path in plan for place, time in self.starts(path).items()
        )

    def cost(self, plan):
        legs = [leg for path in plan for leg in pairwise([self.depot, *path, self.depot])]
        skipped = len(self.stops) - sum(map(len, plan))
        return sum(self.costs[a][b] for a, b in legs) + 20 * skipped + 5 * len(plan)

    def optimise(self):
        fleet = self.fleet
        skipped = sum(~fleet.visits(stop) for stop in self.optional)
        self.model.add(self.loads, self.timing)
        self.model.minimize(fleet.total(self.costs) + 20 * skipped + 5 * fleet.used)
        return min(map(self.cost, filter(self.is_sound, self.all_plans())), default=None)
