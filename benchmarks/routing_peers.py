"""Vehicle routing on one core, beside PyVRP and OR-Tools' routing library. Building counts.

Needs `pip install pyvrp ortools`. Each run has a process of its own, and its plan is checked.
Run: python -m benchmarks.routing_peers [--seconds 10] [--seeds 1 2 3] [WORK ...]
"""

# mypy: ignore-errors

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise

import numpy as np

from benchmarks.everyday import vrptw
from benchmarks.practice import depots, pickups


def unchoose(task, data, seconds):
    began = time.monotonic()
    model, read = task.build_unchoose(data)
    times = []
    result = model.solve(
        time_limit=seconds - (time.monotonic() - began),
        on_solution=lambda _: times.append(time.monotonic() - began),
    )
    return result.solution and read(result.solution.__getitem__), min(times, default=None)


def pyvrp(task, d, seconds):
    import pyvrp
    from pyvrp.stop import MaxRuntime

    began = time.monotonic()
    clients = [
        pyvrp.Client(
            location=stop,
            delivery=[d.demand[stop]],
            service_duration=task.SERVICE,
            tw_early=d.opens[stop],
            tw_late=d.closes[stop],
        )
        for stop in range(1, d.n + 1)
    ]
    vans = pyvrp.VehicleType(d.vehicles, capacity=[task.CAPACITY], tw_late=task.HORIZON)
    places = [pyvrp.Location(0, 0) for _ in range(d.n + 1)]
    data = pyvrp.ProblemData(places, clients, [pyvrp.Depot(0)], [vans], [d.dist], [d.dist])
    stop = MaxRuntime(seconds - (time.monotonic() - began))
    best = pyvrp.solve(data, stop, seed=1, collect_stats=False, display=False).best
    paths = [[visit.idx + 1 for visit in route if visit.is_client()] for route in best.routes()]
    return [arc for path in paths for arc in pairwise([0, *path, 0])], None


def ortools(task, d, seconds):
    """With guided local search, which its manual recommends."""
    from ortools.constraint_solver import pywrapcp, routing_enums_pb2

    homes = d.home.tolist() if task is depots else [0] * d.vans
    manager = pywrapcp.RoutingIndexManager(len(d.distance), len(homes), homes, homes)
    routing = pywrapcp.RoutingModel(manager)
    (add_depots if task is depots else add_pickups)(routing, manager, d)
    options = pywrapcp.DefaultRoutingSearchParameters()
    metaheuristics = routing_enums_pb2.LocalSearchMetaheuristic
    options.local_search_metaheuristic = metaheuristics.GUIDED_LOCAL_SEARCH
    options.time_limit.FromMilliseconds(int(1000 * seconds))
    if (solution := routing.SolveWithParameters(options)) is None:
        return None, None
    paths = [[] for _ in homes]
    for vehicle, path in enumerate(paths):
        index = routing.Start(vehicle)
        while not routing.IsEnd(index := solution.Value(routing.NextVar(index))):
            path.append(manager.IndexToNode(index))
    return paths if task is depots else [path for path in paths if path], None


def add_depots(routing, manager, d):
    by_rate = {r: routing.RegisterTransitMatrix((r * d.distance).tolist()) for r in set(d.rate)}
    for vehicle in range(d.k):
        routing.SetArcCostEvaluatorOfVehicle(by_rate[d.rate[vehicle]], vehicle)
        routing.SetFixedCostOfVehicle(int(d.fixed[vehicle]), vehicle)
    demands = routing.RegisterUnaryTransitVector(d.demand.tolist() + [0] * depots.DEPOTS)
    routing.AddDimensionWithVehicleCapacity(demands, 0, d.capacity.tolist(), True, "load")


def add_pickups(routing, manager, d):
    routing.SetArcCostEvaluatorOfAllVehicles(routing.RegisterTransitMatrix(d.distance.tolist()))
    routing.SetFixedCostOfAllVehicles(pickups.VAN)
    loads = routing.RegisterUnaryTransitVector(d.load.tolist())
    routing.AddDimension(loads, 0, pickups.CAPACITY, True, "load")
    legs = d.distance + pickups.SERVICE * (np.arange(d.places) > 0)[:, None]
    shift = pickups.SHIFT
    routing.AddDimension(routing.RegisterTransitMatrix(legs.tolist()), shift, shift, False, "time")
    at, solver = routing.GetDimensionOrDie("time").CumulVar, routing.solver()
    for stop in range(1, d.places):
        at(manager.NodeToIndex(stop)).SetRange(int(d.opens[stop]), int(d.closes[stop]))
    for request in range(1, d.n + 1):
        first, second = manager.NodeToIndex(request), manager.NodeToIndex(request + d.n)
        routing.AddPickupAndDelivery(first, second)
        solver.Add(routing.VehicleVar(first) == routing.VehicleVar(second))
        solver.Add(at(first) <= at(second))


WORK = {
    "300": (vrptw, 300, pyvrp),
    "1000": (vrptw, 1000, pyvrp),
    "depots": (depots, depots.SIZE, ortools),
    "pickups": (pickups, pickups.SIZE, ortools),
}


def run(work, is_peer, seed, seconds):
    task, size, peer = WORK[work]
    solver, data = peer if is_peer else unchoose, task.make_data(seed, size)
    plan, first = solver(task, data, seconds)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    cost = None if plan is None else int(task.check(data, plan))
    when = "" if first is None else f", first solution in {first:.1f} s"
    return f"{solver.__name__} {cost} ({megabytes} MB{when})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", nargs="*", default=list(WORK), help=", ".join(WORK))
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    options = parser.parse_args()
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for work in options.work:
            for seed in options.seeds:
                runs = [pool.submit(run, work, peer, seed, options.seconds) for peer in (0, 1)]
                print(f"{work}, seed {seed}:", "; ".join(each.result() for each in runs))


if __name__ == "__main__":
    main()
