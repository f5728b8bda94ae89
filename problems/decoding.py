"""Finds the encoding of a text file. It stands apart because Beautiful Soup is slow to import."""

from bs4 import UnicodeDammit


def decoded(data: bytes) -> str:
    # A byte order mark decides first. Latin-1 takes any bytes, so the library never goes on to
    # guess from a <meta> tag, or with whichever detector happens to be installed.
    return UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup or ""
