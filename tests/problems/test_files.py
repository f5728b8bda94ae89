"""Decoding, which all the readers share."""

import io
import os
import pickle

import pytest

from problems import files

TEXT = "café 1\n\nb 2"
ENCODINGS = ["utf-8", "utf-8-sig", "latin-1", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


def numbered(text):
    return list(files.lines(text))


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_way_of_saving_reads_alike(tmp_path, encoding, newline):
    (tmp_path / "f").write_bytes(f"{TEXT}\n\x1a".replace("\n", newline).encode(encoding))
    assert files.read(tmp_path / "f", numbered)[:3] == [(1, "café 1"), (2, ""), (3, "b 2")]


def test_what_pasting_leaves_behind():
    assert numbered("```text\n\ufeff\uff14\u200b\u2026\n```") == [(1, ""), (2, "4..."), (3, "")]


def test_a_dash_is_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode("utf-16"))))
    assert files.read("-", str) == TEXT


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + b"x" * 20, "line 2: this is not a text file"),
        (bytes(100), "not a text file"),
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
