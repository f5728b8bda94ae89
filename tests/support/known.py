"""Public instances with known answers, which lie outside the checkout."""

import csv
from pathlib import Path

import pytest

DATA = Path(__file__).parents[3] / "shared" / "data"


def known(folder):
    """The rows of the folder's answers, each with the `path` of its instance."""
    answers = DATA / folder / "answers.tsv"
    if not answers.exists():
        pytest.skip("needs ../shared/data")
    rows = csv.DictReader(answers.read_text().splitlines(), delimiter="\t")
    return [{**row, "path": answers.with_name(row["file"])} for row in rows]
