"""The default site, against stand-ins for the public hosts: it takes only the pinned files."""

from pathlib import Path

import pytest

from problems.cli.app import run as unchoose
from problems.playground import parts
from tests.problems.playground.driving import (
    enter_editor,
    hosting,
    reload,
    run,
    step_through_replay,
    visit,
)
from tests.problems.playground.stand_ins import StandIns

pytestmark = pytest.mark.browser

REFUSED = "was refused, since its SHA-256 hash is not the pinned one"
WITH_NUMPY = "print('once')\nimport csp\nprint(csp.Model().array((2, 3), range(2)).shape)"


@pytest.fixture
def hosts(copies):
    stand_ins = StandIns(Path(copies))
    yield stand_ins
    assert stand_ins.unknown == []


@pytest.fixture
def site(hosts, tmp_path, monkeypatch):
    hosts.pin_lock(monkeypatch)
    assert unchoose(["playground", "--to", str(tmp_path / "course/play")]) == 0
    with hosting(tmp_path) as host:
        yield host + "course/play/"


def test_python_starts_only_from_the_pinned_files_and_tries_again(browser, hosts, site):
    hosts.down = "pyodide.asm.wasm"
    with visit(browser, site, hosts.answer) as tab:
        tab.get_by_text("pyodide.asm.wasm could not be loaded").wait_for()
        hosts.down = None
        for hosts.altered in ("pyodide-lock.json", "pyodide.asm.mjs", "micropip", "librt"):
            reload(tab)
            assert hosts.altered in tab.get_by_text(REFUSED).inner_text()
        hosts.altered, hosts.down = None, "/librt/"
        run(tab)
        assert "/librt/ could not be loaded" in tab.inner_text("#notice")

        hosts.altered, hosts.down = "numpy", None
        assert run(tab).count("Q") == 50
        step_through_replay(tab)
        run(tab, WITH_NUMPY)
        assert "numpy" in tab.get_by_text(REFUSED).inner_text()
        hosts.altered = None
        assert run(tab) == "once\n(2, 3)\n"


def test_the_editor_loads_only_its_pinned_files(browser, hosts, site):
    hosts.down = "pyodide"
    with visit(browser, site, hosts.answer) as tab:
        enter_editor(tab)
        for key in ("Control+,", "F1", "Control+f"):  # the first two want modules with no pin
            tab.keyboard.press(key)
        tab.wait_for_selector(".ace_search")
        tab.wait_for_selector(".ace_keyword")
        for hosts.altered in parts.ACE_ARCHIVE.members:
            tab.reload()
            assert hosts.altered in tab.get_by_text(REFUSED).inner_text()
            assert tab.evaluate("typeof ace") == "undefined"
