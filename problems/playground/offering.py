"""Offers to edit a pasted program: to audit its search, to call it, or to answer a question."""

import ast
import copy
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile

IMPORT = "from csp import study"
# Small arguments for a function that nothing calls, by a parameter's name or else its annotation.
SAMPLES = {
    "k": "2",
    "target": "7",
    "digits": '"23"',
    "word": '"ABD"',
    "nums": "[1, 2, 3]",
    "candidates": "[2, 3, 5]",
    "s": '"aab"',
    "board": '[["A", "B"], ["C", "D"]]',
    "str": '"aab"',
    "list[int]": "[1, 2, 3]",
    "list[str]": '["a", "ab", "b"]',
    "list[list[int]]": "[[1, 0], [0, 1]]",
    "list[list[str]]": '[["A", "B"], ["C", "D"]]',
}
CONTAINER_METHODS = {*dir(list), *dir(set), *dir(dict)}
EMPTY_SUDOKU = '[["."] * 9 for _ in range(9)]'

Offer = dict[str, str]  # a button's label, and the new source


def is_mirrored(source: str) -> bool:
    return any(_decorators(source))


def offer_to_audit(source: str) -> Offer | None:
    """Decorates the largest recursion that has no decorator, and calls it if nothing does."""
    cycle = _search(source)
    if not cycle or any(_decorator(each) for each in cycle):
        return None
    lines = _lines(source)
    for function in sorted(cycle, key=lambda each: -each.lineno):
        indent = lines[function.lineno - 1][: function.col_offset]
        lines.insert(function.lineno - 1, f"{indent}@study.mirrored")
    first = min(each.lineno for each in cycle)
    above = [each for each in _parsed(source).body if each.lineno < first]
    if IMPORT not in map(ast.unparse, above):
        ends = [each.end_lineno or 0 for each in takewhile(_must_come_first, above)]
        lines.insert(max(ends, default=0), IMPORT)
    mended = "\n".join(lines)
    called = offer_to_call(mended)
    names = " and ".join(f"{each.name}()" for each in cycle)
    return {"label": f"Audit {names} and replay it", "source": (called or {}).get("source", mended)}


def offer_to_call(source: str) -> Offer | None:
    """Adds a call of the function or method that starts the search, if nothing calls it."""
    cycle = _search(source)
    if not cycle:
        return None
    functions = _functions(source)
    for statement in _parsed(source).body:
        is_class = isinstance(statement, ast.ClassDef)
        for entry in statement.body if isinstance(statement, ast.ClassDef) else [statement]:
            if not isinstance(entry, ast.FunctionDef):
                continue
            reached = _reached(entry, functions)
            callers = [each for each in functions if entry in _reached(each, functions)]
            if cycle[0] not in reached or not reached.issuperset(callers):
                continue
            inside = sum(list(_called(each)).count(entry.name) for each in _outermost(reached))
            if list(_called(_parsed(source))).count(entry.name) > inside:
                return None
            owner = f"{getattr(statement, 'name', '')}()." * is_class
            call = f"{owner}{entry.name}({', '.join(_samples(entry))})"
            ending = f"\n\n\nprint({call})  # The arguments are a guess: put in your own.\n"
            return {"label": f"Call {owner}{entry.name}()", "source": source.rstrip() + ending}
    return None


def answers(source: str, name: str) -> list[Offer]:
    """The two answers to the audit's question whether a variable is meant to stay changed."""
    labels = {"ignore": f"Yes, {name} is meant to stay", "restore": "No, it should be undone"}
    offers = []
    for option, label in labels.items():
        lines = _lines(source)
        for old in sorted(_decorators(source), key=lambda each: -each.lineno):
            call = old if isinstance(old, ast.Call) else ast.Call(old, [], [])
            names: list[ast.expr] = [ast.Constant(name)]
            for given in [each for each in call.keywords if each.arg == option]:
                call.keywords.remove(given)
                is_one = isinstance(given.value, ast.Constant)
                rest = [given.value if is_one else ast.Starred(given.value)]
                names[:0] = getattr(given.value, "elts", rest)
            call.keywords.append(ast.keyword(option, ast.List(names)))
            start = lines[old.lineno - 1][: old.col_offset]
            lines[old.lineno - 1 : old.end_lineno] = [start + ast.unparse(call)]
        offers.append({"label": label, "source": "\n".join(lines)})
    return offers


def _lines(source: str) -> list[str]:
    return source.replace("\r\n", "\n").split("\n")


def _functions(source: str) -> list[ast.FunctionDef]:
    try:
        return [node for node in ast.walk(_parsed(source)) if isinstance(node, ast.FunctionDef)]
    except SyntaxError:
        return []


def _decorator(function: ast.FunctionDef) -> ast.expr | None:
    return next((each for each in function.decorator_list if "mirrored" in ast.unparse(each)), None)


def _decorators(source: str) -> Iterator[ast.expr]:
    """Fresh nodes, which the caller may change."""
    for function in _functions(source):
        if decorator := _decorator(function):
            yield copy.deepcopy(decorator)


def _must_come_first(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Constant(str())) | ast.ImportFrom("__future__"):
            return True
    return False


def _called(code: ast.AST) -> Iterator[str]:
    for node in ast.walk(code):
        match node:
            case ast.Call(ast.Name(name)):
                yield name
            case ast.Call(ast.Attribute(attr=name)) if name not in CONTAINER_METHODS:
                yield name


def _callees(function: ast.FunctionDef, functions: list[ast.FunctionDef]) -> set[ast.FunctionDef]:
    """All that it calls, directly or not. Of two with one name, a nested one is meant."""
    found: set[ast.FunctionDef] = set()
    waiting = [function]
    while waiting:
        caller = waiting.pop()
        own = [each for each in caller.body if not isinstance(each, ast.FunctionDef)]
        for name in {name for statement in own for name in _called(statement)}:
            named = [each for each in functions if each.name == name]
            near = [each for each in named if each is caller or each in caller.body]
            waiting += set(near or named) - found
            found.update(near or named)
    return found


def _reached(function: ast.FunctionDef, functions: list[ast.FunctionDef]) -> set[ast.FunctionDef]:
    return {function} | _callees(function, functions)


def _outermost(functions: set[ast.FunctionDef]) -> set[ast.FunctionDef]:
    return functions - {node for each in functions for node in ast.walk(each) if node is not each}


def _search(source: str) -> list[ast.FunctionDef]:
    """The functions of the largest recursion: one that calls itself, or some that call in turn."""
    functions = _functions(source)
    callees = {each: _callees(each, functions) for each in functions}
    cycles = [[g for g in functions if g in callees[f] and f in callees[g]] for f in functions]
    return max(cycles, key=lambda cycle: sum(len(list(ast.walk(f))) for f in cycle), default=[])


def _samples(function: ast.FunctionDef) -> Iterator[str]:
    required = function.args.args[: len(function.args.args) - len(function.args.defaults)]
    for each in required:
        kind = ast.unparse(each.annotation).lower() if each.annotation else ""
        if each.arg == "board" and "sudoku" in function.name.lower():
            yield EMPTY_SUDOKU
        elif each.arg not in ("self", "cls"):
            yield SAMPLES.get(each.arg) or SAMPLES.get(kind, "4")


@lru_cache(maxsize=1)
def _parsed(source: str) -> ast.Module:
    """One tree for each source, so that its nodes can be compared."""
    return ast.parse(source)
