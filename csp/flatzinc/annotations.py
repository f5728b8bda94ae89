"""What the annotations of the solve item ask of the search."""

from collections.abc import Callable
from typing import Any, NamedTuple

from librt.random import Random

from csp.engine.shifted import Shifted
from csp.flat.flat_var import FlatVar
from csp.flatzinc.syntax import value_types as types
from csp.flatzinc.syntax.document import Annotation, Document
from csp.search.branching import selection
from csp.search.branching import value_rules as values
from csp.search.branching.adaptive import DomWdeg
from csp.search.restarts import Arithmetical, Geometric, Luby, Restarts
from csp.search.strategy import Strategy

VALUE_CHOICES: dict[str, Callable[[Random], values.ValueRule]] = {
    "indomain": lambda _: values.ValueRule(),
    "indomain_min": lambda _: values.ValueRule(),
    "indomain_max": lambda _: values.Largest(),
    "indomain_middle": lambda _: values.Middle(),
    "indomain_median": lambda _: values.Median(),
    "indomain_random": values.RandomValue,
    "indomain_split": lambda _: values.Split(),
    "indomain_split_random": values.RandomHalf,
    "indomain_reverse_split": lambda _: values.UpperHalf(),
    "indomain_interval": lambda _: values.FirstInterval(),
    "outdomain_min": lambda _: values.Reversed(values.ValueRule()),
    "outdomain_max": lambda _: values.Reversed(values.Largest()),
    "outdomain_median": lambda _: values.Reversed(values.Median()),
    "outdomain_random": lambda random: values.Reversed(values.RandomValue(random)),
}
VARIABLE_CHOICES: dict[str, Callable[..., Strategy]] = {
    "input_order": selection.InputOrder,
    "first_fail": selection.SmallestDomain,
    "anti_first_fail": selection.LargestDomain,
    "smallest": selection.SmallestBound,
    "largest": selection.LargestBound,
    "occurrence": selection.InputOrder,
    "most_constrained": selection.SmallestDomain,
    "max_regret": selection.LargestRegret,
    "dom_w_deg": DomWdeg,
    "impact": DomWdeg,
    "random_order": selection.RandomOrder,
}
MONOTONIC = ("indomain", "indomain_min", "indomain_max", "indomain_split", "indomain_reverse_split")
SCHEDULES: dict[str, Callable[[int], Restarts]] = {
    "restart_constant": Restarts,
    "restart_linear": Arithmetical,
    "restart_luby": Luby,
}
MOST_SCALE = 1 << 30


class SearchStage(NamedTuple):
    """One `int_search` or `bool_search`."""

    variables: list[FlatVar]
    variable_choice: str
    value_choice: str

    def keeps_order(self) -> bool:
        return self.variable_choice == "input_order" and self.value_choice in MONOTONIC

    def strategy(self, views: list[Shifted], random: Random) -> Strategy:
        name, rule = self.variable_choice, VALUE_CHOICES[self.value_choice](random)
        xs = [view.var for view in views]
        if name in ("smallest", "largest") and len({view.offset for view in views}) > 1:
            return selection.ShiftedBound(views, rule, 1 if name == "smallest" else -1)
        if name in ("occurrence", "most_constrained"):
            xs.sort(key=lambda x: -int(x.weight))  # a weight starts as the number of constraints
        return VARIABLE_CHOICES[name](xs, rule, *[random] * (name == "random_order"))


class Plan:
    """Adds the annotations that it does not know to `document.ignored`."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.stages: list[SearchStage] = []
        self.hints: list[tuple[FlatVar, int]] = []
        self.restarts: Restarts | bool | None = None
        self.lns: bool | None = None
        for annotation in document.search:
            self.follow(annotation)

    def searched(self) -> list[FlatVar]:
        return [x for stage in self.stages for x in stage.variables]

    def follow(self, annotation: Annotation) -> None:
        name = annotation.name
        if name in ("seq_search", "warm_start_array"):
            for each in self.arguments(annotation, "ann[]")[0]:
                self.follow(each)
        elif name in ("int_search", "bool_search"):
            self.add_stage(annotation)
        elif name == "warm_start":
            xs, hints = self.arguments(annotation, "$int|bool[] int|bool[]")
            self.hints += zip(xs, map(int, hints), strict=False)
        elif name in SCHEDULES:
            self.restarts = SCHEDULES[name](self.scale(annotation, "int"))
        elif name == "restart_geometric":
            scale = self.scale(annotation, "int|float int")
            base: Any = annotation.arguments[0]
            if base < 1:
                raise self.fault(annotation, "the base of restart_geometric must be at least 1")
            self.restarts = Geometric(scale, float(base))
        elif name == "restart_none":
            self.restarts = self.lns = False
        elif name == "relax_and_reconstruct":
            self.lns = True
        elif not name.startswith("mzn_"):
            self.ignore(annotation)

    def add_stage(self, annotation: Annotation) -> None:
        signature = "$int|bool[] ann ann" + " ann" * (len(annotation.arguments) != 3)
        xs, variable_choice, value_choice, *exploration = self.arguments(annotation, signature)
        for each in exploration:
            self.choice(each, {"complete": None}, "complete")
        variable_choice = self.choice(variable_choice, VARIABLE_CHOICES, "input_order")
        value_choice = self.choice(value_choice, VALUE_CHOICES, "indomain_min")
        self.stages.append(SearchStage(xs, variable_choice, value_choice))

    def choice(self, annotation: Annotation, known: dict[str, Any], otherwise: str) -> str:
        if annotation.name in known:
            return annotation.name
        self.ignore(annotation)
        return otherwise

    def scale(self, annotation: Annotation, signature: str) -> int:
        scale: int = self.arguments(annotation, signature)[-1]
        if scale < 1:
            raise self.fault(annotation, f"the scale of {annotation.name} must be at least 1")
        return min(scale, MOST_SCALE)

    def arguments(self, annotation: Annotation, signature: str) -> list[Any]:
        name, given = annotation.name, annotation.arguments
        wanted = [types.parse_type(each) for each in signature.split()]
        if len(given) != len(wanted):
            raise self.fault(annotation, f"{name} takes {len(wanted)} arguments, not {len(given)}")
        for place, (value, kind) in enumerate(zip(given, wanted, strict=True), start=1):
            if types.fits(value, kind):
                continue
            for each in value.items if isinstance(value, types.Array) else [value]:
                if isinstance(each, Annotation) and not kind & types.ANNOTATION:
                    raise self.fault(each, f"{each.name} is not declared")
            raise self.fault(annotation, types.mismatch(f"argument {place} of {name}", kind, value))
        program = self.document.program
        return [types.converted(v, k, program) for v, k in zip(given, wanted, strict=True)]

    def ignore(self, annotation: Annotation) -> None:
        self.document.ignored.setdefault(annotation.name, annotation.position)

    def fault(self, annotation: Annotation, cause: str) -> Exception:
        return self.document.source.error(annotation.position, cause)
