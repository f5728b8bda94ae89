"""Decoding, which all the readers share."""

import io
import os
import pickle
import subprocess
import sys
from itertools import product
from types import SimpleNamespace

import pytest

from problems import files

TEXT = "café 1\n\nb 2"
ENCODINGS = ["utf-8", "utf-8-sig", "latin-1", "utf-16", "utf-32"]


def numbered(text):
    return list(files.lines(text))


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_way_of_saving_reads_alike(tmp_path, encoding, newline):
    (tmp_path / "f").write_bytes(f"{TEXT}\n\x1a".replace("\n", newline).encode(encoding))
    assert files.read(tmp_path / "f", numbered)[:3] == [(1, "café 1"), (2, ""), (3, "b 2")]


@pytest.mark.parametrize("encoding", [*ENCODINGS, "cp1252"])
def test_short_texts_that_are_mostly_not_letters(tmp_path, encoding):
    bodies = ["1···\n··2·\n·3··\n···4", "· Q · ·\n· · · Q", "1 3 0 2", "." * 80 + "1", ",,2,\n,3,,"]
    bodies += [] if encoding == "latin-1" else [".Q..\n…Q\nQ…\n..Q.", "[“.Q..”, “...Q”]"]
    for title in ["", "# é\n", "# Größe\n", "Rätsel Nº 1 ©\n"]:
        for text in (title + body + end for body in bodies for end in ["", " "]):
            (tmp_path / "f").write_bytes(text.encode(encoding))
            assert files.read(tmp_path / "f", str) == text


def test_a_comment_in_another_code_page_does_no_harm(tmp_path):
    (tmp_path / "f").write_bytes("# für Jürgen\n1 3 0 2".encode("cp850"))
    assert files.read(tmp_path / "f", numbered)[1] == (2, "1 3 0 2")


@pytest.mark.parametrize(
    "tag", ['<?xml version="1.0" encoding="koi8-r"?>', '<meta charset="shift_jis"> &amp;']
)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "latin-1"])
def test_neither_a_tag_nor_an_installed_detector_has_a_say(tmp_path, monkeypatch, tag, encoding):
    detector = SimpleNamespace(detect=lambda _: {"encoding": "cp1251"})
    monkeypatch.setattr("bs4.dammit.chardet_module", detector)
    text = f"{tag}\nGröße" + ("\x81" if encoding == "latin-1" else "")  # cp1252 lacks that byte
    (tmp_path / "f").write_bytes(text.encode(encoding))
    assert files.read(tmp_path / "f", str) == text


def test_a_command_that_reads_no_file_loads_no_decoder():
    script = """import sys; from problems.cli.app import run
run(["queens", "count", "4"]); sys.exit("bs4" in sys.modules)"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_an_escape_in_a_name_is_spelled_out():
    with pytest.raises(files.FileError, match=r"^a\\x1b\[2J\\n\\x9bé: "):
        files.read("a\x1b[2J\n\x9bé", str)


def test_what_pasting_leaves_behind():
    assert numbered("```text\n\ufeff\uff14\u200b\u2026\n```") == [(1, ""), (2, "4..."), (3, "")]


def test_a_dash_is_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode("utf-16"))))
    assert files.read("-", str) == TEXT


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + b"x" * 20, "line 2: .*binary"),
        (bytes(100), "binary"),
        (TEXT.encode("utf-16-le"), "UTF-16 .*no byte order mark.*save it as UTF-8"),
        ("北京 上海".encode("utf-16-be"), "UTF-16 .*no byte order mark"),
        (b"", "empty"),
        ("".encode("utf-8-sig"), "empty"),
        (TEXT.encode("utf-16")[:-1], "cut short"),
    ],
)
def test_binary_files(tmp_path, data, cause):
    (tmp_path / "f").write_bytes(data)
    with pytest.raises(files.FileError, match=f"f: .*{cause}"):
        files.read(tmp_path / "f", str)


def test_files_that_cannot_be_opened(tmp_path):
    with pytest.raises(files.FileError, match="absent: No such file") as caught:
        files.read(tmp_path / "absent", str)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    with pytest.raises(files.FileError, match=r"directory|denied"):
        files.read(tmp_path, str)


def test_a_huge_file_is_refused(tmp_path):
    (tmp_path / "f").touch()
    os.truncate(tmp_path / "f", files.MOST_BYTES + 1)
    with pytest.raises(files.FileError, match="limit of 16 MiB"):
        files.read(tmp_path / "f", str)


@pytest.mark.parametrize("field", ["7", "07", "+7", "7.0"])
def test_spellings_of_a_number(field):
    assert files.integer(field, "it", 0, 9, 1) == 7


@pytest.mark.parametrize("field", ["7.5", "7.000", "1_0", "-1", "100", "x", "9" * 5000])
def test_what_is_no_such_number(field):
    with pytest.raises(files.FileError, match=r"^line 3: it must be .* 0 to 99, not .{3,40}$"):
        files.integer(field, "it", 0, 99, 3)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_is_read_as_itself_however_unlike_prose(tmp_path, encoding):
    for queen, empty, between in product("Q♛", "._·□", ["", " ", "│", "\xa0", "\u200b"]):
        text = "\n".join([between.join([empty, queen, empty, empty])] * 4)
        (tmp_path / "f").write_bytes(text.encode(encoding))
        assert files.read(tmp_path / "f", str) == text


def test_a_terminals_colours_are_dropped(tmp_path):
    (tmp_path / "f").write_text("\x1b[1;31m1\x1b[0m 3 0 2")
    assert files.read(tmp_path / "f", str) == "1 3 0 2"
