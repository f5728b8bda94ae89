"""Code that is pasted from slides, PDFs and web pages."""

import pytest

from problems.playground.running import run_program

KEPT = "note = '“a\u00a0b”'  # it\u2019s kept\n"


@pytest.mark.parametrize(
    ("pasted", "said", "mended"),
    [
        ("if\u00a01:\n\u00a0 \u00a0 x = 1", "no-break space", "if 1:\n    x = 1"),
        ("x = “é \u2013 #1” + \u2018b\u2019", 'looks like "', "x = \"é \u2013 #1\" + 'b'"),
        ("x\u200b = 1\ufeff", "cannot be seen", "x = 1"),
        ("x = 2 \u2013 1 ≤ 3 \u2212 1", "en dash", "x = 2 - 1 <= 3 - 1"),
        ("x = max\uff081\uff0c2)", "looks like (", "x = max(1,2)"),
        ("if 1:\n\tx = 1\n    y = 2", "Tabs and spaces", "if 1:\n    x = 1\n    y = 2"),
        ("if 1:\n    x = 1\n\ty = 2", "Tabs and spaces", "if 1:\n    x = 1\n    y = 2"),
    ],
)
def test_a_pasted_character_is_explained_and_mended_outside_strings(pasted, said, mended):
    error = run_program(KEPT + pasted)["error"]
    assert said in error["text"]
    assert error["mended"] == KEPT + mended
    assert "error" not in run_program(error["mended"])


@pytest.mark.parametrize(
    "source", ["x = 5 €", KEPT + "if x", "if 1:\n\tx = 1\n\t\ty = 2", "eval('1\u00a0+ 1')"]
)
def test_other_syntax_errors_are_not_blamed_on_pasting(source):
    assert "mended" not in run_program(source)["error"]
