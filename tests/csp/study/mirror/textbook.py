"""Backtracking as textbooks and students write it."""

from csp import study

PUZZLE = ["1...", "...2", ".3..", "...."]


def queens_with_sets(n=5):
    columns, falling, rising, found = set(), set(), set(), []
    board = [["."] * n for _ in range(n)]

    @study.mirrored
    def place(row):
        if row == n:
            found.append(tuple(line.index("Q") for line in board))
            return
        for c in range(n):
            if c in columns or row - c in falling or row + c in rising:
                continue
            columns.add(c)
            falling.add(row - c)
            rising.add(row + c)
            board[row][c] = "Q"
            place(row + 1)
            board[row][c] = "."
            rising.remove(row + c)
            falling.remove(row - c)
            columns.remove(c)

    place(0)
    return found


def queens_with_helpers(n=5):
    path, attacked, count = [], [0] * (6 * n), 0

    def lines(row, c):
        return c, 2 * n + row - c, 4 * n + row + c

    def is_safe(row, c):
        return not any(attacked[line] for line in lines(row, c))

    def put(row, c):
        path.append(c)
        for line in lines(row, c):
            attacked[line] += 1

    def lift(row, c):
        path.pop()
        for line in lines(row, c):
            attacked[line] -= 1

    @study.mirrored
    def place(row=0):
        nonlocal count
        count += row == n
        for c in range(n * (row < n)):
            if is_safe(row, c):
                put(row, c)
                place(row + 1)
                lift(row, c)

    place()
    return count


def queens_yielded(n=5):
    @study.mirrored
    def place(cols):
        if len(cols) == n:
            yield tuple(cols)
        for c in range(n):
            if all(abs(c - d) not in (0, len(cols) - r) for r, d in enumerate(cols)):
                cols.append(c)
                yield from place(cols)
                cols.pop()

    return list(place([]))


chosen, results = [], []


@study.mirrored
def extend(items, start=0):
    results.append(tuple(chosen))
    for i in range(start, len(items)):
        chosen.append(items[i])
        extend(items, i + 1)
        chosen.pop()


def subsets():
    results.clear()
    extend([0, 1, 2, 3])
    return results


class Solution:
    def permute(self, nums):
        self.result, self.path, self.used = [], [], [False] * len(nums)
        self.backtrack(nums)
        return self.result

    @study.mirrored
    def backtrack(self, nums):
        if len(self.path) == len(nums):
            self.result.append(tuple(self.path))
        for i, num in enumerate(nums):
            if not self.used[i]:
                self.used[i] = True
                self.path.append(num)
                self.backtrack(nums)
                self.path.pop()
                self.used[i] = False


def permutations_with_flags():
    return Solution().permute([0, 1, 2, 3])


def permutations_by_swapping():
    @study.mirrored
    def permute(nums, first, out):
        if first == len(nums):
            out.append(tuple(nums))
        for i in range(first, len(nums)):
            nums[first], nums[i] = nums[i], nums[first]
            permute(nums, first + 1, out)
            nums[first], nums[i] = nums[i], nums[first]
        return out

    return permute([0, 1, 2, 3], 0, [])


def fits(grid, r, c, digit):
    box = [grid[r // 2 * 2 + i][c // 2 * 2 + j] for i in (0, 1) for j in (0, 1)]
    return digit not in [*grid[r], *(row[c] for row in grid), *box]


@study.mirrored
def fill(grid):
    for r in range(4):
        for c in range(4):
            if grid[r][c] == ".":
                for digit in "4321":
                    if fits(grid, r, c, digit):
                        grid[r][c] = digit
                        if fill(grid):
                            return True
                        grid[r][c] = "."
                return False
    return True


def sudoku():
    grid = [list(row) for row in PUZZLE]
    return fill(grid) and ["".join(row) for row in grid]
