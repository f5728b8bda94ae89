"""Describes the public names and the commands, in the notation of tests/released/surface.txt."""

import inspect
from enum import EnumType
from functools import cache, reduce
from importlib import import_module
from inspect import Parameter

import typer

import csp
from csp import study
from problems import coloring, nqueens
from problems.cli.app import app

POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


@cache
def instances():
    """An object of each class that may set its attributes in `__init__`, by its name."""
    met = {}

    class Fails(csp.Propagator):
        calls = 0

        def propagate(self, store):
            self.calls += 1  # for the audit to find
            return not met["csp:IntVar"].is_fixed()

        def explain(self, reason):
            met["csp:Reason"] = reason
            return False

    class Probe(csp.Constraint):
        def holds(self, values):
            return False

        def propagators(self, builder):
            met["csp:IntVar"] = builder.var(self.scope[0])
            yield Fails([met["csp:IntVar"]])

    class Watcher(csp.Hooks):
        def on_start(self, view):
            met["csp:View"] = view

        def on_choose(self, choice):
            met["csp:Choice"] = met["csp:Statement"] = choice

        def on_prune(self, change, cause):
            met["csp:Pruning"], met["csp:Cause"] = change, cause

    model = csp.Model()
    x, y = model.vars(2, range(3))
    model.add(x < y)
    met["csp:Solution"] = model.solve(hooks=[Watcher()]).solution
    model.add(probe := Probe([x]))
    model.count(learn=True)
    try:
        model.count(hooks=[study.Audit()])
    except study.AuditError as error:
        met["csp.study:AuditError"] = error
    try:
        coloring.parse("e 1 2")
    except ValueError as error:
        met["problems.files:FileError"] = error
    return met | {
        "csp:Atom": csp.Atom(met["csp:IntVar"], csp.Relation.EQ, 0),
        "csp:Cell": csp.Cell(),
        "csp:Constraint": probe,
        "csp:SetVar": model.set_var([1]),
        "csp:Task": model.task(range(2), 1),
        "csp:Var": x,
        "csp:Variable": csp.Variable([x]),
        "csp.study:Audit": study.Audit(),
        "csp.study:Page": nqueens.replay(1),
        "csp.study:Picture": study.Picture(""),
        "csp.study:Trace": nqueens.record(1),
        "problems.coloring:Graph": coloring.Graph(2, [(0, 1)]),
        "problems.nqueens:<verdict>": nqueens.check([0]),
        "problems.nqueens:<board>": nqueens.parse(".Q\n..")[0],
    }


def find(name):
    """The object for `module:name` or `module:Class.member`, else an `AttributeError`."""
    module, path = name.split(":")
    try:
        return reduce(getattr, path.split("."), import_module(module))
    except AttributeError:
        owner, _, member = name.rpartition(".")
        if owner not in instances():
            raise
        return getattr(instances()[owner], member)


def parameters(function):
    """Without `self`, annotations and the values of defaults."""
    return [
        Parameter(p.name, p.kind, default=p.empty if p.default is p.empty else ...)
        for place, p in enumerate(inspect.signature(function).parameters.values())
        if (place, p.name) != (0, "self")
    ]


def parse_parameters(text):
    """The parameters in a text such as `(n, *, seed=...)`."""
    return parameters(eval(f"lambda {text[1:-1]}: None"))


def breaches(old, new):
    """Each way in which a call that suits the `old` parameters may not suit the `new`."""

    def key(p):
        return p.kind if p.kind in VARIADIC else p.name

    now = {key(p): (place, p) for place, p in enumerate(new)}
    for place, before in enumerate(old):
        new_place, after = now.pop(key(before), (None, None))
        if after is None:
            yield f"{before.name} is gone"
        elif after.kind != before.kind:
            yield f"{before.name} is now {after.kind.description}"
        elif new_place != place and before.kind in (*POSITIONAL, Parameter.VAR_POSITIONAL):
            yield f"{before.name} has moved"
        elif before.default is ... and after.default is not ...:
            yield f"{before.name} has lost its default"
    for _, added in now.values():
        if added.default is not ... and added.kind not in VARIADIC:
            yield f"{added.name} is new and required"


def command_lines(command=None, path="unchoose"):
    """A line for each command, and for each of its arguments, options and their choices."""
    command = command or typer.main.get_command(app)
    yield path
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    for p in command.params:
        if p in arguments:
            forms = [f"<argument {arguments.index(p) + 1}>"]
        else:
            kind = p.type_descriptor.annotation
            choices = [each.value for each in kind] if isinstance(kind, EnumType) else ["VALUE"]
            values = [""] if p.is_flag else [f" {choice}" for choice in choices]
            forms = [flag + value for flag in p.opts + p.secondary_opts for value in values]
        yield from (f"{path} {form}" for form in forms)
        if p.multiple:
            yield f"{path} {forms[0]} (repeatable)"
        if p.required:
            yield f"{path} {forms[0]} (required)"
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from command_lines(subcommand, f"{path} {name}")
