from xml.etree import ElementTree

import pytest

from csp import study
from tests.csp.study.course.networks import queens


def test_each_combination_has_the_counts_of_its_trace():
    table = study.compare(queens(5), variable=["first", "mrv"], backjump=[False, True], limit=2)
    assert len({row[:5] for row in table}) == 12
    for row in table:
        options = {"inference": row.inference, "variable": row.variable, "backjump": row.backjump}
        counts = study.backtrack(queens(5), limit=2, **options).counts()
        assert (row.choices, row.failures, row.solutions) == (counts["choose"], counts["fail"], 2)


def test_the_table_shows_what_varies():
    table = study.compare(queens, sizes=[4], inference=["none", "forward"])
    assert [line.split()[:-1] for line in str(table).splitlines()] == [
        ["size", "inference", "choices", "failures", "solutions"],
        ["4", "none", "60", "44", "2"],
        ["4", "forward", "16", "4", "2"],
    ]
    assert ElementTree.fromstring(table._repr_html_()).find("tbody/tr")[2].text == "60"


def test_a_run_that_times_out_is_marked_and_not_plotted():
    table = study.compare(queens, sizes=[12], inference="none", time_limit=0)
    assert table.rows[0].timed_out
    assert "0+" in str(table)
    assert "stopped by time_limit" in str(table)
    assert "<circle" not in table.plot().svg


def test_the_plot_has_a_line_for_each_search(tmp_path):
    study.compare(queens, sizes=range(4, 7)).plot().save(tmp_path / "plot.svg")
    lines = ElementTree.parse(tmp_path / "plot.svg").findall("{*}polyline")
    downs = [[float(point.split(",")[1]) for point in each.get("points").split()] for each in lines]
    assert [len(each) for each in downs] == [3, 3, 3]
    assert all(none < forward < arc for none, forward, arc in zip(*downs, strict=True))


def test_bad_arguments_are_refused():
    with pytest.raises(TypeError, match="sizes="):
        study.compare(queens)
    with pytest.raises(ValueError, match="nothing to compare"):
        study.compare(queens(4), inference=[])
    with pytest.raises(ValueError, match="a plot needs sizes"):
        study.compare(queens(4)).plot()


def test_a_count_of_zero_is_plotted_and_not_bridged():
    table = study.compare(queens, sizes=[1, 3, 4], inference="forward")
    assert [row.solutions for row in table] == [1, 0, 2]
    svg = ElementTree.fromstring(table.plot("solutions").svg)
    ticks = {each.text: float(each.get("y")) - 4 for each in svg.findall("{*}text")}
    one, zero, two = (float(each.get("cy")) for each in svg.findall("{*}circle"))
    assert ticks["10"] < two < one == ticks["1"] < zero == ticks["0"]
