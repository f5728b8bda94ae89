"""Running FlatZinc through unchoose and through Gecode, and reading what they print."""

import gc
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import csp
from csp.flatzinc.command import answer
from csp.flatzinc.flags import Flags
from csp.flatzinc.printing import Printer

SEPARATOR, COMPLETE = "----------", "=========="
UNSATISFIABLE, UNKNOWN = "=====UNSATISFIABLE=====", "=====UNKNOWN====="
COMMAND = [sys.executable, "-m", "csp.flatzinc"]
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(Path(csp.__file__).parent.parent)}
# Raise it for a longer hunt: each random test then draws that many times more cases.

needs_minizinc = pytest.mark.skipif(
    not (shutil.which("minizinc") and shutil.which("fzn-gecode"))
    and not os.environ.get("UNCHOOSE_REQUIRE_MINIZINC"),
    reason="MiniZinc and Gecode are not installed",
)


class Solver:
    """Runs `fzn-unchoose` in this process, which saves starting Python for each of many models."""

    def __init__(self, folder, capture):
        self.path, self.capture = folder / "model.fzn", capture
        self.warnings = ""

    def output(self, text, *flags):
        self.path.write_bytes(text if isinstance(text, bytes) else text.encode())
        parsed = Flags([*flags, str(self.path)])
        try:
            answer(parsed, Printer(parsed.time_limit))
        finally:
            gc.unfreeze()
            gc.enable()
        output, self.warnings = self.capture.readouterr()
        return output

    def all(self, text, *flags):
        return all_solutions(self.output(text, "-a", *flags))


def gecode(text):
    """All solutions, or None if Gecode lacks one of the constraints."""
    done = subprocess.run(["fzn-gecode", "-a", "-"], input=text, capture_output=True, text=True)
    if "Registry: Constraint" in done.stderr + done.stdout:
        return None
    assert done.returncode == 0, done.stderr
    return all_solutions(done.stdout)


def solutions(output):
    """Each solution's values, by the names of their variables, with arrays spread out."""
    found = []
    for block in output.split(SEPARATOR)[:-1]:
        texts = sorted(re.findall(r"^(\w+) = (?:array.*\[)?(.*?)(?:\]\))?;$", block, re.M))
        words = [word for _, text in texts for word in text.split(", ") if word]
        found.append(tuple(int({"true": 1, "false": 0}.get(word, word)) for word in words))
    return found


def all_solutions(output):
    found = solutions(output)
    assert output.split()[-1] == (COMPLETE if found else UNSATISFIABLE)
    return found


def answers(done):
    """The text of each solution, from a run of the driver that completed without complaint."""
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    *found, status = done.stdout.split(SEPARATOR + "\n")
    assert status.strip() == (COMPLETE if found else UNSATISFIABLE)
    return found


def random_domain(random):
    """A few small values, often negative or with holes, and now and then far apart."""
    low = random.randint(-3, 2)
    if random.random() < 0.5:
        return list(range(low, low + random.randint(1, 5)))
    far = [random.choice([-70, 100, 20_000])] * (random.random() < 0.15)
    return sorted(random.sample(range(-3, 6), random.randint(2, 4)) + far)


def literal(value):
    if isinstance(value, list):
        return "[" + ", ".join(map(literal, value)) + "]"
    if isinstance(value, set):
        return "{" + ", ".join(map(str, sorted(value))) + "}"
    if isinstance(value, range):
        return f"{value.start}..{value.stop - 1}"
    return str(value).lower()
