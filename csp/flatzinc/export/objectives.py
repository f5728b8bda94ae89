"""A model's objectives, as the one integer that FlatZinc can optimise."""

from collections.abc import Sequence

from csp.build.objectives import Stage
from csp.engine.errors import OutOfRange
from csp.engine.intvar import INTEGER_LIMIT
from csp.flat.flat_var import FlatVar
from csp.flat.linear_sum import LinearSum
from csp.flatzinc.export.script import OUTPUT, Script, comment


def solve_goal(script: Script, stages: Sequence[Stage]) -> str:
    """Declare the objectives as output. Returns what the solve item says."""
    if not stages:
        return "satisfy"
    program, sign = script.program, stages[0].scale.sign
    for number, (stage, cost) in enumerate(zip(stages, program.objectives, strict=True), start=1):
        scale = stage.scale
        stem = "objective" if len(stages) == 1 else f"objective_{number}"
        name = _show(script, program.view(cost, scale.sign, 0), stem)
        if (scale.unit, scale.offset) != (1, 0):
            shift = f" + {scale.sign * scale.offset}" if scale.offset else ""
            meaning = "stands for" if scale.rounding is None else "has rounded weights, for about"
            script.declarations[-1] += "  " + comment(f"{meaning} {scale.unit} * {name}{shift}")
    if len(stages) > 1:
        # A step in one stage outweighs all that the later ones can differ by.
        terms, weight = LinearSum(), 1
        for cost in reversed(program.objectives):
            terms.add(weight, cost)
            terms.constant -= weight * cost.least()
            weight *= cost.most() - cost.least() + 1
        if weight > INTEGER_LIMIT:
            raise OutOfRange(
                f"FlatZinc has one objective, and these {len(stages)} range too widely to be "
                "weighted into one within 2**60; narrow them, or write a model with one of them"
            )
        name = _show(script, program.view(program.variable_for(terms), sign, 0), "objective")
        script.declarations[-1] += "  " + comment("ranks solutions by those above, in turn")
    return f"{'minimize' if sign > 0 else 'maximize'} {name}"


def _show(script: Script, x: FlatVar, stem: str) -> str:
    script.program.add_equal(shown := script.program.new_var(x.least(), x.most()), x)
    return script.declare(shown, script.identifiers.new(stem), False, OUTPUT)
