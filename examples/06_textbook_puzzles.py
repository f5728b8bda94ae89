"""Three puzzles from every textbook on constraints: a map, a cryptarithm and the zebra."""

import csp

BORDERS = {  # Australia's states and territories, with each border listed once
    "WA": ["NT", "SA"],
    "NT": ["SA", "Q"],
    "SA": ["Q", "NSW", "V"],
    "Q": ["NSW"],
    "NSW": ["V"],
    "V": [],
    "T": [],
}


def map_colouring() -> None:
    """Give neighbouring regions different colours."""
    model = csp.Model()
    colour = model.var_dict(BORDERS, ["red", "green", "blue"])
    model.add(colour[a] != colour[b] for a, neighbours in BORDERS.items() for b in neighbours)

    first = next(model.solutions())
    print(f"One of {model.count()} colourings:", first[colour])


def cryptarithm() -> None:
    """Give each letter a digit of its own, so that SEND + MORE = MONEY."""
    model = csp.Model()
    digit = model.var_dict(list("SENDMORY"), range(10))

    def number(word: str) -> csp.Expression | int:
        return sum(digit[letter] * 10**place for place, letter in enumerate(reversed(word)))

    send, more, money = number("SEND"), number("MORE"), number("MONEY")
    model.add(csp.all_different(digit), digit["S"] != 0, digit["M"] != 0)
    model.add(send + more == money)

    for solution in model.solutions():
        print(f"{solution[send]} + {solution[more]} = {solution[money]}")


def zebra() -> None:
    """Five houses stand in a row. Each variable is the number of the house that has that thing."""
    people = ["Englishman", "Spaniard", "Ukrainian", "Norwegian", "Japanese"]
    colours = ["red", "green", "ivory", "yellow", "blue"]
    drinks = ["coffee", "tea", "milk", "orange juice", "water"]
    smokes = ["Old Gold", "Kools", "Chesterfield", "Lucky Strike", "Parliament"]
    pets = ["dog", "snails", "fox", "horse", "zebra"]

    model = csp.Model()
    house = model.var_dict(people + colours + drinks + smokes + pets, range(1, 6))
    for kind in (people, colours, drinks, smokes, pets):
        model.add(csp.all_different(house[thing] for thing in kind))
    model.add(
        house["Englishman"] == house["red"],
        house["Spaniard"] == house["dog"],
        house["coffee"] == house["green"],
        house["Ukrainian"] == house["tea"],
        house["green"] == house["ivory"] + 1,
        house["Old Gold"] == house["snails"],
        house["Kools"] == house["yellow"],
        house["milk"] == 3,
        house["Norwegian"] == 1,
        abs(house["Chesterfield"] - house["fox"]) == 1,  # next door, on either side
        abs(house["Kools"] - house["horse"]) == 1,
        house["Lucky Strike"] == house["orange juice"],
        house["Japanese"] == house["Parliament"],
        abs(house["Norwegian"] - house["blue"]) == 1,
    )

    for solution in model.solutions():
        where = solution[house]
        who = {where[person]: person for person in people}
        print(f"The {who[where['water']]} drinks water.")
        print(f"The {who[where['zebra']]} owns the zebra.")


if __name__ == "__main__":
    map_colouring()
    cryptarithm()
    zebra()
