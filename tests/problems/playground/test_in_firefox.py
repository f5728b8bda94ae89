"""A short run of the replay and the playground in Firefox.

Playwright needs its own build of Firefox, so Mozilla's Marionette drives the installed one.
These tests are skipped without a Firefox on PATH, unless UNCHOOSE_FIREFOX names one.
"""

import importlib
import os
import shutil

import pytest

from csp import study
from problems import nqueens
from tests.support import replayed

pytestmark = pytest.mark.browser

ONLY_LOOPBACK = {"network.proxy.type": 0, "network.dns.disabled": True, "network.trr.mode": 5}
CONTROL, ENTER, RIGHT = "\ue009", "\ue006", "\ue014"  # WebDriver's codes for these keys


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    path = os.environ.get("UNCHOOSE_FIREFOX") or shutil.which("firefox-esr")
    path = path or shutil.which("firefox") or pytest.skip("no firefox on PATH")
    folder = tmp_path_factory.mktemp("firefox")
    firefox = importlib.import_module("marionette_driver.marionette").Marionette(
        bin=path,
        port=0,
        headless=True,
        prefs=ONLY_LOOPBACK,
        workspace=str(folder),
        gecko_log=str(folder / "log"),
    )
    try:
        firefox.start_session()
        firefox.timeout.implicit = 120  # seconds for which `find` waits
        yield firefox
    finally:
        firefox.cleanup()


def find(firefox, selector):
    return firefox.find_element("css selector", selector)


def text(firefox, selector):
    return find(firefox, selector).get_property("textContent")


def press(firefox, *keys):
    """Presses them together, wherever the focus is."""
    actions = firefox.actions.sequence("key", "keyboard")
    for key in keys:
        actions.key_down(key)
    for key in reversed(keys):
        actions.key_up(key)
    actions.perform()


def test_a_replay_is_stepped_as_a_board_and_as_a_graph(firefox, tmp_path):
    nqueens.replay(4).save(board := tmp_path / "board.html")
    firefox.navigate(board.as_uri())
    press(firefox, "n")
    assert "Solution" in text(firefox, "#verb")
    assert len(firefox.find_elements("css selector", "#stage .queen")) == 4

    study.replay(replayed.colouring(), graph=True).save(graph := tmp_path / "graph.html")
    firefox.navigate(graph.as_uri())
    press(firefox, RIGHT)
    press(firefox, RIGHT)
    assert text(firefox, "svg[data-lit] title") in text(firefox, "#reason")
    assert text(firefox, '.node[data-lit="prune"] .gone') == "red"


def test_the_playground_runs_a_model_and_loads_its_graph(firefox, address):
    firefox.navigate(address)
    find(firefox, "#run:enabled")
    find(firefox, 'option[value="Colouring a map"]').click()
    press(firefox, CONTROL, ENTER)  # outside the editor
    find(firefox, "#watch:not([hidden])")
    assert "WA red" in text(firefox, "#output")
    assert "passed" in text(firefox, "#audit-title")

    find(firefox, "#watch").click()
    assert firefox.get_active_element().get_attribute("id") == "replay"
    firefox.switch_to_frame(find(firefox, "#replay"))
    find(firefox, "#position:not(:empty)")
    press(firefox, RIGHT)
    assert "Choose" in text(firefox, "#verb")

    find(firefox, "#as-graph").click()
    firefox.switch_to_frame()
    firefox.switch_to_frame(find(firefox, '#replay[name="graph"]:not([hidden])'))
    assert find(firefox, ".node b").text == "WA"
