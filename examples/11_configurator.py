"""A bicycle configurator: what is left after each click, and why a request cannot be met."""

import csp

PRICES = {
    "frame": {"road": 900, "gravel": 700, "city": 400},
    "tyres": {"slick": 60, "knobbly": 80},
    "gears": {"derailleur": 250, "hub": 350},
    "drive": {"chain": 30, "belt": 120},
    "rack": {"none": 0, "rear": 50},
}

model = csp.Model()
bike = {part: model.var(list(choices), part) for part, choices in PRICES.items()}
frame, tyres, gears, drive, rack = bike.values()
price = sum(csp.element(PRICES[part], bike[part]) for part in PRICES)

model.add(csp.implies(frame == "road", [tyres == "slick", gears == "derailleur", rack == "none"]))
model.add(csp.implies(tyres == "knobbly", frame == "gravel"))
model.add(csp.implies(drive == "belt", gears == "hub"))
model.minimize(price)

if __name__ == "__main__":
    solver = model.solver()
    picks = []
    for click in (drive == "belt", price <= 1100):
        picks.append(click)
        print(f"After {len(picks)} of 2 clicks, from {solver.solve(assume=picks).objective}:")
        for part, left in solver.possible(bike, assume=picks).items():
            print(f"  {part}: {', '.join(left)}")

    request = [rack == "rear", drive == "belt", tyres == "slick", gears == "derailleur"]
    print("These do not go together:", *solver.conflict(assume=request), sep="\n  ")
