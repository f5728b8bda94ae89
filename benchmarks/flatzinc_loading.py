"""CPU time and memory for `fzn-unchoose` to start, and to load files of 5 and 50 MB.

Run: python -m benchmarks.flatzinc_loading
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

Writer = Callable[[int], Iterator[str]]  # the lines of a model with so many groups of items


def mixed(groups: int) -> Iterator[str]:
    """As MiniZinc writes them: sums, reified comparisons, clauses and elements."""
    random = Random(0)
    yield "array [1..2] of int: D = [1,-1];"
    yield "array [1..10] of int: C = [3,1,4,1,5,9,2,6,5,3];"
    for i in range(groups):
        yield f"var 1..10: X_INTRODUCED_{i}_ :: output_var;"
        for name, kind in (("A", "bool"), ("B", "bool"), ("N", "0..1"), ("E", "1..9")):
            yield f"var {kind}: {name}_INTRODUCED_{i}_ ::var_is_introduced :: is_defined_var;"
    for i in range(groups):
        x, a, b, n, e = (f"{name}_INTRODUCED_{i}_" for name in "XABNE")
        y = f"X_INTRODUCED_{random.randrange(groups)}_"
        yield f"constraint int_eq_reif({x},{random.randint(1, 10)},{a}):: defines_var({a});"
        yield f"constraint int_lin_le_reif(D,[{x},{y}],0,{b}):: defines_var({b});"
        yield f"constraint bool2int({a},{n}):: defines_var({n});"
        yield f"constraint array_int_element({x},C,{e}):: defines_var({e});"
        yield f"constraint int_lin_le([2,3,5],[{e},{y},{n}],45);"
        yield f"constraint bool_clause([{b}],[{a}]);"


def terse(groups: int) -> Iterator[str]:
    """Short names, so the most constraints for its size."""
    random = Random(0)
    yield from (f"var 1..9: x{i}::output_var;" for i in range(groups))
    for i in range(groups):
        for _ in range(3):
            yield f"constraint int_le(x{i},x{random.randrange(groups)});"


def write(path: Path, lines: Writer, megabytes: int) -> None:
    groups = 1000
    for _ in range(2):  # names grow longer with their number
        groups = groups * megabytes * 10**6 // sum(len(line) + 1 for line in lines(groups))
    with path.open("w") as file:
        file.writelines(f"{line}\n" for line in lines(groups))
        # Presolve does not see that this fails, but the first propagation does.
        file.write("var 1..2: u;\nconstraint unchoose_all_different([u,u]);\nsolve satisfy;\n")


def measure(path: Path) -> tuple[float, float, int]:
    """The least CPU seconds of three runs, with that run's megabytes and propagators."""
    results = []
    for _ in range(3):
        command = [sys.executable, "-m", "csp.flatzinc", "-a", "-s", str(path)]  # -a keeps all
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout is not None
            found = re.search(r"propagators=(\d+)", process.stdout.read())
            usage = os.wait4(process.pid, 0)[2]
        if found is None:
            raise SystemExit(f"{path.name} was not loaded")
        results.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, int(found[1])))
    return min(results)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.fzn")
        path.write_text("var 1..3: x :: output_var; solve satisfy;")
        print(f"start-up {measure(path)[0] * 1000:.0f} ms")
        for lines in (mixed, terse):
            for megabytes in (5, 50):
                write(path, lines, megabytes)
                seconds, memory, propagators = measure(path)
                print(
                    f"{lines.__name__} {path.stat().st_size / 1e6:5.1f} MB: {seconds:5.2f} s, "
                    f"{memory:4.0f} MB of memory, {propagators:,} propagators",
                    flush=True,
                )


if __name__ == "__main__":
    main()
