"""Reads FlatZinc's items, and checks their names and types."""

from typing import Any, Final, final

from mypy_extensions import i64

from csp.engine.clock import Clock
from csp.engine.errors import ModelError
from csp.flatzinc.compiled.expressions import Expressions
from csp.flatzinc.compiled.predicates import Predicate, overloads
from csp.flatzinc.compiled.program import Annotation, Item, Output, Program
from csp.flatzinc.compiled.scanner import COLONS, DOTS, END, NAME, Scanner
from csp.flatzinc.compiled.values import (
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
    type_of,
)
from csp.flatzinc.compiled.variables import UNBOUNDED, Variable
from csp.flatzinc.source import Source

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
# What the MiniZinc compiler notes for itself.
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
    def __init__(self, source: Source) -> None:
        self.source: Final = source
        self.scanner: Final = Scanner(source)
        self.expressions: Final = Expressions(self.scanner)
        self.program: Final = Program(source)
        self.predicates: Final[dict[str, list[Predicate]]] = {}
        self.remarks: Final[set[str]] = set()
        self.unlisted = 0
        self.domain: range | list[int] | None = None  # of the type that was read last

    def parse(self, clock: Clock) -> Program:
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
        return self.program

    def annotation(self) -> Annotation:
        position = self.scanner.start
        name = self.scanner.name()
        return Annotation(name, self.expressions.annotation_arguments(), position)

    def pass_over(self, annotation: Annotation) -> None:
        if annotation.name not in self.remarks:
            self.remarks.add(annotation.name)
            if not annotation.name.startswith(REMARKS):
                self.program.ignored[annotation.name] = annotation.position

    def typed_value(self, wanted: i64, subject: str) -> object:
        position = self.scanner.start
        value = self.expressions.value()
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
        name_position = scanner.start
        name = scanner.name()
        if name in self.expressions.names:
            raise self.source.error(name_position, f"{name} is already declared")
        if kind == VAR | FLOAT:
            raise self.source.error(position, f"{name} is a float variable, but {NO_FLOATS}")
        if kind == VAR | SET:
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
        self.expressions.names[name] = value
        if output is not None:
            self.program.outputs.append(self.output(name, value, output))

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
        if scanner.kind == NAME and scanner.word not in self.expressions.names:
            raise scanner.unexpected("a type, 'constraint' or 'solve'")
        position = scanner.start
        value = self.expressions.value()
        if isinstance(value, float):
            return FLOAT
        if not isinstance(value, list) and not isinstance(value, range):
            raise self.mismatch(position, "a domain", SET, value)
        self.domain = value
        return INT

    def new_variable(self, name: str, kind: i64, is_decision: bool) -> Variable:
        if kind & BOOL:
            variable = Variable(name, 0, 1, True)
        else:
            variable = Variable(name, -UNBOUNDED, UNBOUNDED, False)
            if self.domain is not None:
                variable.confine(self.domain)
        variable.is_decision = is_decision
        self.program.variables.append(variable)
        return variable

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
                if isinstance(item, Variable):
                    item.confine(self.domain)
                elif item not in self.domain:
                    self.program.is_impossible = True
        return value

    def output(self, name: str, value: object, annotation: Annotation) -> Output:
        if type_of(value) & ~(VAR | ARRAY | INT | BOOL):
            raise self.source.error(annotation.position, f"cannot print {name}: {NO_FLOATS}")
        if isinstance(value, Array) != (annotation.name == "output_array"):
            cause = "an array takes output_array, and a single variable output_var"
            raise self.source.error(annotation.position, cause)
        if not isinstance(value, Array):
            return Output(name, [self.program.term(value)], None)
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
        return Output(name, value.terms(self.program), ranges)

    # Constraints and the goal

    def constraint(self) -> None:
        scanner = self.scanner
        position = scanner.start
        name = scanner.name()
        candidates = self.predicates.get(name)
        if candidates is None:
            candidates = self.predicates[name] = overloads(name)
        if not candidates:
            advice = f"; {NO_FLOATS}" if "float" in name else ""
            raise self.source.error(position, f"unknown constraint {name}{advice}")
        scanner.expect(ord("("), "'('")
        arguments: list[Any] = []
        types = candidates[0].types
        while scanner.kind != ord(")"):
            start, place = scanner.start, len(arguments)
            value = self.expressions.value()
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
        item = self.item(name, candidates, arguments, position)
        while scanner.accept(COLONS):
            annotation = self.annotation()
            if annotation.name in STRENGTHS:
                item.strength = STRENGTHS[annotation.name]
            else:
                self.pass_over(annotation)
        self.program.items.append(item)

    def item(self, name: str, candidates: list[Predicate], given: list[Any], position: i64) -> Item:
        for predicate in candidates:
            if len(predicate.types) == len(given):
                control = given.pop() if predicate.has_control else None
                try:
                    item = predicate.make(given)
                except ModelError as error:
                    raise self.source.error(position, f"in {name}, {error}") from None
                item.control, item.is_reified = control, predicate.is_reified
                item.position = position
                return item
        cause = f"{name} takes {len(candidates[0].types)} arguments, not {len(given)}"
        raise self.source.error(position, cause)

    def goal(self) -> None:
        scanner, program = self.scanner, self.program
        while scanner.accept(COLONS):
            program.search.append(self.annotation())
        if scanner.accept_word("satisfy"):
            return
        if scanner.accept_word("maximize"):
            program.sign = -1
        elif not scanner.accept_word("minimize"):
            raise scanner.unexpected("'satisfy', 'minimize' or 'maximize'")
        program.objective = program.term(self.typed_value(VAR | INT | BOOL, "the objective"))
