"""mypyc's C is used again only while nothing that mypyc reads has changed."""

from pathlib import Path

import pytest

from building.translation import key_of_inputs


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("site").mkdir()
    monkeypatch.syspath_prepend("site")


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


@pytest.mark.parametrize(
    "name", ["setup.py", "building/units.py", "csp/a.py", "csp/a/b/c.py", "problems/a/b.pyi"]
)
def test_adding_editing_or_moving_a_source_changes_the_key(name):
    keys = {key_of_inputs()}
    for text in ("LIMIT = 1", "LIMIT = 2"):
        write(name, text)
        keys.add(key_of_inputs())
    Path(name).rename(Path(name).with_stem("moved"))
    assert len(keys | {key_of_inputs()}) == 4


@pytest.mark.parametrize("name", ["README.md", "tests/test_a.py", "csp/__pycache__/a.pyc"])
def test_other_files_do_not(name):
    before = key_of_inputs()
    write(name, "LIMIT = 1")
    assert key_of_inputs() == before


@pytest.mark.parametrize(("package", "counts"), [("mypy", 1), ("librt", 1), ("unchoose", 0)])
def test_the_version_of_any_other_package_changes_the_key(package, counts):
    keys = set()
    for version in ("98", "99"):
        write("site/some.dist-info/METADATA", f"Name: {package}\nVersion: {version}\n")
        keys.add(key_of_inputs())
    assert len(keys) == 1 + counts
