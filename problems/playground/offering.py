"""Offers to put `@study.mirrored` on a pasted function that has none."""

import ast
from itertools import takewhile

IMPORT = "from csp import study"


def is_mirrored(source: str) -> bool:
    decorators = (each for function in _functions(source) for each in function.decorator_list)
    return any("mirrored" in ast.unparse(each) for each in decorators)


def offer_to_audit(source: str) -> dict[str, str] | None:
    """A button's label and the new source, for the longest function that calls itself."""
    recursive = [each for each in _functions(source) if _calls_itself(each)]
    if not recursive or is_mirrored(source):
        return None
    function = max(recursive, key=lambda each: len(list(ast.walk(each))))
    lines = source.replace("\r\n", "\n").split("\n")
    indent = lines[function.lineno - 1][: function.col_offset]
    lines.insert(function.lineno - 1, f"{indent}@study.mirrored")
    above = [each for each in ast.parse(source).body if each.lineno < function.lineno]
    if IMPORT not in map(ast.unparse, above):
        ends = [each.end_lineno or 0 for each in takewhile(_must_come_first, above)]
        lines.insert(max(ends, default=0), IMPORT)
    return {"label": f"Audit {function.name}() and replay it", "source": "\n".join(lines)}


def _functions(source: str) -> list[ast.FunctionDef]:
    try:
        return [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef)]
    except SyntaxError:
        return []


def _must_come_first(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Constant(str())) | ast.ImportFrom("__future__"):
            return True
    return False


def _calls_itself(function: ast.FunctionDef) -> bool:
    names = {function.name, f"self.{function.name}", f"cls.{function.name}"}
    calls = (node for node in ast.walk(function) if isinstance(node, ast.Call))
    return any(ast.unparse(call.func) in names for call in calls)
