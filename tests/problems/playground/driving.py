"""Hosts the playground on loopback, and does in it what a student does."""

import re
import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def hosting(folder, requests=None):
    """A plain static host, with no special headers. It adds each path asked for to `requests`."""

    class PlainHost(SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=folder)

        def log_message(self, *arguments):
            if requests is not None:
                requests.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), PlainHost) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@contextmanager
def visit(browser, address, answer=None, script=None, **device):
    """A new visitor's tab, which must raise no error. `answer` stands in for other hosts.

    `script` runs in each page before the page's own scripts.
    """
    with browser.new_context(**device) as context:
        context.set_default_timeout(120_000)
        trouble, far = [], re.compile(r"^https?://(?!127\.0\.0\.1:)")
        context.on("weberror", lambda error: trouble.append(error.error.stack or str(error.error)))
        context.route(far, answer or (lambda route: (trouble.append(route), route.abort())))
        if script:
            context.add_init_script(script)
        tab = context.new_page()
        tab.goto(address)
        tab.wait_for_selector("#run:enabled")
        yield tab
        assert trouble == [], trouble


def reload(tab):
    tab.reload()
    tab.wait_for_selector("#run:enabled")


def link_to(tab, source):
    """As Copy link makes it."""
    return tab.evaluate(
        "async (text) => (await import('./unchoose-playground/links.js')).linkTo(text)", source
    )


def enter_editor(tab):
    tab.click("#editor")
    # Ace takes the focus once more in a timer, which a key pressed within one frame can overtake.
    tab.evaluate("new Promise((done) => setTimeout(done))")


def write(tab, source):
    enter_editor(tab)
    tab.keyboard.press("ControlOrMeta+a")
    tab.keyboard.insert_text(source)


def text(tab):
    return tab.evaluate("ace.edit('editor').getValue()")


def output(tab):
    tab.wait_for_selector("#run:enabled")
    return tab.text_content("#output")


def run(tab, source=None):
    if source is not None:
        write(tab, source)
    tab.click("#run")
    return output(tab)


def step_through_replay(tab):
    replay = tab.frame_locator("#replay")
    # The frame shows a position once its script has made the keys work.
    before = replay.locator("#position:not(:empty)").inner_text()
    tab.click("#watch")
    tab.keyboard.press("ArrowRight")
    replay.locator("#position").filter(has_not_text=before).wait_for()
