"""Boards show as pictures in Jupyter, and are still plain lists."""

import json
import pickle
from xml.etree import ElementTree

from problems import nqueens


def test_a_board_is_a_picture_with_each_queen_on_its_square():
    picture = ElementTree.fromstring(nqueens.solve(4)[0]._repr_svg_())
    places = [each.get("transform") for each in picture.iter() if each.get("transform")]
    assert places == ["translate(1 0)", "translate(3 1)", "translate(0 2)", "translate(2 3)"]


def test_a_long_list_shows_its_first_boards_and_says_so():
    html = nqueens.solve(8)._repr_html_()
    assert html.count("<svg") == 24
    assert "The first 24 of 92 boards" in html


def test_boards_print_compare_and_travel_as_lists():
    boards = nqueens.solve(1)
    assert (repr(boards), json.dumps(boards)) == ("[['Q']]", '[["Q"]]')
    assert pickle.loads(pickle.dumps(boards)) == [["Q"]]
