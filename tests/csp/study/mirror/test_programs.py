"""The audit's verdict on a corpus of programs, as written and with each mirror line removed."""

import re
import sys
from pathlib import Path
from types import ModuleType

import pytest

from csp import study
from csp.study.mirror import mirroring
from problems.playground.offering import offer_to_audit

TEXT = Path(__file__).with_name("programs.txt").read_text("utf-8")
PROGRAMS = dict(each.split("\n", 1) for each in TEXT.split("\n=== ")[1:])
MIRRORS = [
    (title, number)
    for title, source in PROGRAMS.items()
    for number, line in enumerate(source.splitlines())
    if "# undo" in line
]


def answer_of(source, monkeypatch):
    monkeypatch.setitem(sys.modules, "program", module := ModuleType("program"))
    exec(source, vars(module))
    return module.answer


def audited(source):
    """As the playground's button makes it."""
    return offer_to_audit(source)["source"]


@pytest.mark.parametrize("title", PROGRAMS)
def test_a_right_program_keeps_its_answer_and_is_not_accused(title, monkeypatch):
    source = PROGRAMS[title]
    assert answer_of(audited(source), monkeypatch) == answer_of(source, monkeypatch)
    verdict = mirroring.latest().verdict
    assert list(verdict.questions) == title.split(" ? ")[1:]
    if "# undo" in source and "local" not in verdict.lasting.values():
        assert verdict.status == "passed", verdict


@pytest.mark.parametrize(("title", "number"), MIRRORS)
def test_a_missing_mirror_line_is_named_by_variable_and_line(title, number, monkeypatch):
    lines = PROGRAMS[title].splitlines()
    mark, name = lines[number].split()[-2:]
    lines[number] = re.sub(r"\S.*", "pass  # removed", lines[number])
    source = audited("\n".join(lines))
    try:
        answer_of(source, monkeypatch)
    except study.AuditError as error:
        named, line, text = error.attribute, error.line, str(error)
    else:
        verdict = mirroring.latest().verdict
        assert mark == "undo?", verdict
        (question,) = verdict.questions.values()
        named, line, text = question.name, question.line, str(question)
    assert re.findall(r"[Ll]ine (\d+)", text) == [str(line)]
    assert named == name
    removed = source[: source.index("# removed")].count("\n") + 1
    # Where two lines choose in one variable, the one above the missing line is meant.
    chooses = [at for at, each in enumerate(source.splitlines(), 1) if f"# choose {name}" in each]
    assert line == max(at for at in chooses if at < removed)
