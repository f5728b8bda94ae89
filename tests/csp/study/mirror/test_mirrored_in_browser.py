"""The replay of a mirrored function in Chromium. Skipped as the page's other browser tests are."""

import numpy as np
import pytest

from csp import study
from csp.study.mirror import calls
from csp.study.mirror.mirroring import latest
from tests.csp.study.mirror import textbook
from tests.csp.study.test_page_in_browser import HOSTILE, browser, show  # noqa: F401

pytestmark = pytest.mark.browser

EVERY_STEP = """() => Array.from({ length: +document.querySelector("#scrubber").max }, (_, at) => {
  scrub(at + 1);
  const names = [...document.querySelectorAll("#variables > b")].map((b) => b.firstChild.data);
  return {
    heading: texts("#said b")[0], said: texts("#said p")[0],
    ending: texts("#ending > *").join(": "), lit: texts("#source [aria-current]")[0],
    queens: squares(".chess .queen"), open: texts("#stack li"), all: document.body.innerText,
    state: Object.fromEntries(texts("#variables code").map((text, i) => [names[i], text])),
  };
})"""


@pytest.fixture
def steps(show):  # noqa: F811
    return lambda: show(study.replay(latest())).evaluate(EVERY_STEP)


def drawn(step):
    return tuple(column for _, column in step["queens"])


def test_the_board_the_state_the_stack_and_the_lit_line_agree_at_every_step(steps):
    found = textbook.queens_with_sets(4)
    seen = steps()
    for step in seen:
        row = int(step["state"]["row"])
        assert step["said"].startswith(f"place(row={row}) ")
        assert len(step["queens"]) == row
        assert eval(step["state"]["columns"]) == set(drawn(step))
        stack = [f"place(row={r})" for r in range(row + ("↑" not in step["heading"]))]
        assert step["open"] == (stack or ["none"])
        if "Call" in step["heading"]:
            assert (step["lit"] or "").strip() == ("place(row + 1)" if row else "")
        else:
            assert step["lit"].strip() == ("return" if row == 4 else "for c in range(n):")
        for word in ("constraint", "dead end", "propagate", "chosen", "choice"):
            assert word not in step["all"]
    assert [drawn(step) for step in seen if "Result" in step["heading"]] == found
    assert [step["ending"] for step in seen if step["ending"]] == [seen[-1]["ending"]]
    assert "has returned: 17 calls in all. The tree marks 2 results. In 17" in seen[-1]["ending"]


def test_the_ending_says_what_was_not_checked(steps, monkeypatch):
    textbook.sudoku()
    assert "each change to grid was undone" in steps()[-1]["ending"]

    with pytest.raises(ZeroDivisionError):
        study.mirrored(lambda: 1 / 0)()
    ending = steps()[-1]["ending"]
    for words in ("ended with an exception", "were not checked: 1", "recursion is in a helper"):
        assert words in ending
    assert "undone" not in ending

    paused = study.mirrored(lambda: (yield))()
    next(paused)
    assert "has not returned" in steps()[-1]["ending"]

    monkeypatch.setattr(calls, "MAX_MOMENTS", 4)
    textbook.queens_with_sets(4)
    assert steps()[-1]["ending"].startswith("The record is full: 17 calls in all.")


def test_the_tree_and_the_buttons_lead_to_the_results(show):  # noqa: F811
    first, last = textbook.queens_with_sets(4)
    tab = show(latest().replay())

    def board():
        return tuple(column for _, column in tab.evaluate("squares('.chess .queen')"))

    tab.get_by_label("Next result").click()
    assert board() == first
    tab.keyboard.press("End")
    written = tab.evaluate("written()")
    assert {"place(row=0)", "row=1", "row=4"} <= {each["text"] for each in written}
    stars = [each for each in written if each["text"] == "★"]
    tab.click("#tree", position={"x": stars[0]["x"], "y": stars[0]["y"]})
    assert board() == first
    tab.keyboard.press("End")
    tab.get_by_label("Previous result").click()
    assert board() == last


def test_a_list_of_columns_is_a_board_but_a_subset_is_not(steps):
    found = textbook.queens_yielded(4)
    assert [drawn(step) for step in steps() if "Result" in step["heading"]] == found
    textbook.queens_with_helpers(4)
    assert [drawn(step) for step in steps() if "Result" in step["heading"]] == found
    textbook.subsets()
    seen = steps()
    assert not any(step["queens"] for step in seen)
    assert sum("Result" in step["heading"] for step in seen) == 16


def test_a_sudoku_ends_on_its_solved_grid(show):  # noqa: F811
    grid = textbook.sudoku()
    tab = show(textbook.fill.replay())
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.keyboard.press("End")
    assert tab.evaluate("texts('.cells span').join('')") == "".join(grid)
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize("room", [1000, 4])
def test_the_last_step_is_the_fault(steps, monkeypatch, room):
    monkeypatch.setattr(calls, "MAX_MOMENTS", room)

    @study.mirrored
    def place(board, row, name=HOSTILE):
        for column in range(2 * (row < 2 and "Q" not in board[row])):
            board[row, column] = "Q"
            place(board, row + 1)
            if row and column and board[0, 0] == "Q":
                return
            board[row, column] = "."

    with pytest.raises(study.AuditError) as error:
        place(np.full((2, 2), "."), 0)
    last = steps()[-1]
    assert last["said"] == str(error.value).splitlines()[0]
    assert last["lit"].strip() == 'board[row, column] = "Q"'
    assert (drawn(last), len(last["open"])) == ((1, 1), 2)
    assert "ignore=" in last["all"]
    assert not last["ending"]


def test_code_without_source_says_so(steps):
    exec("def down(n): return n and down(n - 1)", space := {})
    space["down"] = study.mirrored(space["down"])
    space["down"](2)
    last = steps()[-1]
    assert "has not kept the source of down" in last["all"]
    assert last["said"].startswith("down(n=2) returns 0.")
