"""Prints each choice and un-choice that the search makes for 4 queens, indented by its depth."""

import csp
from problems import nqueens


class Log(csp.Hooks):
    def on_choose(self, choice: csp.Choice) -> None:
        self.say(choice, f"choose {choice}")

    def on_fail(self, choice: csp.Choice, cause: csp.Cause) -> None:
        self.say(choice, f"  fails: {cause}")

    def on_solution(self, solution: csp.Solution) -> None:
        print("solution", solution.values)

    def on_unchoose(self, choice: csp.Choice) -> None:
        self.say(choice, f"un-choose {choice}")

    def say(self, choice: csp.Choice, text: str) -> None:
        print("  " * (choice.depth - 1) + text)


if __name__ == "__main__":
    # "sets" tries every column of a row, so the log shows the attacked squares too.
    nqueens.solve(4, method="sets", hooks=[Log()])
