"""What the problem is: its variables, rules, objectives and hints. `csp.solve` searches it."""
