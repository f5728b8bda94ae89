"""Sorts mypyc's C into units: files that compile side by side, and that most edits leave alone.

As mypyc writes it, all of the C changes with almost any edit. Every file includes one header that
declares everything, the literals of all modules are numbered in one sequence, and each error path
has its line number. So a unit gets only the declarations that it uses, and reads those numbers from
a table of its own, which is defined in another file.
"""

import re
from collections import defaultdict
from pathlib import Path

from mypyc.namegen import exported_name

from building import patches
from building.docstrings import with_docstrings

# A unit's name begins with its kind. These flags follow mypyc's -O3.
FLAGS = {
    "hot": [
        # mypyc's error paths make small functions look too large to inline. Clang ignores these.
        "--param=max-inline-insns-auto=800",
        "--param=inline-unit-growth=150",
        # Loading two fields at once stalls the CPU when one of them has just been written.
        "-fno-tree-slp-vectorize",
    ],
    "cold": [],  # with the __init__ of each hot class, and most of mypyc's runtime
    "glue": ["-Og"],  # half of the C: top levels, type objects and the wrappers that Python calls
}
HOT_RUNTIME = {"float_ops.c", "int_ops.c", "list_ops.c"}
SHARED = "__native__engine.c"  # the literals, and the library's own start
HEADERS = ["csp/__native__engine.h", "csp/__native_internal__engine.h"]

FUNCTION = re.compile(r"^(\w[^\n(]*CPyDef_(\w+)\([^\n]*\) \{\n.*?^\}\n)", re.MULTILINE | re.DOTALL)
OWN_INCLUDE = re.compile(r'^#include "__native.*\n', re.MULTILINE)
INCLUDE = re.compile(r"^#include .*\n", re.MULTILINE)
DECLARATION = re.compile(
    r"^#ifndef MYPYC_DECLARED_(?P<tuple>\w+)\n[^}]*\}.*\n#endif\n"
    r"|^typedef struct[^}]*\} (?P<struct>\w+);\n"
    r"|^\w[^\n(\[]*?(?P<other>\w+)([(\[].*)?;\n",
    re.MULTILINE,
)
WORD = re.compile(r"\w+")
LITERAL = re.compile(r"(?P<before>(?P<sequence>CPyStatics)\[)(?P<number>\d+)")
LINE = re.compile(
    r"(?P<before>CPy_(AddTraceback|TypeErrorTraceback|AttributeError)"
    r'\((?P<sequence>"[^"]*")(, "[^"]*")+, )(?P<number>\d+)'
)


def sort_into_units(folder: Path, files: list[Path], kinds: dict[Path, str]) -> dict[str, str]:
    """The code of each unit by its name, from the `files` that mypyc wrote into `folder`.

    `kinds` says whether each compiled module is hot or cold.
    """
    header = Header(folder)
    support = list(files)
    code: defaultdict[str, str] = defaultdict(str)
    for module, kind in kinds.items():
        file = folder / f"__native_{exported_name('.'.join(module.with_suffix('').parts))}.c"
        support.remove(file)
        text = OWN_INCLUDE.sub("", file.read_text("utf-8"))
        package = "_".join(module.parent.parts)
        for function, name in FUNCTION.findall(text):
            if name.endswith("__top_level__"):
                continue
            if kind == "cold":
                code[f"cold_{package}"] += function
            else:
                runs_once = name.endswith(("__init__", "_engine_relax"))
                # Local search calls little of the engine, so it loses no inlining in its own unit.
                suffix = "_local" if package.startswith("csp_local") else ""
                code[("cold_constructors" if runs_once else "hot") + suffix] += function
            text = text.replace(function, "")
        code[f"glue_{package}"] += with_docstrings(text, module)
    for name in code.keys() & {"hot", "hot_local"}:
        code[name] = patches.RARE + patches.with_hints(code[name])

    units = {"glue_numbers": "", "glue_starter": patches.STARTER, "cold_runtime": header.includes}
    for name, text in code.items():
        table = f"numbers_of_{name}"
        text, numbers = with_numbers_from(table, text)
        units[name] = f"{header.needed_by(text)}extern const int {table}[];\n{text}"
        units["glue_numbers"] += f"const int {table}[] = {{{', '.join(numbers) or 0}}};\n"
    for file in support:
        include = f'#include "{file.relative_to(folder).as_posix()}"\n'
        if file.name == SHARED:
            units["glue_shared"] = include
        elif file.name in HOT_RUNTIME:
            units["hot"] += patches.UNINTERRUPTED if file.name == "int_ops.c" else include
        else:
            units["cold_runtime"] += include
    return units


def with_numbers_from(table: str, code: str) -> tuple[str, list[str]]:
    """`code` reading its lines and its literals' places from `table`, and what that must hold."""
    places: dict[tuple[str, str], int] = {}

    def look_up(found: re.Match[str]) -> str:
        place = places.setdefault((found["sequence"], found["number"]), len(places))
        return f"{found['before']}{table}[{place}]"

    code = LINE.sub(look_up, LITERAL.sub(look_up, code))
    return code, [number for _, number in places]


class Header:
    """What mypyc declares for all modules."""

    def __init__(self, folder: Path) -> None:
        text = OWN_INCLUDE.sub("", "".join((folder / name).read_text("utf-8") for name in HEADERS))
        text = re.sub(r"CPyStatics\[\d+\]", "CPyStatics[]", text)
        self.includes = "".join(INCLUDE.findall(text))
        self.declarations = {
            found["tuple"] or found["struct"] or found["other"]: found[0]
            for found in DECLARATION.finditer(text)
        }

    def needed_by(self, code: str) -> str:
        """The declarations that `code` uses, in an order that other modules do not affect."""
        needed: dict[str, str] = {}

        def declare_names_in(text: str, but: str = "") -> None:
            for name in sorted(self.declarations.keys() & WORD.findall(text)):
                if name != but and name not in needed:
                    declare_names_in(self.declarations[name], but=name)
                    needed[name] = self.declarations[name]

        declare_names_in(code)
        return self.includes + "".join(needed.values())
