"""What can be told of a replay without a browser."""

import html
import re

import pytest

import csp
from csp import study
from problems import nqueens, sudoku


def pair(name="x"):
    model = csp.Model()
    model.add(model.var(range(3), name) != model.var(range(3), "y"))
    return model


def test_a_model_and_its_trace_give_the_same_page():
    first = study.replay(pair(), limit=1).html
    assert first == study.replay(study.record(pair(), limit=1)).html
    assert first != study.replay(pair()).html


def test_save_writes_utf8(tmp_path):
    page = nqueens.replay(4)
    page.save(tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text("utf-8") == page.html


def test_a_name_that_looks_like_a_slot_of_the_template_stays_as_it_is():
    page = study.replay(pair("{{script}}"), title="{{style}}")
    assert '"name":"{{script}}"' in page.html
    assert "<h1>{{style}}</h1>" in page.html


def test_a_notebook_gets_the_page_in_a_sandbox():
    page = study.replay(pair())
    frame = re.fullmatch(r'<iframe ([^<>]*) srcdoc="([^"]*)"></iframe>', page._repr_html_())
    assert 'sandbox="allow-scripts"' in frame[1]
    assert html.unescape(frame[2]) == page.html


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: study.replay(8), TypeError, "Model or a Trace, not int"),
        (lambda: study.replay(study.record(pair()), limit=1), ValueError, "already recorded"),
        (lambda: study.replay(pair(), picture="draw()"), TypeError, "must be a Picture"),
        (lambda: study.replay(pair(), title=None), TypeError, "title must be text"),
        (lambda: study.Picture(b""), TypeError, "script must be text"),
        (lambda: study.Picture("'</SCRIPT>'"), ValueError, "cannot contain '</script'"),
        (lambda: study.Picture("", style="</style>"), ValueError, "cannot contain '</style'"),
        (lambda: nqueens.replay(4, method="magic"), ValueError, "method must be one of"),
        (lambda: sudoku.replay([[0] * 5] * 5), ValueError, "not a prime"),
    ],
)
def test_bad_arguments_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
