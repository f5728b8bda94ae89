"""From a model to a file: flatten it, name its variables, state its items, and save the text."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from csp.build.problem import Needs
from csp.build.snapshot import Snapshot
from csp.engine.atom import Relation
from csp.engine.clock import Clock
from csp.engine.domain import Listed
from csp.engine.errors import ModelError
from csp.expressions.expression import Expression
from csp.expressions.flattener import Flattener
from csp.flat.items import AnyOf, Linear
from csp.flatzinc.export.identifiers import Identifiers, is_boolean
from csp.flatzinc.export.labels import LabelsFrom, first_free
from csp.flatzinc.export.objectives import solve_goal
from csp.flatzinc.export.script import OUTPUT, Script, comment
from csp.flatzinc.export.stating import Stating, listed
from csp.lowering.ranges import is_too_wide


def write(model: Snapshot, path: str | os.PathLike[str]) -> None:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"write takes the path of a file, not {path!r}")
    if (suffix := Path(path).suffix).lower() != ".fzn":
        found = f"the suffix {suffix}" if suffix else "no suffix"
        raise ValueError(f"{os.fspath(path)!r} has {found}, but only FlatZinc (.fzn) is written")
    _save(Path(path), "\n".join([*Export(model).lines(), ""]))


def _save(path: Path, text: str) -> None:
    """Write a draft and rename it, so that a full disk or Ctrl-C leaves an earlier file whole."""
    target = path.resolve()
    draft = target.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        draft.write_text(text, "utf-8", "backslashreplace")
        with suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


class Export:
    """It writes the program before presolve, so that the file has every solution."""

    def __init__(self, model: Snapshot) -> None:
        self.model, self.codes = model, LabelsFrom(model.variables)
        self.flat = self._flatten()
        if any(map(is_too_wide, self.flat.program.variables)):
            # Building says which number is too large, unless presolve finds a bound for it.
            model.stage(0).build(Needs(), Clock())
        if self.codes.labels:
            roots = [*(rule.constraint for rule in model.rules), *self._costs()]
            self.codes = LabelsFrom(model.variables, first_free(self.flat, self.codes, roots))
            self.flat = self._flatten()
        self.program, self.names = self.flat.program, Identifiers(model.variables)
        self.script = Script(self.program, self.names)

    def _costs(self) -> list[Expression]:
        return [stage.cost for stage in self.model.objectives.stages()]

    def _flatten(self) -> Flattener:
        flat = self.model.flatten(Needs(), Clock(), self.codes)
        for cost in self._costs():
            flat.minimize(cost)
        return flat

    def lines(self) -> Iterator[str]:
        self._list_domains()
        self._declare_variables()
        goal = solve_goal(self.script, self.model.objectives.stages())
        self._state_items()
        for code, label in enumerate(self.codes.labels, self.codes.first):
            yield comment(f"{code} stands for {label!r}")
        hints = "".join(self._warm_starts())
        yield from self.script.lines()
        yield f"solve{hints} {goal};"

    def _list_domains(self) -> None:
        known: dict[int, list[int]] = {}
        for variable, x in zip(self.model.variables, self.flat.decisions, strict=True):
            if isinstance(x.lazy, Listed) and isinstance(steps := x.lazy.values, range):
                place = self.program.new_var(0, len(steps) - 1)
                self.program.add(Linear([1, -steps.step], [x, place], Relation.EQ, steps.start))
            elif x.lazy is not None:
                try:
                    known[id(x.lazy)] = known.get(id(x.lazy)) or listed(x.lazy)
                except ModelError as error:
                    raise ModelError(f"cannot write the variable {variable}: {error}") from None
                self.program.keep(x, known[id(x.lazy)])

    def _declare_variables(self) -> None:
        variables, names, script = self.model.variables, self.names.of_variables, self.script
        in_arrays = {place for family in self.names.families for place in family.places}
        for place, (variable, x) in enumerate(zip(variables, self.flat.decisions, strict=True)):
            script.declare(x, names[place], is_boolean(variable), OUTPUT * (place not in in_arrays))
            if place not in in_arrays and names[place] != str(variable):
                script.declarations[-1] += "  " + comment(str(variable))
        for name, axes, places in self.names.families:
            kind = "bool" if is_boolean(variables[places[0]]) else "int"
            shape = script.text([f"{axis.start}..{axis.stop - 1}" for axis in axes])
            script.declarations.append(
                f"array [1..{len(places)}] of var {kind}: {name} :: output_array({shape}) = "
                f"{script.text([names[place] for place in places])};"
            )

    def _state_items(self) -> None:
        program, rules, stating = self.program, self.model.rules, Stating(self.flat, self.script)
        if program.is_infeasible:
            program.add(AnyOf([]))
        items, program.items, heading = program.items, [], None
        for item in items:
            rule = rules[item.origin] if item.origin >= 0 else None
            if (name := rule and rule.name) != heading:
                self.script.constraints.append(comment(str(name)) if name else "")
                heading = name
            try:
                stating.state(item)
            except ModelError as error:
                subject = "the objective" if rule is None else f"the rule `{rule!r}`"
                raise type(error)(f"cannot write {subject}: {error}") from None

    def _warm_starts(self) -> Iterator[str]:
        for are_booleans in (False, True):
            names, values = [], []
            for variable, value in self.model.hinted:
                code, x = self.codes.encode(value), self.flat.variable(variable)
                if is_boolean(variable) == are_booleans and x.contains(code):
                    names.append(self.names.of_variables[variable.index])
                    values.append(bool(code) if are_booleans else code)
            if names:
                yield f" :: warm_start({self.script.text(names)}, {self.script.text(values)})"
