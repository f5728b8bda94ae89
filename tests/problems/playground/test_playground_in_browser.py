"""The whole playground in Chromium, from local copies. `pytest -m browser` runs it."""

from contextlib import contextmanager

import pytest

from problems.playground import building
from tests.problems.playground.driving import output, run, step_through_replay, text, visit, write
from tests.problems.playground.test_running import VISITING

pytestmark = pytest.mark.browser

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
PASTED = """def orders(rest, word):
    if not rest:
        print(*word)
    for letter in rest:
        word.append(letter)
        orders(rest.replace(letter, ""), word)

orders("ab", [])
"""
LIBRARY = """
import sys
from fractions import Fraction
from pathlib import Path
import csp
from problems import coloring, jobshop, nqueens, sudoku

print(nqueens.count(8), nqueens.count(6, workers=2), nqueens.count(5, toroidal=True))
Path("grid.txt").write_bytes("# Rätsel für dich\\n1...\\n...2\\n....\\n....\\n".encode("cp1252"))
print(sudoku.read("grid.txt")[0].rows[1], jobshop.solve([[(0, 2), (1, 3)], [(1, 1)]]).makespan)

model = csp.Model()
x = model.var(range(10), "x")
model.add(Fraction(2, 3) * x <= 5)
model.maximize(x / 2)
print(model.solve().objective, model.count(checkpoint="count.db"))

weights = [(37 * i * i + 11 * i) % 89 + 20 for i in range(18)]
model = csp.Model()
take = model.vars(18, range(2), "take")
model.add(sum(w * x for w, x in zip(weights, take)) <= 500)
model.maximize(sum((w + 10) * x for w, x in zip(weights, take)))
best = {0: 0}
for w in weights:
    best |= {k + w: max(v + w + 10, best.get(k + w, 0)) for k, v in best.items() if k + w <= 500}
print(model.solve().objective == max(best.values()), "csp.relaxation.highs" in sys.modules)
print("numpy" in sys.modules)

import numpy as np
model = csp.Model()
model.add(np.array([1, 2, 3]) @ model.array(3, range(3), "y") == 12)
print(model.count())
"""


@pytest.fixture(scope="module")
def tab(browser, address):
    with visit(browser, address, viewport={"width": 1280, "height": 800}) as tab:
        yield tab


@contextmanager
def holding_back(tab, pattern):
    """Keeps a download waiting, since one from loopback can end before a test has looked."""
    held, is_open = [], False
    tab.context.route(pattern, lambda route: route.continue_() if is_open else held.append(route))
    yield
    is_open = True
    for route in held:
        route.continue_()


def test_every_example_gives_its_output_audit_and_replay(tab):
    expected = {
        "N-Queens, by hand": ("Q . . . .\n. . Q . .", "passed"),
        "A forgotten un-choose": ("abc", "failed"),
        "Subsets, collected in a list": ("[1, 2, 3]", "passed"),
        "Colouring a map": ("WA red", "passed"),
        "SEND + MORE = MONEY": ("9567 + 1085 = 10652", "passed"),
        "The best knapsack": ("Worth 25", "passed"),
        "The textbook's searches": ("With arc inference it fails", ""),
        "N-Queens, by several methods": ("92 ways", ""),
        "Sudoku": ("8 1 2 7 5 3 6 4 9", ""),
    }
    assert {each["title"] for each in building.examples()} == {*expected, "An empty page"}
    for title, (printed, verdict) in expected.items():
        tab.select_option("#examples", title)
        assert printed in run(tab), tab.text_content("#traceback")
        assert verdict in tab.inner_text("#audit-title")
        assert tab.locator("#error:visible, .stderr").count() == 0
        step_through_replay(tab)


def test_a_pasted_function_is_audited_at_one_click(tab):
    tab.select_option("#examples", "An empty page")
    assert run(tab, PASTED) == "a b\na b b a\n"
    tab.click("#decorate")
    assert output(tab).startswith("a b\n")
    assert "failed" in tab.inner_text("#audit-title")
    assert "word" in tab.inner_text("#audit-text")
    assert "orders(" in tab.text_content("#log")
    tab.frame_locator("#replay").get_by_text("word.append(letter)").wait_for()
    with tab.expect_download() as saving:
        tab.click("#save")
    assert saving.value.path().read_text("utf-8") == tab.get_attribute("#replay", "srcdoc")


def test_pasted_code_is_mended_and_an_edit_withdraws_the_verdict(tab):
    run(tab, "import\u00a0csp\nm = csp.Model()\nm.var(range(2), “x”)")
    assert "no-break space" in tab.inner_text("#error-text")
    tab.click("#mend")
    output(tab)
    assert "passed" in tab.inner_text("#audit-title")
    tab.keyboard.type(" ")
    assert tab.inner_text("#audit-title") == "Audit"
    assert "has changed" in tab.inner_text("#audit-text")


def test_a_question_is_answered_at_one_click(tab):
    run(tab, VISITING)
    assert "question" in tab.inner_text("#audit-title")
    tab.click("#answer-no")
    output(tab)
    assert "did not restore seen" in tab.inner_text("#audit-text")


def test_the_library_needs_no_threads_compiler_or_highs(tab):
    printed = run(tab, LIBRARY)
    assert not tab.is_visible("#error"), tab.text_content("#traceback")
    assert printed == "92 4 10\n[0, 0, 0, 2] 5\n3.5 8\nTrue True\nFalse\n1\n"


@pytest.mark.parametrize(
    ("source", "line", "message"),
    [
        ("x = 1\nif x\n    pass", 2, "SyntaxError"),
        ("def f():\n    raise ValueError('<b>no</b>')\n\nf()", 2, "ValueError: <b>no</b>"),
        ("from csp import study\n@study.mirrored\ndef f(n): f(n + 1)\nf(0)", 3, "RecursionError"),
        ("import csp\nm = csp.Model()\nm.var(range(3))\nm.count(workers=2)", 4, "workers="),
    ],
)
def test_an_error_points_at_its_line(tab, source, line, message):
    run(tab, source)
    assert message in tab.inner_text("#error-text")
    tab.wait_for_selector(".faulty")
    assert tab.evaluate("ace.edit('editor').session.getAnnotations()[0].row") == line - 1
    tab.get_by_role("button", name=f"Line {line}").click()
    assert tab.evaluate("ace.edit('editor').getCursorPosition().row") == line - 1


def test_a_recursion_that_overflows_the_browsers_stack_is_explained(tab):
    run(tab, "import sys; sys.setrecursionlimit(10**6)\ndef f(n): sum(map(f, [n]))\nf(0)")
    assert "base case" in tab.inner_text("#error-text")
    assert tab.inner_text("#error-line") == "Line 2"


def test_ctrl_enter_runs_the_program_though_the_editor_has_yet_to_load(tab):
    # It follows a test after which Python starts again anyway, so its reload costs nothing.
    write(tab, "print('early')")
    with holding_back(tab, "**/ace.js"):
        tab.reload()
        tab.keyboard.press("Control+Enter")
    tab.locator("#output").get_by_text("early").wait_for()


def test_an_endless_loop_is_stopped_and_the_next_run_works(tab):
    write(tab, "while True:\n    print('again and again')")
    tab.keyboard.press("Control+Enter")
    tab.locator("#output").get_by_text("too long to show").wait_for()
    tab.click("#stop")
    assert output(tab).startswith("again and again\n")
    assert run(tab, r"print('<i>é\x1b[31m♛</i>', end='')") == "<i>é♛</i>"


def test_on_a_phone_text_is_kept_and_a_link_runs_only_on_request(browser, address, tab):
    shared = "print('é♛ ran')\nfrom problems import nqueens\nnqueens.replay(4)"
    write(tab, shared)
    tab.click("#share")
    tab.wait_for_selector("#link")
    link = tab.input_value("#link")
    with visit(browser, address, **PHONE) as phone:
        write(phone, "# my own work")
        phone.reload()
        phone.wait_for_selector("#run:enabled")
        assert text(phone) == "# my own work"

        phone.goto(link[:-9])
        phone.get_by_text("cut short").wait_for()
        phone.goto("about:blank")
        with holding_back(phone, "**/pyodide.asm.wasm"):
            phone.goto(link)
            phone.get_by_text("Loading Python").wait_for()
            assert phone.is_visible("#progress")
        phone.get_by_text("Ready.").wait_for()
        assert (text(phone), output(phone)) == (shared, "")
        assert "came from a link" in phone.inner_text("#notice")
        assert not phone.is_visible("#progress")

        assert run(phone) == "é♛ ran\n"
        step_through_replay(phone)
        assert phone.evaluate("document.documentElement.scrollWidth") <= 360
        phone.select_option("#examples", index=0)
        assert text(phone) == "# my own work"
        phone.click("#reset")
        assert text(phone) == building.examples()[0]["code"]
        phone.keyboard.press("ControlOrMeta+z")
        assert text(phone) == "# my own work"
        phone.keyboard.press("Escape")
        phone.keyboard.press("Tab")
        assert phone.evaluate("document.activeElement.id") == "output"
