"""A name finds one thing."""

import ast
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCES = [path for package in ("csp", "problems") for path in (ROOT / package).rglob("*.py")]


def repeated(names):
    return sorted(name for name, times in Counter(names).items() if times > 1)


def test_no_two_modules_share_a_name():
    assert repeated(path.stem for path in SOURCES if not path.stem.startswith("__")) == []


def test_no_two_classes_share_a_name():
    nodes = (node for path in SOURCES for node in ast.parse(path.read_text("utf-8")).body)
    assert repeated(node.name for node in nodes if isinstance(node, ast.ClassDef)) == []
