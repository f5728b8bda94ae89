"""Finds the Booleans that only stand for a comparison of one variable with a constant.

The engine reasons about such *atoms* directly, so they need no variable of their own.
"""

from csp.flat.items import Linear
from csp.flat.program import Program


def find_atoms(program: Program) -> None:
    """Move their definitions from the items to `program.atoms`."""
    subjects = {definition.variables[0] for definition in program.atoms}
    for item in program.items:
        if isinstance(item, Linear) and item.is_reified and item.condition is not None:
            item.normalise()
            boolean = item.condition.root()
            if len(item.variables) != 1 or boolean.is_fixed():
                continue
            # An atom's variable is never an atom itself, so definitions form no cycle.
            subject = item.variables[0]
            is_free = not (boolean.is_atom or boolean.is_visible or boolean in subjects)
            if is_free and not subject.is_atom and subject is not boolean:
                boolean.is_atom = item.is_removed = True
                subjects.add(subject)
                program.atoms.append(item)
    program.drop_removed()
