"""A kept object is used again only if compiling would give the same one."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from building import objects

pytestmark = pytest.mark.skipif(not shutil.which("cc"), reason="needs gcc or clang")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("main.c").write_text("#include <outer.h>\nint main(void) { return BASE + EXTRA; }\n")
    Path("include").mkdir()
    Path("include/outer.h").write_text('#include "inner.h"\n')
    Path("include/inner.h").write_text("#define BASE 1\n#ifndef EXTRA\n#define EXTRA 0\n#endif\n")


def built(*command, include="include"):
    return objects.object_of("main.c", list(command or ["cc"]), [include])


def exit_code(kept):
    subprocess.run(["cc", kept, "-o", "main"], check=True)
    return subprocess.run("./main").returncode


def edit(name, old, new):
    """Change a file but not its time, which must not be trusted."""
    before = os.stat(name)
    Path(name).write_text(Path(name).read_text().replace(old, new))
    os.utime(name, ns=(before.st_atime_ns, before.st_mtime_ns))


def write_compiler(line):
    Path("compiler").write_text(f"#!/bin/sh\n{line}\n")
    Path("compiler").chmod(0o755)


def test_a_comment_or_a_moved_header_compiles_nothing(capsys):
    first = built()
    assert capsys.readouterr().out == "compiling main.c\n"
    edit("main.c", "int main", "/* a comment */\nint main")
    os.rename("include", "elsewhere")
    assert built(include="elsewhere") == first
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("name", "old", "new"), [("main.c", "BASE", "2"), ("include/inner.h", "1", "2")]
)
def test_an_edit_takes_effect(name, old, new):
    assert exit_code(built()) == 1
    edit(name, old, new)
    assert exit_code(built()) == 2


def test_other_flags_take_effect():
    assert exit_code(built()) == 1
    assert exit_code(built("cc", "-DEXTRA=2")) == 3
    assert built("cc", "-O2").read_bytes() != built("cc", "-O2", "-fno-ident").read_bytes()


def test_another_compiler_of_the_same_name_compiles_again():
    write_compiler('exec cc "$@"')
    first = built("./compiler").read_bytes()
    write_compiler('exec cc -g1 "$@"')
    assert built("./compiler").read_bytes() != first


def test_a_compiler_that_dies_leaves_no_object():
    write_compiler('cc "$@"; case "$*" in *" -c "*) exit 1;; esac')
    with pytest.raises(subprocess.CalledProcessError):
        built("./compiler")
    assert list(objects.FOLDER.iterdir()) == []


def test_an_edit_during_a_build_is_not_kept_as_the_earlier_source():
    source = Path("main.c").read_text()
    Path("edited").write_text("int main(void) { return 9; }\n")
    write_compiler('case "$*" in *" -c "*) [ -e edited ] && mv edited main.c;; esac; exec cc "$@"')
    assert exit_code(built("./compiler")) == 9
    Path("main.c").write_text(source)
    assert exit_code(built("./compiler")) == 1


def test_only_objects_long_unused_are_removed():
    used, unused = built(), built("cc", "-O1")
    for kept in (used, unused):
        os.utime(kept, (0, 0))
    built()
    objects.remove_unused()
    assert list(objects.FOLDER.iterdir()) == [used]
