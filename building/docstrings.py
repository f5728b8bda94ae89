"""Puts docstrings into mypyc's C, which has only signatures where they belong.

They are then constants of the library, so `help()` shows them and an import does not look for them.
"""

import ast
import copy
import re
from pathlib import Path

from mypyc.codegen.cstring import c_string_initializer

METHODS = re.compile(r"^static PyMethodDef \w+_methods\[\] = \{\n.*?^\};", re.MULTILINE | re.DOTALL)
CLASS_NAME = re.compile(r'\.tp_name = "(\w+)",')
METHOD_DOC = re.compile(r'(\{"(\w+)",[^{}]*?PyDoc_STR\()(NULL|".*")(?=\))')
CLASS_DOC = re.compile(r'(\.tp_name = "(\w+)",[^{}]*?\.tp_doc = PyDoc_STR\()(NULL|".*")(?=\))')
MODULE_DOC = "NULL, /* docstring */"


def with_docstrings(code: str, source: Path) -> str:
    """`code`, the C of one module, with the docstrings of its `source`."""
    module = ast.parse(source.read_bytes())
    classes = {node.name: node for node in module.body if isinstance(node, ast.ClassDef)}

    def document_class(found: re.Match[str]) -> str:
        before, name, signature = found.groups()
        if name not in classes:  # mypyc made it, for a lambda or a generator
            return found[0]
        if signature == "NULL":
            signature = constructor_signature(classes[name])
        return before + joined(signature, ast.get_docstring(classes[name]))

    def document_methods(table: re.Match[str]) -> str:
        # A class's type object follows its methods. The module's functions come after all classes.
        owner = CLASS_NAME.search(code, table.end())
        scope = classes.get(owner[1]) if owner else module
        if scope is None:
            return table[0]
        docstrings = {name: ast.get_docstring(node) for name, node in functions(scope).items()}
        return METHOD_DOC.sub(
            lambda found: found[1] + joined(found[3], docstrings.get(found[2])), table[0]
        )

    documented = CLASS_DOC.sub(document_class, METHODS.sub(document_methods, code))
    return documented.replace(MODULE_DOC, joined("NULL", ast.get_docstring(module)) + ",")


def functions(scope: ast.Module | ast.ClassDef) -> dict[str, ast.FunctionDef]:
    return {node.name: node for node in scope.body if isinstance(node, ast.FunctionDef)}


def constructor_signature(definition: ast.ClassDef) -> str:
    """mypyc gives up on a default such as `Event.DOMAIN`, though `inspect` can look it up."""
    constructor = functions(definition).get("__init__")
    if constructor is None:
        return "NULL"
    arguments = copy.deepcopy(constructor.args)
    for node in ast.walk(arguments):
        if isinstance(node, ast.arg):
            node.annotation = None
    del (arguments.posonlyargs or arguments.args)[0]  # self
    return c_string_initializer(f"{definition.name}({ast.unparse(arguments)})\n--\n\n".encode())


def joined(signature: str, docstring: str | None) -> str:
    """One C string, in the form in which CPython expects the two."""
    if docstring is None:
        return signature
    text = c_string_initializer(docstring.encode())
    return text if signature == "NULL" else f"{signature} {text}"
