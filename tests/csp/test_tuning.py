"""The tuned numbers."""

import re
from pathlib import Path

import pytest

import csp
from csp.tuning import TUNING, Frozen, Tuning

GROUPS = {name: each for name, each in vars(Tuning).items() if isinstance(each, Frozen)}


def test_a_search_cannot_change_them_by_accident():
    with pytest.raises(AttributeError, match=r"Rounds\.failures is frozen"):
        TUNING.rounds.failures = 1
    with pytest.raises(AttributeError, match=r"Tuning\.rounds is frozen"):
        TUNING.rounds = None


def test_each_is_read_somewhere():
    sources = [path.read_text("utf-8") for path in Path(csp.__file__).parent.rglob("*.py")]
    for group, numbers in GROUPS.items():
        readers = "".join(text for text in sources if f"TUNING.{group}" in text)
        read = set(re.findall(rf"(?:tuning|\b{group})\.(\w+)", readers))
        assert {name for name in vars(type(numbers)) if not name.startswith("_")} <= read
