"""Explains and mends the characters that slides, PDFs and web pages put into pasted code."""

import re
import unicodedata

TAB_STOP = 4  # as the editor shows a tab
SINGLE, DOUBLE = "\u2018\u2019\u201a", "\u201c\u201d\u201e"  # curly quotes
PLAIN = dict.fromkeys(SINGLE, "'") | dict.fromkeys(DOUBLE, '"')
PLAIN |= {"\u2212": "-", "\u00d7": "*", "\u2217": "*", "≤": "<=", "≥": ">=", "≠": "!="}
BY_CATEGORY = {"Zs": " ", "Zl": "\n", "Zp": "\n", "Cf": "", "Pd": "-"}  # Unicode's categories
PIECES = re.compile(
    rf"""
      (?P<kept> \#.* | (?P<mark> '{{3}} | "{{3}} ) (?s: \\. | [^\\] )*? (?P=mark)
        | ' (?: \\[\s\S] | [^\\'\n] )* ' | " (?: \\[\s\S] | [^\\"\n] )* " )
    | (?P<quoted> [{SINGLE}] [^{SINGLE}'\n]* [{SINGLE}'] | [{DOUBLE}] [^{DOUBLE}"\n]* [{DOUBLE}"] )
    | ^ [^\S\n]+ | [^\x00-\x7f]
    """,
    re.MULTILINE | re.VERBOSE,
)


def explain_pasting(error: SyntaxError, source: str) -> dict[str, str]:
    """If pasting is to blame: the error's `text` in plain words, and the `mended` program."""
    mended = PIECES.sub(_mend, source)
    named = re.match(r"invalid .*character .*U\+([0-9A-F]+)", error.msg)
    if named and _plain(character := chr(int(named[1], 16))) != character:
        plain = _plain(character)
        looks = f"looks like {plain}" if plain.strip() else "cannot be seen"
        looks = "looks like a space" if plain == " " else looks
        text = (
            f"this line holds the character “{unicodedata.name(character).lower()}” "
            f"(U+{named[1]}), which {looks} but is not Python. "
            "Such characters come with code that is pasted from slides, a PDF or a web page."
        )
    elif isinstance(error, IndentationError) and _mixes_tabs_and_spaces(source):
        text = f"{error.msg}. Tabs and spaces look alike, and this program is indented with both."
    else:
        return {}
    return {"text": f"{type(error).__name__}: {text}", "mended": "" if mended == source else mended}


def _mixes_tabs_and_spaces(source: str) -> bool:
    indents = (piece[0] for piece in PIECES.finditer(source) if piece[0].isspace())
    return {" ", "\t"} <= set("".join(indents))


def _mend(piece: re.Match[str]) -> str:
    """Any character is right in a comment or between quotes."""
    text = piece[0]
    if piece["kept"]:
        return text
    if piece["quoted"]:
        return _plain(text[0]) + text[1:-1] + _plain(text[-1])
    return "".join(map(_plain, text)).expandtabs(TAB_STOP)


def _plain(character: str) -> str:
    if unicodedata.decomposition(character).startswith("<wide>") and not character.isalnum():
        return unicodedata.normalize("NFKC", character)  # the punctuation of East Asian keyboards
    return PLAIN.get(character, BY_CATEGORY.get(unicodedata.category(character), character))
