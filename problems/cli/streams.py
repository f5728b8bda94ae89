"""Standard output and standard error, made safe to write to."""

import io
import locale
import os
import sys


def prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # closed by the shell
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            # Python writes UTF-8 in the C locale, though such a terminal may show only ASCII.
            plain = stream.isatty() and locale.getencoding() in ("ANSI_X3.4-1968", "US-ASCII")
            stream.reconfigure(encoding="ascii" if plain else None, errors="replace")


def complain(kind: str, message: str) -> None:
    """Write one line to standard error, whatever line breaks or escapes `message` holds."""
    from problems.files import shown

    print(f"unchoose: {kind}:", *map(shown, message.split()), file=sys.stderr, flush=True)
