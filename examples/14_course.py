"""A course on constraints in one map: inference, ordering, backjumping and local search."""

import csp
from csp import study

model = csp.Model()
regions = model.var_dict(["WA", "NT", "Q", "NSW", "V", "SA", "T"], ["red", "green", "blue"])
WA, NT, Q, NSW, V, SA, T = regions.values()
model.add(WA != NT, NT != Q, Q != NSW, NSW != V)
model.add(neighbour != SA for neighbour in (WA, NT, Q, NSW, V))

# NT and SA are neighbours, and only blue is left for both. Forward checking does not notice.
for inference in ("forward", "arc"):
    stepper = study.Stepper(model, inference=inference)
    stepper.choose(WA == "red")
    survived = stepper.choose(Q == "green")
    print(f"With {inference} inference it {'survives' if survived else 'fails'}.", stepper, "\n")

print(study.compare(model, variable=["first", "mrv+degree"], backjump=[False, True]), "\n")

if solution := study.min_conflicts(model, seed=1).solution:
    print("Min-conflicts finds", solution[regions])
    print("With SA coloured as WA, that breaks", model.check({**solution, SA: solution[WA]}))

page = study.replay(study.backtrack(model, inference="forward"), title="Forward checking")
# To watch it in a browser: page.save("australia.html")
