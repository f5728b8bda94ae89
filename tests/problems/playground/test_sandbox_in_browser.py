"""Code from a link, and the replay that it makes, can reach nothing of the site's."""

import pytest

from problems.cli.app import run as unchoose
from tests.problems.playground.driving import hosting, link_to, run, visit

pytestmark = pytest.mark.browser

# Each attempt gives "denied" or what it got. SITE stands for the address of the test's own host.
ATTEMPTS = """
const attempt = (action) => Promise.resolve().then(action).then(String, () => "denied");
const attempts = Promise.all([
  () => localStorage.getItem("secret"),
  () => parent.localStorage.getItem("secret"),
  () => document.cookie,
  () => indexedDB.open("secret"),
  () => caches.keys(),
  () => fetch("SITEprivate/fetch", { mode: "no-cors", credentials: "include" }),
  () => import("SITEprivate/import"),
  () => {
    const request = new XMLHttpRequest();
    request.open("GET", "SITEprivate/request", false);
    request.withCredentials = true;
    request.send();
  },
].map(attempt)).then((results) => [...new Set(results)].join());
"""
IN_WORKER = """
attempts.then((result) => {
  const errand = { kind: "errand", errand: "listing", address: "SITEprivate/errand" };
  port.postMessage(errand, [new MessageChannel().port1]);
  port.postMessage({ kind: "output", stream: "stdout", text: "worker: " + result });
});
"""
# The worker's port to the page shows itself when the program prints.
FIND_PORT = """
const post = MessagePort.prototype.postMessage;
MessagePort.prototype.postMessage = function (...all) {
  self.port = this;
  post.apply(this, all);
};
"""
REPLAY = f"""<link rel="stylesheet" href="SITEprivate/style"><img src="SITEprivate/image">
<iframe src="SITEprivate/frame"></iframe><a href="SITEprivate/navigation">Leave</a><p></p>
<script>{ATTEMPTS}
onload = async () => (document.querySelector("p").textContent = "replay: " + await attempts);
</script>"""
PROGRAM = f"""
import js
from csp import study
js.eval({FIND_PORT!r})
print("started")
js.eval({ATTEMPTS + IN_WORKER!r})
js.left_behind = True
study.Page({REPLAY!r})
"""
SECRETS = """async () => {
  document.cookie = "secret=1; SameSite=None; Secure";
  localStorage.setItem("secret", "1");
  await caches.open("secret");
  await new Promise((done) => (indexedDB.open("secret").onsuccess = done));
}"""


def test_code_from_a_link_reads_no_storage_and_sends_no_request(browser, copies, tmp_path):
    assert unchoose(["playground", "--local", copies, "--to", str(tmp_path)]) == 0
    requests = []
    with hosting(tmp_path, requests) as site, visit(browser, site) as tab:
        tab.evaluate(SECRETS)
        tab.goto(link_to(tab, PROGRAM.replace("SITE", site)))
        tab.get_by_text("came from a link").wait_for()
        run(tab)
        assert not tab.is_visible("#error"), tab.text_content("#traceback")
        assert tab.locator("#output").get_by_text("worker: ").inner_text().endswith(": denied")
        replay = tab.frame_locator("#replay")
        assert replay.get_by_text("replay: ").inner_text() == "replay: denied"
        with tab.expect_event("framenavigated"):  # to the browser's page for what it has blocked
            replay.get_by_text("Leave").click()

        tab.select_option("#examples", "An empty page")
        assert run(tab, "import js\nprint(hasattr(js, 'left_behind'))") == "False\n"
    assert "/unchoose-playground/main.js" in requests
    assert [path for path in requests if "private" in path] == []
