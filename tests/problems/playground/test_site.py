"""Writing and serving the playground's site."""

import hashlib
import http.client
import json
import sys
import threading
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from problems.cli.app import run as unchoose
from problems.playground import building, parts
from problems.playground.serving import loopback_server
from problems.playground.writing import RECORD, write_site

ROOT = Path(__file__).parents[3]
SCRIPT = f"{building.INNER}/scripts/a.js"


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_the_site_holds_the_source_and_pinned_addresses(tmp_path):
    assert unchoose(["playground", "--to", str(tmp_path)]) == 0
    with zipfile.ZipFile(tmp_path / building.INNER / "unchoose.zip") as package:
        names = package.namelist()
        assert package.read("csp/engine/store.py") == (ROOT / "csp/engine/store.py").read_bytes()
    assert "csp/study/page/page.html" in names
    assert [name for name in names if name.endswith((".so", ".pyd", ".pyc"))] == []
    settings = json.loads((tmp_path / building.INNER / "settings.json").read_text())
    for part in settings["pyodide"].values():
        assert f"/pyodide@{parts.PYODIDE}/" in part["address"]
    for part in settings["ace"]:
        assert f"/ace-builds@{parts.ACE}/" in part["address"]


def test_the_pinned_wheels_are_versions_that_the_project_accepts():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    needs = {
        each.name.replace("-", "_"): each for each in map(Requirement, project["dependencies"])
    }
    needs["soupsieve"] = Requirement("soupsieve>=1.6.1")  # as Beautiful Soup asks
    for wheel in parts.WHEELS:
        assert needs[wheel.module].specifier.contains(wheel.version, prereleases=True)


def test_writing_again_replaces_only_its_own_unchanged_files(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    write_site({SCRIPT: b"1", "index.html": b"old"}, tmp_path)
    write_site({SCRIPT: b"2", "index.html": b"new"}, tmp_path)
    assert (tmp_path / "index.html").read_text() == "new"
    (tmp_path / "index.html").write_text("edited")
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=r"index\.html would be lost"):
        write_site({SCRIPT: b"3", "index.html": b"newer"}, tmp_path)
    assert contents(tmp_path) == before
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    "record",
    [b"my notes", b"", b"\xff\xfe", hashlib.sha256(b"my page").hexdigest().encode()],
)
def test_a_record_that_is_someone_elses_is_refused(record, tmp_path):
    (tmp_path / building.INNER).mkdir()
    (tmp_path / RECORD).write_bytes(record)
    (tmp_path / "index.html").write_bytes(b"my page")
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=r"written\.txt would be lost"):
        write_site({SCRIPT: b"1", "index.html": b"new"}, tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("place", [RECORD, SCRIPT, building.INNER, f"{building.INNER}/scripts"])
@pytest.mark.parametrize("obstacle", ["link", "dangling link", "wrong kind"])
def test_nothing_is_written_through_a_link_or_past_an_obstacle(place, obstacle, tmp_path):
    site, elsewhere = tmp_path / "site", tmp_path / "elsewhere"
    write_site({SCRIPT: b"1"}, site)
    (site / place).rename(elsewhere)
    if obstacle != "wrong kind":
        (site / place).symlink_to(elsewhere if obstacle == "link" else tmp_path / "nothing")
    elif elsewhere.is_dir():
        (site / place).write_text("mine")
    else:
        (site / place).mkdir()
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=f"{Path(place).name} would be lost"):
        write_site({"index.html": b"new", SCRIPT: b"2"}, site)
    assert contents(tmp_path) == before


def test_a_backup_made_of_hard_links_keeps_its_content(tmp_path):
    write_site({SCRIPT: b"1"}, tmp_path)
    (tmp_path / "backup").hardlink_to(tmp_path / SCRIPT)
    write_site({SCRIPT: b"2"}, tmp_path)
    assert [(tmp_path / name).read_bytes() for name in ("backup", SCRIPT)] == [b"1", b"2"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--to .", "index.html would be lost"),
        ("--to index.html", "index.html"),
        ("--to site --local nowhere", "--fetch nowhere"),
        ("--to site --port 1", "--port is for serving"),
        ("--to site --fetch parts", "--fetch goes alone"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(building, "_package", bytes)  # only to save time
    (tmp_path / "index.html").write_text("a teacher's own")
    assert unchoose(["playground", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert contents(tmp_path) == {tmp_path / "index.html": b"a teacher's own"}


def test_the_server_gives_only_the_site_and_only_on_loopback():
    with loopback_server({"index.html": b"page", "a/b.wasm": b"code"}, 0) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

        def get(path):
            connection = http.client.HTTPConnection(*server.server_address)
            connection.request("GET", path)
            with connection.getresponse() as answer:
                return answer.status, answer.getheader("Content-Type"), answer.read()

        assert server.server_address[0] == "127.0.0.1"
        assert get("/")[2] == b"page"
        assert get("/a/b.wasm?1") == (200, "application/wasm", b"code")
        assert get("/README.md")[0] == 404
        if sys.platform != "win32":  # which lets two servers share a port
            with pytest.raises(ValueError, match="choose another with --port"):
                loopback_server({}, server.server_port)
        server.shutdown()


@pytest.mark.parametrize("wrong", [*parts.ARCHIVES, parts.WHEELS[0]], ids=lambda each: each.file)
@pytest.mark.parametrize("option", ["--fetch", "--local"])
def test_a_part_that_is_not_the_pinned_one_is_refused(wrong, option, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(parts, "WHEELS", [wrong] if wrong in parts.WHEELS else [])
    monkeypatch.setattr(parts, "ARCHIVES", [wrong] if wrong in parts.ARCHIVES else [])
    (tmp_path / wrong.file).write_bytes(b"something else")
    to = ["--to", str(tmp_path / "site")] if option == "--local" else []
    assert unchoose(["playground", option, str(tmp_path), *to]) == 2
    assert f"{wrong.file} is refused, since its SHA-256" in capsys.readouterr().err
    assert contents(tmp_path) == {tmp_path / wrong.file: b"something else"}
