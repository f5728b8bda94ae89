"""Reads FlatZinc's items, and checks their names and types."""

from typing import Any, Final, final

from mypy_extensions import i64

from csp.engine.clock import Clock
from csp.engine.errors import ModelError
from csp.flat.flat_var import INFINITY, FlatVar
from csp.flatzinc.syntax.document import Annotation, Document, Output
from csp.flatzinc.syntax.poster import Poster, confine
from csp.flatzinc.syntax.predicates import FindGlobal, Variant, variants_of
from csp.flatzinc.syntax.reader import ValueReader
from csp.flatzinc.syntax.scanner import COLONS, DOTS, END, NAME, Scanner
from csp.flatzinc.syntax.value_types import (
    ARRAY,
    BOOL,
    FLOAT,
    INT,
    SET,
    VAR,
    Array,
    converted,
    fits,
    mismatch,
    term,
    type_of,
)

MOST_UNLISTED: Final = 5_000_000  # variables in arrays that do not list their elements
BETWEEN_CHECKS: Final[i64] = 100_000  # characters
NO_FLOATS: Final = "unchoose solves over integers and Booleans only"

STRENGTHS: Final = {
    "domain": "domain",
    "domain_propagation": "domain",
    "bounds": "bounds",
    "bounds_propagation": "bounds",
    "boundsZ": "bounds",
    "boundsR": "bounds",
    "boundsD": "bounds",
    "value_propagation": "value",
}
# Annotations that the MiniZinc compiler writes for its own use.
REMARKS: Final = (
    "defines_var",
    "mzn_",
    "ctx_",
    "promise_",
    "is_reverse_map",
    "domain_change_constraint",
    "maybe_partial",
    "add_to_output",
    "no_output",
    "no_cse",
    "cache_result",
    "constraint_name",
    "expression_name",
    "doc_comment",
    "empty_annotation",
)


@final
class Parser:
    def __init__(self, document: Document, find_global: FindGlobal) -> None:
        self.document: Final = document
        self.source: Final = document.source
        self.program: Final = document.program
        self.scanner: Final = Scanner(document.source)
        self.reader: Final = ValueReader(self.scanner)
        self.poster: Final = Poster(document.program)
        self.find_global: Final = find_global
        self.predicates: Final[dict[str, list[Variant]]] = {}
        self.remarks: Final[set[str]] = set()
        self.unlisted = 0
        self.domain: range | list[int] | None = None  # of the type that was read last

    def parse(self, clock: Clock) -> None:
        scanner = self.scanner
        next_check = BETWEEN_CHECKS
        while not scanner.accept_word("solve"):
            if scanner.start > next_check:
                next_check = scanner.start + BETWEEN_CHECKS
                clock.check()
            if scanner.accept_word("constraint"):
                self.constraint()
            elif scanner.accept_word("predicate"):
                while scanner.kind not in (ord(")"), ord(";"), END):
                    scanner.advance()
                scanner.expect(ord(")"), "')'")
            elif scanner.kind == END:
                raise scanner.unexpected("a solve item")
            else:
                self.declaration()
            scanner.expect(ord(";"), "';'")
        self.goal()
        scanner.expect(ord(";"), "';'")
        scanner.expect(END, "nothing after the solve item")

    def annotation(self) -> Annotation:
        position = self.scanner.start
        name = self.scanner.name()
        return Annotation(name, self.reader.annotation_arguments(), position)

    def pass_over(self, annotation: Annotation) -> None:
        if annotation.name not in self.remarks:
            self.remarks.add(annotation.name)
            if not annotation.name.startswith(REMARKS):
                self.document.ignored[annotation.name] = annotation.position

    def typed_value(self, wanted: i64, subject: str) -> object:
        position = self.scanner.start
        value = self.reader.value()
        if not fits(value, wanted):
            raise self.mismatch(position, subject, wanted, value)
        return value

    def mismatch(self, position: int, subject: str, wanted: i64, value: object) -> Exception:
        return self.source.error(position, mismatch(subject, wanted, value))

    # Declarations

    def declaration(self) -> None:
        scanner = self.scanner
        size = self.array_size() if scanner.accept_word("array") else -1
        position = scanner.start
        kind = VAR | self.base_type() if scanner.accept_word("var") else self.base_type()
        scanner.expect(ord(":"), "':'")
        self.program.origin = name_position = scanner.start
        name = scanner.name()
        if name in self.reader.names:
            raise self.source.error(name_position, f"{name} is already declared")
        # MiniZinc may declare an empty array as floats or sets, which does no harm.
        if kind == VAR | FLOAT and size != 0:
            raise self.source.error(position, f"{name} is a float variable, but {NO_FLOATS}")
        if kind == VAR | SET and size != 0:
            cause = "flatten the model with `minizinc --solver unchoose`, which makes it Booleans"
            raise self.source.error(position, f"{name} is a set variable: {cause}")

        is_decision = True
        output: Annotation | None = None
        while scanner.accept(COLONS):
            annotation = self.annotation()
            if annotation.name == "var_is_introduced" or annotation.name == "is_defined_var":
                is_decision = False
            elif annotation.name == "output_var" or annotation.name == "output_array":
                output = annotation
            else:
                self.pass_over(annotation)

        if scanner.accept(ord("=")):
            value = self.assigned(name, kind, size)
        elif not kind & VAR:
            raise scanner.unexpected(f"'=' and the value of the parameter {name}")
        elif size < 0:
            value = self.new_variable(name, kind, is_decision)
        else:
            self.unlisted += size
            if self.unlisted > MOST_UNLISTED:
                cause = f"arrays that list no elements are limited to {MOST_UNLISTED:,} in all"
                raise self.source.error(name_position, cause)
            names = [f"{name}[{place + 1}]" for place in range(size)]
            value = Array([self.new_variable(each, kind, is_decision) for each in names])
        self.reader.names[name] = value
        if output is not None:
            self.document.outputs.append(self.output(name, kind, value, output))

    def array_size(self) -> int:
        scanner = self.scanner
        scanner.expect(ord("["), "'['")
        position = scanner.start
        if scanner.integer() != 1:
            raise self.source.error(position, "an array's indexes must start at 1")
        scanner.expect(DOTS, "'..'")
        size = scanner.integer()
        scanner.expect(ord("]"), "']'")
        scanner.expect_word("of")
        return max(size, 0)

    def base_type(self) -> i64:
        scanner = self.scanner
        self.domain = None
        if scanner.accept_word("bool"):
            return BOOL
        if scanner.accept_word("int"):
            return INT
        if scanner.accept_word("float"):
            return FLOAT
        if scanner.accept_word("set"):
            scanner.expect_word("of")
            if not scanner.accept_word("int") and not scanner.accept_word("float"):
                self.typed_value(SET | FLOAT, "a set's universe")
            return SET
        if scanner.kind == NAME and scanner.word not in self.reader.names:
            raise scanner.unexpected("a type, 'constraint' or 'solve'")
        position = scanner.start
        value = self.reader.value()
        if isinstance(value, float):
            return FLOAT
        if not isinstance(value, list) and not isinstance(value, range):
            raise self.mismatch(position, "a domain", SET, value)
        self.domain = value
        return INT

    def new_variable(self, name: str, kind: i64, is_decision: bool) -> FlatVar:
        is_boolean = kind & BOOL != 0
        x = self.program.new_var(0 if is_boolean else -INFINITY, 1 if is_boolean else INFINITY)
        x.is_boolean, x.is_decision = is_boolean, is_decision
        if not is_boolean:  # messages are about ranges, so a Boolean's name would only take memory
            x.name = name
        if self.domain is not None:
            confine(self.program, x, self.domain)
        return x

    def assigned(self, name: str, kind: i64, size: int) -> object:
        position = self.scanner.start
        wanted = kind | INT if kind == FLOAT else kind | FLOAT if kind == SET else kind
        value = self.typed_value(wanted if size < 0 else wanted | ARRAY, f"the value of {name}")
        items = value.items if isinstance(value, Array) else [value]
        if size >= 0 and len(items) != size:
            cause = f"{name} is declared with {size} elements, but is given {len(items)}"
            raise self.source.error(position, cause)
        if self.domain is not None:
            for item in items:
                if isinstance(item, FlatVar):
                    confine(self.program, item, self.domain)
                elif item not in self.domain:
                    self.program.fail()
        return value

    def output(self, name: str, kind: i64, value: object, annotation: Annotation) -> Output:
        if type_of(value) & ~(VAR | ARRAY | INT | BOOL):
            raise self.source.error(annotation.position, f"cannot print {name}: {NO_FLOATS}")
        if isinstance(value, Array) != (annotation.name == "output_array"):
            cause = "an array takes output_array, and a single variable output_var"
            raise self.source.error(annotation.position, cause)
        if not isinstance(value, Array):
            return Output(name, [term(value, self.program)], None, kind & BOOL != 0)
        given = annotation.arguments[0] if len(annotation.arguments) == 1 else None
        sets = given.items if isinstance(given, Array) else []
        ranges: list[range] = []
        size = 1
        for each in sets:
            each = range(1, 1) if each == [] else each
            if isinstance(each, range):
                ranges.append(each)
                size *= len(each)
        if not sets or len(ranges) != len(sets) or size != len(value.items):
            cause = f"output_array needs a list of ranges that span {len(value.items)} elements"
            raise self.source.error(annotation.position, cause)
        return Output(name, value.terms(self.program), ranges, kind & BOOL != 0)

    # Constraints and the goal

    def constraint(self) -> None:
        scanner = self.scanner
        self.program.origin = position = scanner.start
        name = scanner.name()
        candidates = self.predicates.get(name)
        if candidates is None:
            candidates = self.predicates[name] = variants_of(name, self.find_global)
        if not candidates:
            advice = f"; {NO_FLOATS}" if "float" in name else ""
            raise self.source.error(position, f"unknown constraint {name}{advice}")
        scanner.expect(ord("("), "'('")
        arguments: list[Any] = []
        types = candidates[0].types
        while scanner.kind != ord(")"):
            start, place = scanner.start, len(arguments)
            value = self.reader.value()
            if place < len(types):
                if not fits(value, types[place]):
                    raise self.mismatch(
                        start, f"argument {place + 1} of {name}", types[place], value
                    )
                value = converted(value, types[place], self.program)
            arguments.append(value)
            if not scanner.accept(ord(",")):
                break
        scanner.expect(ord(")"), "',' or ')'")
        self.poster.strength = "auto"
        while scanner.accept(COLONS):
            annotation = self.annotation()
            if annotation.name in STRENGTHS:
                self.poster.strength = STRENGTHS[annotation.name]
            else:
                self.pass_over(annotation)
        self.post(name, candidates, arguments, position)

    def post(self, name: str, candidates: list[Variant], given: list[Any], position: i64) -> None:
        poster = self.poster
        for variant in candidates:
            if len(variant.types) == len(given):
                poster.control = given.pop() if variant.has_control else None
                poster.is_reified = variant.is_reified
                try:
                    variant.post(poster, given)
                except ModelError as error:
                    raise self.source.error(position, f"in {name}, {error}") from None
                return
        cause = f"{name} takes {len(candidates[0].types)} arguments, not {len(given)}"
        raise self.source.error(position, cause)

    def goal(self) -> None:
        scanner, document = self.scanner, self.document
        while scanner.accept(COLONS):
            document.search.append(self.annotation())
        if scanner.accept_word("satisfy"):
            return
        if scanner.accept_word("maximize"):
            document.sign = -1
        elif not scanner.accept_word("minimize"):
            raise scanner.unexpected("'satisfy', 'minimize' or 'maximize'")
        self.program.origin = scanner.start
        objective = term(self.typed_value(VAR | INT | BOOL, "the objective"), self.program)
        document.objective = objective
        self.program.objectives.append(self.program.view(objective, document.sign, 0))
