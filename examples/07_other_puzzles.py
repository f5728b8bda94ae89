"""Three more classics of backtracking. Each says what a solution is; the search is the same."""

import csp

KEYPAD = dict(
    zip("23456789", ["abc", "def", "ghi", "jkl", "mno", "pqrs", "tuv", "wxyz"], strict=True)
)


def subsets(items: list[int]) -> list[list[int]]:
    """One choice for each item: in or out."""
    model = csp.Model()
    chosen = model.set_var(items)
    return [sorted(solution[chosen]) for solution in model.solutions()]


def combination_sum(numbers: list[int], target: int) -> list[list[int]]:
    """One choice for each number: how often to use it. So no combination is found twice."""
    model = csp.Model()
    uses = {number: model.var(range(target // number + 1)) for number in numbers}
    model.add(sum(number * times for number, times in uses.items()) == target)
    return [
        [number for number in numbers for _ in range(solution[uses[number]])]
        for solution in model.solutions()
    ]


def phone_words(digits: str) -> list[str]:
    """One choice for each digit: which of its letters."""
    model = csp.Model()
    letters = [model.var(list(KEYPAD[digit])) for digit in digits]
    return ["".join(solution[letters]) for solution in model.solutions()]


if __name__ == "__main__":
    print("subsets of 1, 2, 3:", sorted(subsets([1, 2, 3])))
    print("8 from 2, 3, 5:", sorted(combination_sum([2, 3, 5], 8)))
    print("dialling 23:", sorted(phone_words("23")))
