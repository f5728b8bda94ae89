"""No released name, parameter, command or option goes away. surface.txt lists them."""

import re
import subprocess
import sys
import tomllib
from importlib import import_module
from pathlib import Path

import pytest

import csp
from tests.support.surface import breaches, command_lines, find, parameters, parse_parameters

ROOT = Path(__file__).parents[2]
LINES = Path(__file__).with_name("surface.txt").read_text("utf-8").splitlines()
NAME = re.compile(r"([\w.]+):([\w.<>]+)(\(.*\))?(?: < (\S+))?")
NAMES = [line for line in LINES if line and not line.startswith(("#", "unchoose", "fzn-unchoose"))]
# mypyc gives no signature where a default is not a literal, so only interpreted runs check these.
HIDDEN_SIGNATURES = {"csp:Propagator"} if csp.COMPILED else set()


def faults_of(line):
    module, path, signature, base = NAME.fullmatch(line).groups()
    name, member = f"{module}:{path}", path.partition(".")[2]
    try:
        found = find(name)
    except AttributeError:
        return ["it is gone"]
    if member and any(found is vars(kind).get(member, ...) for kind in (object, type)):
        return ["only Python's default is left"]
    if not member and path not in getattr(import_module(module), "__all__", [path]):
        return ["it is not in __all__"]
    if base and not issubclass(found, find(base)):
        return ["it is not a subclass"]
    if signature and name not in HIDDEN_SIGNATURES:
        return list(breaches(parse_parameters(signature), parameters(found)))
    return []


def test_every_released_name_is_there_and_takes_the_same_calls():
    assert {line: faults for line in NAMES if (faults := faults_of(line))} == {}


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("csp:absent", "it is gone"),
        ("csp:Task.absent", "it is gone"),
        ("csp:Hooks.__lt__", "only Python's default is left"),
        ("csp:__name__", "it is not in __all__"),
        ("csp:ModelError < builtins:KeyError", "it is not a subclass"),
        ("csp:Model.var(values, name=..., size=...)", "size is gone"),
        ("csp:Model.var(name, values)", "name has moved"),
        ("csp:Model.var(values=..., name=...)", "values has lost its default"),
        ("csp:Model.add(name=...)", "name is now keyword-only"),
        ("csp:Store.clamp(x, low)", "high is new and required"),
    ],
)
def test_a_breach_is_noticed(line, fault):
    assert fault in faults_of(line)


def test_every_released_command_and_option_is_there_and_no_more_is_required():
    released, today = {line for line in LINES if line.startswith("unchoose")}, set(command_lines())
    assert [line for line in released - today if not line.endswith("(required)")] == []
    required = [line for line in today - released if line.endswith("(required)")]
    assert [line for line in required if re.split(" [-<]", line)[0] in released] == []


def test_both_commands_are_installed():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert all(callable(find(project["scripts"][name])) for name in ("unchoose", "fzn-unchoose"))


def test_fzn_unchoose_takes_every_released_flag():
    def output(*flags):
        command = [sys.executable, "-m", "csp.flatzinc", *flags, "-"]
        model = "var 3..3: x :: output_var;\nsolve satisfy;\n"
        return subprocess.check_output(command, input=model, text=True, cwd=ROOT, timeout=60)

    flags = [word for line in LINES if line.startswith("fzn-") for word in line.split()[1:]]
    assert "x = 3;" in output(*(word for word in flags if word not in ("-h", "--help")))
    assert "Usage: fzn-unchoose" in output("-h")
    assert "Usage: fzn-unchoose" in output("--help")
