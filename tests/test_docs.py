"""The manual's code runs as a reader would type it, and its links and names are right."""

import re
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^```python\n(.*?)^```$", re.DOTALL | re.MULTILINE)
LINK = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_the_code_runs_and_its_assertions_hold(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text("utf-8"), {"__name__": "__docs__"}
    for block in BLOCK.finditer(text):
        padding = "\n" * text.count("\n", 0, block.start(1))  # so that errors give the page's line
        exec(compile(padding + block[1], page, "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    for file, anchor in LINK.findall(re.sub(r"`[^`\n]*`", "", prose)):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(
                r"^#+ (.*)", BLOCK.sub("", target.read_text("utf-8")), re.MULTILINE
            )
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_shows_what_its_hooks_print(capsys):
    text, names = (ROOT / "README.md").read_text("utf-8"), {}
    for code in BLOCK.findall(text):
        exec(code, names)
    assert f"```text\n{capsys.readouterr().out}```" in text


def test_the_readme_lists_every_page():
    text = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name}) |" not in text] == []


def test_the_pages_that_the_source_names_exist():
    sources = [path for top in ("csp", "problems") for path in (ROOT / top).rglob("*.py")]
    text = "".join(path.read_text("utf-8") for path in sources)
    assert [
        name for name in re.findall(r"docs/[\w-]+\.md", text) if not (ROOT / name).exists()
    ] == []


def test_every_public_name_is_in_the_manual():
    words = {word for page in PAGES for word in re.findall(r"\w+", page.read_text("utf-8"))}
    modules = ["csp", "csp.parallel", "csp.study", "csp.testing"]
    modules += [f"problems.{name}" for name in ("nqueens", "sudoku", "coloring", "jobshop")]
    assert {name for each in modules for name in import_module(each).__all__} - words == set()
