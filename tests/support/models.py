"""Small models that several test files use."""

import csp


def queens(n):
    model = csp.Model()
    q = model.vars(n, range(n), "q")
    for slope in (0, 1, -1):
        model.add(csp.all_different(q[r] + slope * r for r in range(n)))
    return model, q


def pigeons(holes):
    """No solution, and about `holes` factorial choices to find that out."""
    model = csp.Model()
    model.add(csp.all_different(model.vars(holes + 1, range(holes)), strength="value"))
    return model


def listed(model, **options):
    """The values of every solution, sorted."""
    return sorted(solution.values for solution in model.solutions(**options))
