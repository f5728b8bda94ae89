"""The replay page in Chromium.

These tests are skipped without Playwright or a browser, unless UNCHOOSE_BROWSER names one.
"""

import importlib
import os
import random
import shutil

import pytest

import csp
from csp import study
from problems import nqueens, sudoku
from tests.support.models import queens as queens_model

HOSTILE = "</script><img src=x onerror=\"console.error('ran')\"><!--"
PUZZLE = [[1, 0, 0, 0], [0, 0, 0, 2], [0, 0, 0, 0], [0, 0, 0, 0]]
HELPERS = """
window.seen = () => ["header", "main"].map((tag) => document.querySelector(tag).innerHTML).join()
  + document.querySelector("canvas").toDataURL();
window.scrub = (position) => {
  const scrubber = document.querySelector("#scrubber");
  scrubber.value = position;
  scrubber.dispatchEvent(new Event("input"));
};
window.texts = (selector) => [...document.querySelectorAll(selector)].map((e) => e.textContent);
window.squares = (selector) => [...document.querySelectorAll(selector)]
  .map((queen) => queen.dataset.square.split(",").map(Number));
undefined;
"""


def colours(names=("a", "b", "c"), values=("red", "green", "blue"), rule="differ"):
    model = csp.Model()
    model.add(csp.all_different([model.var(values, name) for name in names]), name=rule)
    return model


def wide():
    model = csp.Model()
    x, y = model.var(range(10**6), "x"), model.var(range(100), "y")
    model.add(x == 3 * y + 5)
    return model


def impossible():
    return colours(values=("red",))


def optimised():
    model = csp.Model()
    xs = model.vars(4, range(5), "x")
    model.add(csp.all_different(xs))
    model.maximize(xs[0] + 2 * xs[1] - xs[2] + 3 * xs[3])
    model.solve(hooks=[trace := study.Trace()])
    return trace


PAGES = {
    **{method: lambda m=method: nqueens.replay(4, method=m) for method in nqueens.METHODS},
    "sudoku": lambda: sudoku.replay(PUZZLE),
    "labels": lambda: study.replay(colours()),
    "wide": lambda: study.replay(wide(), limit=3),
    "optimised": lambda: study.replay(optimised()),
    "learning": lambda: nqueens.replay(4, method="global", learn=True),
}


@pytest.fixture(scope="module")
def browser():
    named = os.environ.get("UNCHOOSE_BROWSER")
    path = named or shutil.which("chromium") or pytest.skip("no chromium on PATH")
    api = (importlib.import_module if named else pytest.importorskip)("playwright.sync_api")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page, and afterwards checks that it logged no error and fetched nothing."""
    tab = browser.new_page(viewport={"width": 1280, "height": 800})
    tab.set_default_timeout(10_000)
    file = tmp_path / "page.html"
    trouble = []
    tab.on("pageerror", lambda error: trouble.append(error.stack))
    tab.on("console", lambda line: line.type == "error" and trouble.append(line.text))
    tab.on("request", lambda request: request.url == file.as_uri() or trouble.append(request.url))

    def show(page):
        page.save(file)
        tab.goto(file.as_uri())
        tab.evaluate(HELPERS)
        return tab

    yield show
    tab.close()
    assert trouble == []


def position(tab):
    return int(tab.input_value("#scrubber"))


def positions(trace, kind):
    return [at for at, step in enumerate(trace.events, 1) if step.kind == kind]


@pytest.mark.parametrize("name", PAGES)
def test_stepping_back_and_scrubbing_restore_the_same_picture(show, name):
    forward, back, scrubbed = show(PAGES[name]()).evaluate("""() => {
      const count = Math.min(30, document.querySelector("#scrubber").max);
      const press = (id) => (document.getElementById(id).click(), seen());
      const forward = [seen(), ...Array.from({ length: count }, () => press("forward"))];
      const back = [seen(), ...Array.from({ length: count }, () => press("back"))].reverse();
      const scrubbed = [];
      for (let at = 0; at <= count; at += 5) scrub(1e9), scrub(at), scrubbed.push(seen());
      return [forward, back, scrubbed].map((all) => all.map((each) => forward.indexOf(each)));
    }""")
    assert len(forward) > 10
    assert forward == list(range(len(forward))), "each step shows something new"
    assert back == forward
    assert scrubbed == forward[::5]


@pytest.mark.parametrize("method", nqueens.METHODS)
def test_the_board_follows_the_search(show, method):
    trace = nqueens.record(4, method=method)
    shown = show(nqueens.replay(4, method=method)).evaluate(
        """(count) => Array.from({ length: count }, (_, i) => (scrub(i + 1), {
          standing: squares(".queen:not(.lifted)"), lifted: squares(".queen.lifted"),
          attackers: squares(".queen.attacker"), refused: squares(".queen.refused"),
          reason: texts("#reason")[0], rays: texts(".ray").length,
          lit: document.querySelector("#code [aria-current]").dataset.kind,
        }))""",
        len(trace.events),
    )
    chosen = []
    for step, board in zip(trace.events, shown, strict=True):
        if step.kind == "choose":
            chosen.append([step.variable, step.value])
        assert board["lifted"] == ([chosen.pop()] if step.kind == "unchoose" else [])
        assert board["lit"] == step.kind
        assert board["standing"][: len(chosen) if method == "global" else None] == chosen
        if step.kind == "solution":
            assert sorted(board["standing"]) == [list(each) for each in enumerate(step.value)]
        if "nothing to try" in board["reason"]:
            assert (method, board["rays"]) == ("bitmask", 4)
        if step.kind == "fail":
            assert board["rays"] == len(board["attackers"])
            ((row, column),) = board["refused"]
            assert board["attackers"] == [
                [r, c]
                for r, c in board["standing"]
                if r != row and abs(c - column) in (0, abs(r - row))
            ]
            assert (
                "queen at row {}, column {} attacks".format(*board["attackers"][0])
                in board["reason"]
            )


def test_the_sets_and_the_masks_are_those_of_the_queens_on_the_board(show):
    draw = random.Random(1)
    rows = """[...document.querySelectorAll("#state .rows > div")]
      .map((row) => [...row.children].map((chip) => chip.textContent))"""
    for method in ("sets", "bitmask"):
        trace, tab = nqueens.record(6, method=method), show(nqueens.replay(6, method=method))
        for at in draw.sample(positions(trace, "explore"), 8):
            queens, state = tab.evaluate(f"() => (scrub({at}), [squares('.queen'), {rows}])")
            if method == "sets":
                lines = zip(*((c, r - c, r + c) for r, c in queens), strict=True)
                assert state == [[str(key) for key in sorted(keys)] for keys in lines]
            else:
                hit = [{c + lean * (len(queens) - r) for r, c in queens} for lean in (0, 1, -1)]
                hit.append(set(range(6)).difference(*hit))
                assert state == [[str(int(c in mask)) for c in range(6)] for mask in hit]


def test_domains_shrink_and_come_back(show):
    trace = study.record(colours())
    tab = show(study.replay(trace))
    left = "(at) => (scrub(at), texts('#stage .chip:not(.gone)'))"
    assert tab.evaluate(left, 0) == ["red", "green", "blue"] * 3
    for at in positions(trace, "solution"):
        assert tab.evaluate(left, at) == list(trace.events[at - 1].value)
    assert tab.evaluate(left, len(trace.events)) == ["red", "green", "blue"] * 3


def test_domains_and_captions_across_backjumps(show):
    trace = study.record(queens_model(6)[0], learn=True)
    levels, wanted = [[list(range(6))] * 6], []
    for step in trace.events:
        if step.kind == "choose":
            levels.append(list(levels[-1]))
        if step.removed:
            domains = levels[-1]
            domains[step.variable] = [v for v in domains[step.variable] if v not in step.removed]
        if step.kind == "unchoose":
            levels.pop()
        wanted.append([str(value) for values in levels[-1] for value in values])
    tab = show(study.replay(trace))
    look = "(all) => all.map((at) => (scrub(at), texts('#stage .chip:not(.gone)')))"
    assert tab.evaluate(look, list(range(len(wanted), 0, -1))) == wanted[::-1]
    at = positions(trace, "learn")[0]
    tab.evaluate(f"scrub({at})")
    assert trace.events[at - 1].text in tab.inner_text("#reason")
    assert "learn" in tab.inner_text("#code [aria-current]")


def test_the_sudoku_ends_as_it_is_solved(show):
    tab = show(sudoku.replay(PUZZLE))
    tab.click("#next")
    digits = [str(digit) for row in sudoku.solve(PUZZLE).grid for digit in row]
    assert tab.evaluate("texts('.sudoku text')") == digits


def test_keys_and_clicks(show):
    trace, tab = nqueens.record(4), show(nqueens.replay(4))
    first, second = positions(trace, "solution")
    end = len(trace.events)
    for key, wanted in [
        ("ArrowLeft", 0), ("ArrowRight", 1), ("n", first), ("n", second), ("p", first),
        ("End", end), ("ArrowRight", end), ("ArrowLeft", end - 1), ("Home", 0),
    ]:  # fmt: skip
        tab.keyboard.press(key)
        assert position(tab) == wanted
    tab.click("[aria-label='Solution 2']")
    assert position(tab) == second
    assert tab.inner_text("#tally").startswith("2 of 2")
    tab.click("#branch g")
    assert position(tab) == positions(trace, "explore")[0]
    tab.click("#tree", position={"x": tab.locator("#tree").bounding_box()["width"] / 2, "y": 12})
    assert position(tab) == 0

    tab.keyboard.press("Space")
    tab.wait_for_selector("#verb:has-text('Explore')")
    tab.keyboard.press("Space")
    assert tab.inner_text("#play") == "Play"
    assert 0 < position(tab) < end
    for _ in range(4):
        tab.keyboard.press("+")
    tab.click("#play")
    tab.wait_for_selector("#verb:has-text('over')")
    assert (position(tab), tab.inner_text("#play")) == (end, "Play")


def test_all_of_eight_queens_needs_few_elements(show):
    tab = show(nqueens.replay(8))
    tab.click("[aria-label='Solution 92']")
    assert [c for _, c in tab.evaluate("squares('.queen')")] == [7, 3, 0, 2, 5, 1, 6, 4]
    assert tab.locator("*").count() < 1500
    tab.keyboard.press("End")
    assert tab.evaluate("texts('#counters dd')") == ["15,720", "15,720", "13,664", "92"]


def test_every_one_of_many_solutions_can_be_reached(show):
    model = csp.Model()
    model.vars(2, range(15))
    tab = show(study.replay(model))
    for number in (101, 201, 225, 200, 100, 1):
        tab.click(f"[aria-label='Solution {number}']")
        assert tab.inner_text("#reason").startswith(f"Solution {number}:")


def test_names_stay_text(show):
    model = colours([HOSTILE, "b"], [HOSTILE + "1", HOSTILE + "2"], HOSTILE)
    tab = show(study.replay(model, title=HOSTILE))
    tab.set_viewport_size({"width": 375, "height": 700})
    assert tab.title() == tab.inner_text("h1") == tab.inner_text("#stage b") == HOSTILE
    assert tab.inner_text("#stage .chip") == HOSTILE + "1"
    for at in range(len(study.record(model).events)):
        facts = "[document.images.length, document.documentElement.scrollWidth]"
        assert tab.evaluate(f"() => (scrub({at}), {facts})") == [0, 375]


@pytest.mark.parametrize("name", ["sets", "bitmask", "sudoku", "wide"])
def test_a_phone_does_not_scroll_sideways(show, name):
    tab = show(PAGES[name]())
    tab.set_viewport_size({"width": 375, "height": 700})
    tab.keyboard.press("n")
    assert tab.evaluate("document.documentElement.scrollWidth") == 375


def test_dark_mode_changes_the_page_and_the_canvas(show):
    tab = show(nqueens.replay(4))
    look = "() => (scrub(50), [getComputedStyle(document.body).backgroundColor, seen()])"
    light = tab.evaluate(look)
    tab.emulate_media(color_scheme="dark")
    assert all(a != b for a, b in zip(light, tab.evaluate(look), strict=True))


@pytest.mark.parametrize("method", nqueens.METHODS)
def test_the_smallest_boards(show, method):
    for n, solutions in enumerate("110"):
        tab = show(nqueens.replay(n, method=method))
        tab.keyboard.press("End")
        assert tab.evaluate("texts('#counters dd')")[-1] == solutions


def test_an_impossible_model_and_a_cut_recording_say_so(show):
    tab = show(study.replay(impossible()))
    assert "contradict" in tab.inner_text("#reason")
    assert not tab.is_visible("#cut")
    tab = show(nqueens.replay(64, method="bitmask", max_events=50))
    tab.keyboard.press("End")
    assert tab.is_visible("#cut")
    assert "over" not in tab.inner_text("#verb")
    assert tab.evaluate("texts('#counters dd')")[2] == "0"


def test_a_picture_gets_its_data_and_the_frame(show):
    script = """function picture({ stage, data }) {
      return { draw: (frame) => (stage.textContent = data + frame.domains.join(" ")) };
    }"""
    tab = show(study.replay(colours("ab", range(2)), picture=study.Picture(script, data=HOSTILE)))
    assert tab.text_content("#stage") == HOSTILE + "0,1 0,1"


def test_two_replays_in_a_notebook_keep_apart(show):
    tab = show(study.Page(nqueens.replay(4)._repr_html_() + nqueens.replay(5)._repr_html_()))
    first, second = (tab.frame_locator("iframe").nth(i) for i in range(2))
    first.locator("#forward").click()
    assert [each.locator("#scrubber").input_value() for each in (first, second)] == ["1", "0"]
