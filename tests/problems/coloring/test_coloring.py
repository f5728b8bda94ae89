"""Graph colouring: the model against brute force and known answers, and the reader."""

import random
from itertools import combinations, count, product

import pytest

import csp
from problems import coloring
from problems.files import FileError
from tests.support.known import known

PENTAGON = coloring.Graph(5, [(v, (v + 1) % 5) for v in range(5)])


def check(graph, found):
    assert len(found.assignment) == graph.size
    assert set(found.assignment) == set(range(found.colors))
    assert all(found.assignment[a] != found.assignment[b] for a, b in graph.edges)


def is_colorable(graph, k, colors=()):
    vertex = len(colors)
    return vertex == graph.size or any(
        is_colorable(graph, k, (*colors, color))
        for color in range(min(k, len(set(colors)) + 1))
        if all(colors[a] != color for a, b in graph.edges if b == vertex)
    )


def test_against_brute_force():
    rng, improved = random.Random(1), 0
    for size, density in product(range(15), [0.2, 0.4, 0.5, 0.5, 0.6, 0.6, 0.7]):
        edges = [edge for edge in combinations(range(size), 2) if rng.random() < density]
        graph, steps = coloring.Graph(size, edges), []
        found = coloring.solve(graph, on_solution=steps.append)
        fewest = next(k for k in count() if is_colorable(graph, k))
        assert (found.colors, found.bound, found.optimal) == (fewest, fewest, True)
        assert coloring.model(graph)[0].solve().objective == fewest
        for each in [*steps, found]:
            check(graph, each)
        improved += len(steps) > 1
    assert improved  # or only the greedy guess was tested


def test_without_time_there_is_an_answer_but_no_claim():
    found = coloring.solve(PENTAGON, time_limit=0)
    check(PENTAGON, found)
    assert (found.optimal, found.bound) == (False, 2)  # an edge is a clique


@pytest.mark.parametrize("edge", [(0, 0), (0, 2), (-1, 0)])
def test_what_is_no_edge(edge):
    with pytest.raises(ValueError, match="two vertices from 0 to 1"):
        coloring.Graph(2, [edge])


@pytest.mark.filterwarnings("ignore:.*vertex to itself")
def test_known_answers():
    quick = {"myciel3", "queen5_5", "anna", "games120", "1-FullIns_3"}
    quick |= {"myciel4", "queen6_6", "miles500", "homer"} if csp.COMPILED else set()
    for row in known("coloring"):
        graph, fewest = coloring.read(row["path"]), int(row["chromatic_number"])
        is_quick = row["path"].stem in quick
        found = coloring.solve(graph, time_limit=None if is_quick else 0.01)
        check(graph, found)
        assert found.colors == fewest if found.optimal else found.colors >= fewest and not is_quick


@pytest.mark.parametrize(
    "text",
    [
        "c a path\np edge 4 2\ne 1 2\ne 2 3",
        "P is for path\n\nP\tCOL\t4\t2\n n 1 7\nE 2 1 # first\ncomment\ne,3,2,,",
        "p edge 4 4\ne 1 2\ne 2 1\ne 2 3\ne 3 2\ne 1 2",
        "p edge 4 2\nd 2 L2\nv 1 0.5 0.1\nx SEED 7\ne 1 2 9\ne 2 3 -0.5",
    ],
)
def test_ways_to_write_a_graph(text):
    graph = coloring.parse(text)
    assert (graph.size, graph.edges) == (4, [(0, 1), (1, 2)])


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("1 2\n2 3\n2 4", [1, 2, 3, 4]),
        ("# a star\n0\t1\n1\t2\n1\t3", [0, 1, 2, 3]),
        ("My graph\n\nu;v;w\n1;2;0,5\n2;3;1\n2;4;1", [1, 2, 3, 4]),
        ("(1, 2)\n(2, 3)\n(2, 4)", [1, 2, 3, 4]),
        ("0 1 {}\n1 2 {'weight': 3}\n1 3 {}", [0, 1, 2, 3]),
        (",u,v\n0,1,2\n1,2,3\n2,2,4", [1, 2, 3, 4]),
        ("weight,source,target\n9,1,2\n9,2,3\n9,2,4,,", [1, 2, 3, 4]),
        (
            'from,to\n"Bonn, DE",New York\nNew York,c\nNew York,e',
            ["Bonn, DE", "New York", "c", "e"],
        ),
        ("from,to\nC#,x;y\nx;y,F (2)\nx;y,G", ["C#", "x;y", "F (2)", "G"]),
        ("a b\nb c\nb d", list("abcd")),
        ("1000000 7\n7 8\n7 9", ["1000000", "7", "8", "9"]),
    ],
)
@pytest.mark.filterwarnings("error")
def test_edge_lists(text, names):
    graph = coloring.parse(text)
    assert (list(graph.names), graph.edges) == (names, [(0, 1), (1, 2), (1, 3)])


def test_an_edge_list_may_begin_with_its_sizes():
    assert coloring.parse("3 3\n1 2\n2 3\n3 1").edges == [(0, 1), (0, 2), (1, 2)]


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("p edge 4 4\ne 1 2\ne 2 3", "line 1: 4 edges are declared, but 2 follow: .*cut short"),
        ("1 3\np edge 3 2\ne 1 2\ne 2 3", "line 1: '1 3' looks like data"),
        ("1 3x\n1 2\n2 3", "line 1: '1 3x' looks like data"),
    ],
)
def test_no_edge_is_lost_in_silence(text, doubt):
    with pytest.warns(UserWarning, match=doubt):
        assert coloring.parse(text).edges == [(0, 1), (1, 2)]


def test_a_loop_is_ignored_with_a_warning():
    with pytest.warns(UserWarning, match="line 3: an edge from a vertex to itself"):
        assert coloring.parse("p edge 2 2\ne 1 2\ne 2 2").edges == [(0, 1)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("c nothing", "no graph; .*DIMACS .* edge list"),
        ("hello world", "no graph; .*DIMACS .* edge list"),
        ("0 1 1\n1 0 1\n1 1 0", "adjacency matrix; .*DIMACS"),
        ("1 2 3\n2 3", "line 2: unexpected '2 3'; .*DIMACS"),
        ("1 2\n2 x", "line 2: a vertex"),
        ("source,target\n1,2\n3,", "line 3: an edge has two vertices"),
        ("from,to\n-,-\n1,2\n2,3", "line 2: a vertex"),
        ("from,to\na,b\nNew York,", "line 3: an edge has two vertices"),
        ("3 2\n1 2\n1 3", "line 1: this may be an edge, or the numbers"),
        ("e 1 2\np edge 2 1", "line 1: an edge comes before"),
        ("p cnf 2 1", "line 1: expected 'p edge"),
        ("p edge 2 0\np edge 3 0", "line 2: a second"),
        ("p edge 1000000000 1", "line 1: the number of vertices .* 100,000"),
        ("p edge 9 1000000000", "line 1: the number of edges"),
        ("p edge 2 1\ne 0 1", "line 2: a vertex .* 1 to 2, not '0'"),
        ("p edge 2 1\ne 1", "line 2: an edge has two vertices"),
        ("p edge 2 1\n1 2", "line 2: expected 'e VERTEX"),
        ("p edge 3 3\ne 1 2", "line 1: 3 edges are declared, but"),
    ],
)
def test_broken_files(text, cause):
    with pytest.raises(FileError, match=cause):
        coloring.parse(text)


@pytest.mark.parametrize(
    ("text", "names", "edges"),
    [
        ("WA NT\nNT SA\nSA WA\n1 2", "WA NT SA 1 2", 4),
        ("a b\nb c\nfrom to\nc a", "a b c from to", 4),
        ("u v\nv w", "u v w", 2),
        ("u,v\na,b\nb,c", "a b c", 2),
        ("id,u,v\n1,1,2\n2,2,3", "1 2 3", 2),
        ("FromNodeId,ToNodeId\nWA,NT\nNT,SA", "WA NT SA", 2),
        ("1 2\t3.\n2 3\t4.", "1 2 3", 2),
        ("1000000 7\n7.0 8", "1000000 7 8", 2),
    ],
)
@pytest.mark.filterwarnings("error")
def test_edges_and_headers_are_not_mistaken_for_each_other(text, names, edges):
    graph = coloring.parse(text)
    assert (list(map(str, graph.names)), len(graph.edges)) == (names.split(), edges)


def test_lists_that_may_not_be_what_they_seem():
    with pytest.warns(UserWarning, match="line 1: read as an edge; .* only 2"):
        coloring.parse("4 5\n1 2\n2 3")
    with pytest.warns(UserWarning, match="line 2: fields after the 2"):
        coloring.parse('"from" "to"\n"1" 3 4\n"2" 4 5')
    with pytest.raises(FileError, match="line 1: unexpected '1: 2 3'"):
        coloring.parse("1: 2 3\n2: 1 3\n3: 1 2")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("source,target\n#1,#2\n#2,#3\n#3,#1", "#1 #2 #3"),
        ("# mine\n#1 #2\n#2 #3 #last\n#3 #1 # really", "#1 #2 #3"),
        ("#a, b\nb, c\nc, #a", "#a b c"),
        ("%1 %2\n%2 %3\n%3 %1", "%1 %2 %3"),
        ('from,to\n"#a",b\nb,c\nc,"#a"', "#a b c"),
        ("#source,target\n1,2 #first\n# 1,4\n2,3\n3,1", "1 2 3"),
        ("{1, 2}\n2, 3\n{3, 1}", "1 2 3"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_vertices_that_look_like_comments(text, names):
    graph = coloring.parse(text)
    assert (list(map(str, graph.names)), len(graph.edges)) == (names.split(), 3)


def test_an_edge_that_may_be_a_comment_is_not_lost():
    with pytest.raises(FileError, match="line 2: #N/A is a spreadsheet's error"):
        coloring.parse("source,target\n#N/A,2\n2,3\n3,1")
    with pytest.raises(FileError, match="line 2: '#1,2' may be an edge or a comment"):
        coloring.parse("source,target\n#1,2\n2,3\n3,1")
    with pytest.warns(UserWarning, match="line 1: '#1 2' looks like an edge"):
        coloring.parse("#1 2\n2 3\n3 1")
    with pytest.warns(UserWarning, match="line 1: 'Alice 1' looks like data"):
        coloring.parse("Alice,1\n1,2\n2,3")


def test_a_large_graph_is_coloured_however_short_the_time(monkeypatch):
    monkeypatch.setattr("problems.coloring.graph.SURE_EFFORT", 5)
    rng = random.Random(3)
    graph = coloring.Graph(30, [edge for edge in combinations(range(30), 2) if rng.random() < 0.5])
    check(graph, coloring.solve(graph, time_limit=0))


def test_what_spreadsheets_leave_in_a_name():
    assert coloring.parse("from,to\na,New York\nNew\xa0York,b").names == ["a", "New York", "b"]
    with pytest.raises(FileError, match="line 2: a quotation mark is not closed"):
        coloring.parse('from,to,km\na,"New\nYork",3')
