"""N-Queens as a model. It says what a solution is, and the engine does the search."""

import csp

N = 8

model = csp.Model()

# Each row holds one queen. So the rows are the variables, and the columns are their domain.
queens = model.vars(N, range(N), "queen")

# No two queens share a column, a \ diagonal or a / diagonal.
model.add(csp.all_different(queens))
model.add(csp.all_different(column - row for row, column in enumerate(queens)))
model.add(csp.all_different(column + row for row, column in enumerate(queens)))

if __name__ == "__main__":
    solution = next(model.solutions())
    for column in solution[queens]:
        print(" ".join("Q" if square == column else "." for square in range(N)))
    print(f"That is one of {model.count()} boards.")

    model.add(queens[0] == 0)  # a new rule needs no new search code
    print(f"{model.count()} of them have a queen in the top left corner.")
