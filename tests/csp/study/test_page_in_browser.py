"""The replay page in Chromium.

These tests are skipped without Playwright or a browser, unless UNCHOOSE_BROWSER names one.
"""

import importlib
import itertools
import os
import random
import re
import shutil
from pathlib import Path

import pytest

import csp
from csp import study
from problems import nqueens, sudoku
from tests.support import replayed
from tests.support.models import queens as queens_model

pytestmark = pytest.mark.browser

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
window.everyStep = (look) => Array.from(
  { length: Number(document.querySelector("#scrubber").max) + 1 }, (_, at) => (scrub(at), look()));
window.written = () => {  // the texts that the next redrawing puts on the canvas
  const pen = document.querySelector("canvas").getContext("2d");
  const all = [];
  pen.fillText = (text, x, y) => all.push({ text, x, y });
  dispatchEvent(new Event("resize"));
  delete pen.fillText;
  return all;
};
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
    tab = browser.new_page(viewport={"width": 1280, "height": 800}, has_touch=True)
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
                hit = hit[: 3 + (len(queens) < 6)]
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
    assert "cannot all hold" in tab.inner_text("#reason")
    assert "learn" in tab.inner_text("#code [aria-current]")


def test_the_sudoku_ends_as_it_is_solved(show):
    tab = show(sudoku.replay(PUZZLE))
    tab.click("#next")
    digits = [str(digit) for row in sudoku.solve(PUZZLE).grid for digit in row]
    assert tab.evaluate("texts('.sudoku text')") == digits


def test_keys_and_clicks(show):
    trace, tab = nqueens.record(4), show(nqueens.replay(4))
    first, second = positions(trace, "solution")
    end = len(trace.events) + 1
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
    assert "differ" in tab.evaluate("scrub(1e9), texts('#reason')[0]")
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


def presolved():
    model = csp.Model()
    x, y = model.vars(2, range(4), "x")
    model.maximize(x, y)
    model.solve(hooks=[trace := study.Trace()], presolve=True)
    return trace


SEARCHES = {
    "knapsack": lambda: study.record(replayed.knapsack(), optimise=True),
    "thirds": lambda: study.record(replayed.knapsack("thirds"), optimise=True, learn=True),
    "two goals": lambda: study.record(replayed.knapsack("both"), optimise=True, learn=True),
    "good enough": lambda: study.record(replayed.knapsack(), optimise=True, limit=1),
    "map": lambda: study.record(replayed.colouring(), learn=False),
    "map, learning": lambda: study.record(replayed.colouring(), learn=True),
    "cycle": lambda: study.record(replayed.cycle()),
    "long cycle": lambda: study.record(replayed.cycle(1000)),
    "wishes": lambda: study.record(replayed.wishes(), optimise=True),
    "presolved": presolved,
    "shop": lambda: study.record(replayed.shop(), optimise=True, learn=True),
    "logic": lambda: study.record(replayed.logic(), learn=True, limit=4),
    "queens": lambda: study.record(queens_model(6)[0], learn=True),
    "first": lambda: study.record(colours(), limit=1),
}
ENDINGS = {"all": "All sol", "none": "No solution", "optimum": "The optimum", "stopped": "Stopped"}


@pytest.mark.parametrize("name", SEARCHES)
def test_every_step_is_told_truthfully(show, name):
    trace = SEARCHES[name]()
    tab = show(study.replay(trace))
    tab.set_viewport_size({"width": 360, "height": 700})
    _, *frames, last = tab.evaluate("""() => everyStep(() => ({
      verb: texts("#verb")[0], reason: texts("#reason")[0], lit: texts("#code [aria-current]"),
      kinds: [...document.querySelectorAll("#code [aria-current]")].map((e) => e.dataset.kind),
      all: document.querySelector("main").textContent, counters: texts("#counters dd"),
      red: texts("#stage b[data-kind=fail]"), best: texts("#plot b.best"),
      rows: [...document.querySelectorAll("#stage .chips")].map((row) =>
        [...row.querySelectorAll(".chip:not(.gone)")].map((e) => [e.textContent, e.dataset.kind])),
      fits: caption.scrollHeight <= caption.clientHeight
        && document.documentElement.scrollWidth === 360,
    }))""")
    failures, best, lead = 0, None, None
    for place, (step, frame) in enumerate(zip(trace.events, frames, strict=True)):
        assert frame["kinds"] == [step.kind]
        assert frame["fits"]
        assert not re.search(
            r"auxiliary|helper|part \d+ of|definition|undefined|null|[<>]= (True|False)|,\)",
            frame["all"],
        )
        if step.cause == "the seats differ":
            assert "“the seats differ”" in frame["reason"]
        lead = lead if step.kind == "unchoose" else step.kind
        assert "jump_back" not in frame["lit"][0] or lead in ("learn", "fail")
        failures += step.kind == "fail"
        assert int(frame["counters"][2]) == failures
        if step.kind == "fail":
            assert step.cause in frame["reason"] or "objective" in step.cause
            blamed = [v for v, _ in trace.clashes[place] if v is not None]
            assert blamed or "objective" in step.cause
            assert sorted(frame["red"]) == sorted(trace.variables[v].name for v in blamed)
            assert all(kind == "fail" for v in blamed for _, kind in frame["rows"][v])
            assert all(left in frame["reason"] for _, left in trace.clashes[place])
        if step.kind == "solution":
            best = frame
            assert frame["rows"] == [[[str(value), "solution"]] for value in step.value]
            score = trace.objectives.get(place, ())
            assert frame["best"] == [f"best {value}" for value in score]
            assert all(str(value) in frame["reason"] for value in score)
    assert ENDINGS[trace.ending] in last["verb"]
    assert ("over" in last["verb"]) == (trace.ending != "stopped")
    assert last["lit"] == []
    if trace.ending in ("optimum", "stopped"):
        assert last["rows"] == best["rows"]
    if trace.events[-1].kind == "fail" and trace.ending == "none":
        assert trace.events[-1].cause in last["reason"]


def test_the_only_solution_is_shown_at_the_end(show):
    tab = show(study.replay(replayed.wishes(), limit=0))
    assert "Stopped" in tab.evaluate("scrub(1e9), texts('#verb')[0]")
    model = csp.Model()
    model.add(csp.increasing(model.vars(3, range(3)), strict=True))
    tab = show(study.replay(model))
    assert tab.evaluate("scrub(1e9), texts('#stage .chip:not(.gone)')") == ["0", "1", "2"]
    assert "1 solution in all, shown here" in tab.inner_text("#reason")


def test_a_solution_that_the_cap_cut_off_is_not_called_worse(show):
    whole = study.record(replayed.knapsack(), optimise=True)
    second = list(whole.objectives)[1]
    cap = second + whole.events[second].depth
    trace = study.record(replayed.knapsack(), optimise=True, max_events=cap)
    assert trace.events[:second] == whole.events[:second]
    assert trace.events[second - 1].kind == "explore"
    said = show(study.replay(trace)).evaluate(f"scrub({second}), texts('#reason')[0]")
    assert said.startswith("Nothing contradicts")


def test_a_model_with_an_objective_is_optimised_and_plotted(show):
    tab = show(study.replay(replayed.knapsack()))
    tab.click("#last")
    bags = itertools.product((0, 1), repeat=5)
    light = (bag for bag in bags if replayed.total(replayed.WEIGHTS, bag) <= replayed.CAPACITY)
    most = max(replayed.total(replayed.WORTHS, bag) for bag in light)
    assert tab.evaluate("texts('#plot b')") == [f"best {most}", f"bound {most}"]
    assert tab.inner_text("#plot h2").startswith("maximise 11 * tent + 8 * stove")
    tab.locator("#plot circle").first.click()
    assert tab.inner_text("#reason").startswith("Solution 1:")


def test_free_is_what_the_lit_line_leaves(show):
    def place(row, columns, falling, rising):
        """The pseudocode itself. It gives each line that is lit, with `free` after it."""
        if row == 6:
            yield "place(row + 1", None
            yield "report()", None
            return
        free = 63 & ~(columns | falling | rising)
        yield "free = board", free
        while free:
            bit = free & -free
            yield "bit = free & -free", free
            yield from place(row + 1, columns | bit, (falling | bit) << 1, (rising | bit) >> 1)
            free ^= bit
            yield "free ^= bit", free

    *frames, last = show(nqueens.replay(6, method="bitmask")).evaluate("""() => everyStep(() =>
      [texts("#code [aria-current]").join(), texts("#state .bits")[3] ?? null])""")
    for (line, free), (lit, bits) in zip(place(0, 0, 0, 0), frames, strict=True):
        assert line in lit
        assert bits == (None if free is None else f"{free:06b}"[::-1])
    assert last == ["", "000000"]


def test_learning_queens_show_every_conflict_and_each_choice_in_its_row(show):
    trace = nqueens.record(6, method="global", learn=True)
    tab = show(nqueens.replay(6, method="global", learn=True))
    frames = tab.evaluate("""() => everyStep(() => ({
      reason: texts("#reason")[0], marked: squares(".queen.attacker, .queen.refused"),
      pills: [...document.querySelectorAll("#branch g")].map((pill) => [
        [...document.querySelectorAll("#branch .name")].find((name) =>
          name.getAttribute("y") === pill.lastChild.getAttribute("y")).textContent,
        pill.firstChild.textContent]),
    }))""")
    assert any(step.kind == "fail" and step.variable is None for step in trace.events)
    for step, frame in zip(trace.events, frames[1:], strict=False):
        assert all(said.startswith(f"q[{row[4:]}] ") for row, said in frame["pills"])
        if step.kind == "fail":
            assert step.cause in frame["reason"]
            assert frame["marked"]


def test_a_sudoku_marks_and_names_the_cells_that_clash(show):
    puzzle = [[0] * 9 for _ in range(9)]
    puzzle[2][0] = puzzle[2][5] = 5
    tab = show(sudoku.replay(puzzle))
    tab.keyboard.press("End")
    assert "row 3 cannot all be different: r3c1 and r3c6 are both 5" in tab.inner_text("#reason")
    assert tab.evaluate("texts('.clash')") == ["5", "5"]


def stars(tab):
    return [each for each in tab.evaluate("written()") if each["text"] == "★"]


@pytest.mark.parametrize("width", [1280, 375])
def test_each_star_of_eight_queens_leads_to_its_solution(show, width):
    tab = show(nqueens.replay(8, method="bitmask" if width < 400 else "sets"))
    tab.set_viewport_size({"width": width, "height": 800})
    tab.keyboard.press("End")
    tab.evaluate("tree.scrollIntoView({ block: 'center' })")
    drawn = stars(tab)
    assert len(drawn) == 92
    for number, star in enumerate(drawn, 1):
        box = tab.evaluate("scrub(1e9), tree.getBoundingClientRect()")
        tab.mouse.click(round(box["x"] + star["x"]), round(box["y"] + star["y"]))
        assert tab.evaluate("texts('#reason')[0]").startswith(f"Solution {number}:")


def test_the_tree_zooms_and_pans_and_only_what_is_drawn_takes_a_click(show):
    tab = show(nqueens.replay(8))
    tab.evaluate("scrub(100)")
    box = tab.locator("#tree").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    tab.mouse.click(x + 100, y)
    assert position(tab) == 100
    tab.click("[aria-label='Solution 40']")
    while tab.is_enabled("#closer"):
        tab.click("#closer")
    labels = [each for each in tab.evaluate("written()") if 20 < each["x"] < box["width"] - 20]
    label = next(each for each in labels if each["text"].startswith("row") and each["y"] > 20)
    before, at = stars(tab)[-1]["x"], position(tab)
    tab.mouse.move(x, y)
    tab.mouse.down()
    tab.mouse.move(x + 15, y)
    tab.mouse.up()
    assert (stars(tab)[-1]["x"], position(tab)) == (pytest.approx(before + 15), at)
    tab.mouse.click(box["x"] + label["x"] + 15, box["y"] + label["y"] + 12)
    row, column = map(int, re.findall(r"\d", label["text"]))
    assert [row, column] in tab.evaluate("squares('.queen')")
    tab.click("#whole")
    tab.mouse.move(x, y)
    tab.mouse.wheel(0, -300)
    tab.wait_for_selector("#tree.zoomed")


def test_a_finger_scrolls_from_a_node_of_the_branch_and_a_tap_follows_it(show):
    tab = show(nqueens.replay(6))
    tab.set_viewport_size({"width": 375, "height": 700})
    tab.evaluate("scrub(200), branch.scrollIntoView({ block: 'center' })")
    pill, top = tab.locator("#branch g").first, tab.evaluate("scrollY")
    box, finger = pill.bounding_box(), tab.context.new_cdp_session(tab)
    for kind, down in [("Start", 0), ("Move", 30), ("Move", 90), ("End", None)]:
        points = [] if down is None else [{"x": box["x"] + 9, "y": box["y"] + 9 + down}]
        finger.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    tab.wait_for_function("(top) => scrollY < top", arg=top)
    assert position(tab) == 200
    pill.tap()
    assert position(tab) < 200


def test_the_buttons_and_space_in_the_speed_menu(show):
    trace, tab = nqueens.record(4), show(nqueens.replay(4))
    tab.click("#last")
    assert position(tab) == len(trace.events) + 1
    for wanted in [*positions(trace, "solution")[::-1], 0]:
        tab.click("#previous")
        assert position(tab) == wanted
    tab.focus("#speed")
    tab.keyboard.press("Space")
    assert tab.inner_text("#play") == "Pause"


def test_a_trace_of_version_1_replays_and_claims_no_ending(show):
    trace = study.Trace.from_jsonl(Path(__file__).with_name("version_1.jsonl").read_text("utf-8"))
    said = show(study.replay(trace)).evaluate("everyStep(() => texts('#caption')[0])")
    assert len(said) == 11
    assert "coat is not red, because of “contrast”" in said[2]
    assert "the recording is over" in said[-1]


def test_a_notebook_that_jupyter_has_run_shows_a_working_page(show):
    load = importlib.import_module if "UNCHOOSE_BROWSER" in os.environ else pytest.importorskip
    nbclient, cells = load("nbclient"), load("nbformat").v4
    code = "from problems import nqueens\nnqueens.replay(4)"
    notebook = cells.new_notebook(cells=[cells.new_code_cell(code)])
    nbclient.execute(notebook, cwd=Path(__file__).parents[3], kernel_name="python3", timeout=120)
    (output,) = notebook.cells[0].outputs
    page = show(study.Page(output.data["text/html"])).frame_locator("iframe")
    page.locator("#last").click()
    assert "2 solutions in all" in page.locator("#reason").inner_text()


@pytest.mark.parametrize("make", [replayed.colouring, replayed.knapsack, replayed.logic])
def test_the_graph_shows_the_tables_domains_and_lights_the_acting_rule(show, make):
    trace = study.record(make(), optimise=True, max_events=150)
    tab = show(study.replay(trace))
    tab.set_viewport_size({"width": 360, "height": 740})
    in_table = tab.evaluate("everyStep(() => texts('#stage .chip:not(.gone)'))")
    tab.click("#as-graph")
    assert not tab.is_visible("#stage")
    assert tab.evaluate("everyStep(() => texts('.node .chip:not(.gone)'))") == in_table
    lit = tab.evaluate("everyStep(() => texts('svg[data-lit] title'))")[1:]
    acting = [(step.rules or (), said) for step, said in zip(trace.events, lit, strict=False)]
    assert sum(bool(rules) for rules, _ in acting) > 5
    for rules, said in acting:
        assert sorted(said) == sorted(trace.rules[rule].text for rule in rules)

    boxes = [each.bounding_box() for each in tab.locator(".area > div").all()]
    assert all(0 <= box["x"] <= 360 - box["width"] for box in boxes)
    for a, b in itertools.combinations(boxes, 2):
        assert any(
            a[at] + a[size] <= b[at] or b[at] + b[size] <= a[at]
            for at, size in (("x", "width"), ("y", "height"))
        )


def test_the_graph_keeps_names_as_text_and_a_large_model_keeps_its_table(show):
    tab = show(study.replay(colours((HOSTILE, "b", "c"), rule=HOSTILE), graph=True))
    assert tab.evaluate("texts('.node b')") == [HOSTILE, "b", "c"]
    tab = show(study.replay(colours([f"x{i}" for i in range(51)]), graph=True))
    assert "too large" in tab.inner_text("#graph")
    assert tab.is_visible("#stage .rows")


def look_at(tab, position):
    """The verb, the caption and the chips of each variable."""
    return tab.evaluate(f"""() => (scrub({position}), [
      ...texts("#verb, #reason"),
      [...document.querySelectorAll("#stage .chips")]
        .map((row) => [...row.querySelectorAll(".chip")].map((chip) => chip.textContent)),
    ])""")


def test_a_wide_domain_shows_what_is_left(show):
    model = csp.Model()
    first, second = (model.task(range(1440), 300, name) for name in "ab")
    model.add(first.before(second), first.start >= 60, first.start != 500, first.start != 501)
    trace = study.record(model, limit=1)
    _, _, rows = look_at(show(study.replay(trace)), positions(trace, "choose")[0] - 1)
    assert rows == [["60..499", "502..1139"], ["360..1439"]]


def test_captions_give_bounds_first_nogoods_whole_and_restarts(show):
    trace = study.record(replayed.packing(), optimise=True, learn=True, max_events=4000)
    tab = show(study.replay(trace))
    last = {(step.kind, step.cause): at for at, step in enumerate(trace.events)}
    assert "Restart" in look_at(tab, last["unchoose", "a restart"] + 1)[0]

    _, supposed, _ = look_at(tab, last["fail", "a supposed bound on the objective"] + 1)
    assert supposed.startswith("By now the search supposes that the objective is at least")
    assert "best so far" not in supposed

    at = last["fail", "an earlier failure"]
    whole = "; ".join(part for _, part in trace.clashes[at])
    assert look_at(tab, at + 1)[1].endswith(f"but all are now forced: {whole}.")

    bounded = [at for at in positions(trace, "learn") if "objective" in trace.events[at - 1].text]
    at = max(bounded, key=lambda at: len(trace.events[at - 1].value))
    parts = look_at(tab, at)[1].split("; ")
    assert len(parts) == len(trace.events[at - 1].value)
    assert "the objective is at least" in parts[0]
