"""Cuts FlatZinc into tokens, looking at each character once."""

from typing import Final, final

from mypy_extensions import i64

from csp.engine.intvar import INTEGER_LIMIT
from csp.flatzinc.source import Source

# A token of one character is known by that character's code.
END: Final[i64] = 0
NAME: Final[i64] = 1
INTEGER: Final[i64] = 2
FLOAT: Final[i64] = 3
STRING: Final[i64] = 4
DOTS: Final[i64] = 5
COLONS: Final[i64] = 6

OTHER: Final[i64] = 0
BLANK: Final[i64] = 1
MARK: Final[i64] = 2
DIGIT: Final[i64] = 3
LETTER: Final[i64] = 4


def _classes() -> bytes:
    classes = [OTHER] * 128
    letters = "abcdefghijklmnopqrstuvwxyz"
    for kind, members in (
        (BLANK, " \t\r\n\f\v"),
        (MARK, "()[]{},;:="),
        (DIGIT, "0123456789"),
        (LETTER, letters + letters.upper() + "_"),
    ):
        for member in members:
            classes[ord(member)] = kind
    return bytes(classes)


CLASSES: Final = _classes()


@final
class Scanner:
    """Holds the current token: its `kind`, where it starts, and its `word` or `number`."""

    def __init__(self, source: Source) -> None:
        self.source: Final = source
        self.text: Final = source.text
        self.kind: i64 = END
        self.start: i64 = 0
        self.end: i64 = 0
        self.word = ""
        self.number = 0
        self.advance()

    def code(self, place: i64) -> i64:
        return ord(self.text[place])

    def class_at(self, place: i64) -> i64:
        code = self.code(place)
        if code >= 128:
            return OTHER
        return CLASSES[code]

    def token(self) -> str:
        return self.text[self.start : self.end]

    def advance(self) -> None:
        place = self.end
        while True:
            kind = self.class_at(place)
            if kind == BLANK:
                place += 1
            elif kind == OTHER and self.code(place) == ord("%"):
                while self.code(place) not in (ord("\n"), ord("\r"), 0):
                    place += 1
            else:
                break
        self.start, self.end = place, place + 1
        code = self.code(place)
        if kind == LETTER:
            self.kind, self.end = NAME, self.word_end(place)
            self.word = self.token()
        elif kind == MARK:
            self.kind = code
            if code == ord(":") and self.code(place + 1) == code:
                self.kind, self.end = COLONS, place + 2
        elif kind == DIGIT:
            self.scan_number(place, 1)
        elif code == ord("-") and self.class_at(place + 1) == DIGIT:
            self.scan_number(place + 1, -1)
        elif code == ord(".") and self.code(place + 1) == code:
            self.kind, self.end = DOTS, place + 2
        elif code == ord('"'):
            self.scan_string(place + 1)
        elif place == len(self.text) - 1:
            self.kind, self.end = END, place
        else:
            raise self.source.error(place, f"unexpected character {self.text[place]!r}")

    def word_end(self, place: i64) -> i64:
        text, classes = self.text, CLASSES  # most of a file is names, so this is `class_at` inlined
        while True:
            code: i64 = ord(text[place])
            if code >= 128 or classes[code] < DIGIT:
                return place
            place += 1

    def scan_number(self, first: i64, sign: int) -> None:
        place, number = first, 0
        while self.class_at(place) == DIGIT:
            if number <= INTEGER_LIMIT:
                digit: int = self.code(place) - ord("0")
                number = 10 * number + digit
            place += 1
        self.kind, self.end = INTEGER, place
        if self.code(place) == ord(".") and self.class_at(place + 1) == DIGIT:
            self.scan_float(place + 1)
        elif self.code(place) in (ord("e"), ord("E")):
            self.scan_float(place)
        elif self.class_at(place) == LETTER:
            number = self.scan_other_base(first)
        if self.kind == INTEGER and number > INTEGER_LIMIT:
            cause = f"{self.found()} is too large: integers are limited to 2**60 in size"
            raise self.source.error(self.start, cause)
        self.number = sign * number

    def scan_other_base(self, first: i64) -> int:
        self.end = self.word_end(first)
        digits = self.text[first : self.end]
        if digits.startswith(("0x", "0o")) and "_" not in digits:
            try:
                return int(digits, 0)
            except ValueError:
                pass
        raise self.source.error(self.start, f"{self.found()} is not a number")

    def scan_float(self, place: i64) -> None:
        place = self.word_end(place)
        if self.text[place - 1] in "eE" and self.text[place] in "+-":
            place = self.word_end(place + 1)
        self.kind, self.end = FLOAT, place
        try:
            float(self.token())
        except ValueError:
            raise self.source.error(self.start, f"{self.found()} is not a number") from None

    def scan_string(self, place: i64) -> None:
        is_escaped = False
        while is_escaped or self.code(place) != ord('"'):
            if self.code(place) in (ord("\n"), 0):
                raise self.source.error(self.start, "this string does not end on its line")
            is_escaped = not is_escaped and self.code(place) == ord("\\")
            place += 1
        self.kind, self.end = STRING, place + 1

    # Taking tokens

    def accept(self, kind: i64) -> bool:
        if self.kind != kind:
            return False
        self.advance()
        return True

    def accept_word(self, word: str) -> bool:
        return self.kind == NAME and self.word == word and self.accept(NAME)

    def expect(self, kind: i64, wanted: str) -> None:
        if not self.accept(kind):
            raise self.unexpected(wanted)

    def expect_word(self, word: str) -> None:
        if not self.accept_word(word):
            raise self.unexpected(f"'{word}'")

    def name(self) -> str:
        word = self.word
        self.expect(NAME, "a name")
        return word

    def integer(self) -> int:
        number = self.number
        self.expect(INTEGER, "an integer")
        return number

    def found(self) -> str:
        token = self.token()
        if not token:
            return "the end of the file"
        return f"'{token}'" if len(token) <= 40 else f"'{token[:40]}...'"

    def unexpected(self, wanted: str) -> Exception:
        return self.source.error(self.start, f"expected {wanted}, but found {self.found()}")
