"""Nothing but editing it takes a student's text away."""

from contextlib import contextmanager

import pytest

from problems.playground import building
from tests.problems.playground.driving import link_to, reload, text, visit, write

pytestmark = pytest.mark.browser

FIRST, SECOND = building.examples()[:2]
BLOCKED = "Object.defineProperty(window, 'localStorage', { get() { throw new Error('blocked') } })"
FULL = """
for (let size = 1 << 23, count = 0; size; ) {
  try { localStorage.setItem(count++, "x".repeat(size)) } catch { size >>= 1 }
}"""
# As in a tab that the browser has frozen.
DEAF = "addEventListener('storage', (event) => event.stopImmediatePropagation());"


@contextmanager
def editing(browser, address, script=""):
    """Python never starts, since no test here runs a program and it takes seconds."""
    without_python = """
    const plainFetch = fetch;
    window.fetch = (url, how) => /pyodide/.test(url) ? new Promise(() => {}) : plainFetch(url, how);
    """
    with visit(browser, address, script=without_python + script) as tab:
        yield tab


def another_tab(tab, address):
    other = tab.context.new_page()
    other.goto(address)
    other.wait_for_selector("#run:enabled")
    return other


def wait_for_stored(tab, source):
    """A tab in another process hears of a change to the storage a moment later."""
    held = "(text) => Object.values(localStorage).includes(JSON.stringify(text))"
    tab.wait_for_function(held, arg=source)


def own_texts(tab):
    """Every text in the list but the examples' own."""
    texts = set()
    for title in tab.locator("#examples option").all_text_contents():
        tab.select_option("#examples", title)
        texts.add(text(tab))
    return texts - {each["code"] for each in building.examples()}


@pytest.mark.parametrize("script", ["", DEAF], ids=["awake", "frozen"])
def test_two_tabs_on_one_example_each_keep_their_text(browser, address, script):
    with editing(browser, address, script) as one:
        two = another_tab(one, address)
        for round_ in "12":
            write(one, f"# one {round_}")
            wait_for_stored(two, f"# one {round_}")
            write(two, f"# two {round_}")
            wait_for_stored(one, f"# two {round_}")
        assert "Both texts are kept" in two.inner_text("#notice")
        reload(one)
        reload(two)
        assert (text(one), text(two)) == ("# one 2", "# two 2")
        two.close()
        assert own_texts(one) == {"# one 2", "# two 2"}


def test_a_tab_keeps_the_text_that_a_later_tab_writes_over(browser, address):
    with editing(browser, address) as one:
        write(one, "# one")
        two = another_tab(one, address)
        assert text(two) == "# one"
        write(two, "# two")
        one.get_by_text("Both texts are kept").wait_for()
        reload(one)
        assert text(one) == "# one"
        assert own_texts(one) == {"# one", "# two"}


def test_reset_is_undone_by_the_next_key_and_loses_nothing_otherwise(browser, address):
    with editing(browser, address) as tab:
        write(tab, "# ")
        tab.keyboard.type("mine")
        tab.click("#reset")
        assert text(tab) == FIRST["code"]
        tab.keyboard.press("ControlOrMeta+z")
        assert text(tab) == "# mine"
        tab.click("#reset")
        write(tab, "# my second")
        tab.click("#reset")
        reload(tab)
        assert text(tab) == FIRST["code"]
        assert own_texts(tab) == {"# mine", "# my second"}

        tab.select_option("#examples", f"{FIRST['title']} (copy 1)")
        write(tab, " ")
        reload(tab)
        assert own_texts(tab) == {"# my second"}


def test_links_and_renamed_examples_replace_no_draft(browser, address):
    with editing(browser, address) as tab:
        for title in ("An example of last year", "From a link (1)"):
            key = f"unchoose /unchoose-playground/ draft {title}"
            tab.evaluate("(pair) => localStorage.setItem(...pair)", [key, f'"# {title}"'])
        write(tab, "# mine")
        tab.goto(link_to(tab, "# the teacher's"))
        tab.get_by_text("came from a link").wait_for()
        assert text(tab) == "# the teacher's"
        write(tab, "# my answer")
        reload(tab)
        expected = {"# mine", "# my answer", "# An example of last year", "# From a link (1)"}
        assert own_texts(tab) == expected


@pytest.mark.parametrize("script", [BLOCKED, FULL], ids=["blocked", "full"])
def test_without_storage_the_page_warns_and_asks_before_it_closes(browser, address, script):
    with editing(browser, address, script) as tab:
        assert not tab.is_visible("#unsaved")
        write(tab, "# mine")
        tab.click("#reset")
        write(tab, "# my second")
        tab.select_option("#examples", SECOND["title"])
        assert tab.is_visible("#unsaved")
        with tab.expect_event("dialog") as asking:
            tab.close(run_before_unload=True)
        assert asking.value.type == "beforeunload"
        asking.value.dismiss()
        assert own_texts(tab) == {"# mine", "# my second"}
