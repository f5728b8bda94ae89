import runpy
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "watch_queens.py"


def test_the_log_undoes_every_choice_and_shows_both_boards(capsys):
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    lines = capsys.readouterr().out.splitlines()
    path = []
    for line in lines:
        word, _, rest = line.strip().partition(" ")
        if word == "choose":
            assert line.index("choose") == 2 * len(path)
            path.append(rest)
        elif word == "un-choose":
            assert path.pop() == rest
    assert path == []
    words = [line.split()[0] for line in lines]
    assert (words.count("choose"), words.count("fails:")) == (60, 44)
    assert [line for line in lines if line.startswith("solution")] == [
        "solution (1, 3, 0, 2)",
        "solution (2, 0, 3, 1)",
    ]
