"""The examples of version 0.1.0, and the Python blocks of its pages, still run.

code.zip holds them as of commit a08acfa: `examples/NAME.py`, with `NAME.out` for the lines of its
output that no change to the search may alter, and each page's blocks as `PAGE.md.py`. List it with
`python -m zipfile -l`. What is the same in the checkout is left to tests/examples and test_docs.py.
"""

import re
import runpy
from pathlib import Path
from zipfile import ZipFile

import pytest

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```python\n(.*?)^```$", re.DOTALL | re.MULTILINE)
ALWAYS = {"README.md.py", "examples/05_other_puzzles.py"}  # quick, and they keep this file tested

with ZipFile(Path(__file__).with_name("code.zip")) as archive:
    FROZEN = {name: archive.read(name).decode() for name in archive.namelist()}


def current(name):
    path = ROOT / name.replace(".md.py", ".md")
    text = path.read_text("utf-8") if path.exists() else ""
    return "\n\n".join(BLOCK.findall(text)) if path.suffix == ".md" else text


def to_run(pattern):
    names = [name for name in FROZEN if re.fullmatch(pattern, name)]
    return [name for name in names if name in ALWAYS or FROZEN[name] != current(name)]


@pytest.fixture
def script(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / Path(name).name
    path.write_text(FROZEN[name], "utf-8")
    return path


@pytest.mark.parametrize("name", to_run(r".*\.md\.py"))
def test_a_released_page_runs_and_its_assertions_hold(script):
    exec(compile(script.read_text("utf-8"), script, "exec"), {"__name__": "__docs__"})


@pytest.mark.parametrize("name", to_run(r"examples/.*\.py"))
def test_a_released_example_prints_the_same(name, script, capsys):
    runpy.run_path(str(script), run_name="__main__")
    assert FROZEN[name.removesuffix(".py") + ".out"] in capsys.readouterr().out
