"""Other people's files that the site needs: their versions, public addresses and local copies."""

import hashlib
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from typing import Any, NamedTuple

PYODIDE, ACE = "314.0.8", "1.45.2"
PYTHON, PLATFORM = "3.14", "pyemscripten_2026_0_wasm32"  # those of that Pyodide
PYODIDE_BYTES = 13_500_000  # unpacked, for the progress bar


class Wheel(NamedTuple):
    module: str
    version: str
    tags: str
    sha256: str

    @property
    def file(self) -> str:
        return f"{self.module}-{self.version}-{self.tags}.whl"

    @property
    def requirement(self) -> str:
        return f"{self.module}=={self.version}"


_PURE, _WASM = "py3-none-any", f"cp314-cp314-{PLATFORM}"
WHEELS = (
    Wheel(
        "librt", "0.17.0", _WASM, "b3132402abc0063823c91012bb74ae02787c8f77086e659f9b41655d3ef18b71"
    ),
    Wheel(
        "mypy_extensions",
        "1.2.0",
        _PURE,
        "993e7a20aa5671eb41a7132cf555af30062da99729601601b9a8382b11cae768",
    ),
    Wheel(
        "typing_extensions",
        "4.16.0",
        _PURE,
        "481caa481374e813c1b176ada14e97f1f67a4539ce9cfeb3f350d78d6370c2e8",
    ),
    Wheel(
        "beautifulsoup4",
        "4.15.0",
        _PURE,
        "d6f88de62e1d4e38ecb1077eb9724cd0eff29d2a08ca16a401e9b9e93f117cf9",
    ),
    Wheel(
        "soupsieve",
        "4.1.6",
        _PURE,
        "85558f511c7d71e6695637939f3ff5997d54100abeca44df0d02903fe9368808",
    ),
    Wheel(
        "cloudpickle",
        "3.1.3",
        _PURE,
        "1654f4f18e416447210a63c5c25a135d65a292156aa5fa519dfa4baf7726dddb",
    ),
    # No earlier NumPy has a wheel for WebAssembly on PyPI.
    Wheel(
        "numpy",
        "2.6.0rc1",
        _WASM,
        "e716de8a724cf127b8a0accf200d13cc1f985021dfa99894085ea60c16755da8",
    ),
)
# Pyodide's own librt is too old. A site without local copies takes the other wheels from Pyodide.
NOT_IN_PYODIDE = {"librt", "mypy_extensions"}

_PYODIDE_FILES = ("pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json", "package.json")
_PYODIDE_MODULES = ("pyodide", "pyodide.asm")
_ACE_FILES = (
    "ace.js",
    "mode-python.js",
    "ext-searchbox.js",
    "theme-github_light_default.js",
    "theme-github_dark.js",
)
# For each archive from npm, the files that the site takes: their place there, and in the archive.
_ARCHIVES = {
    f"pyodide-{PYODIDE}.tgz": {
        **{f"pyodide-{PYODIDE}/{name}": name for name in _PYODIDE_FILES},
        # Many web hosts do not know that .mjs is JavaScript, and a browser then refuses it.
        **{f"pyodide-{PYODIDE}/{name}.js": f"{name}.mjs" for name in _PYODIDE_MODULES},
    },
    f"ace-builds-{ACE}.tgz": {
        **{f"ace-{ACE}/{name}": f"src-min-noconflict/{name}" for name in _ACE_FILES},
        f"ace-{ACE}/LICENSE": "LICENSE",
    },
}


def addresses(*, is_local: bool) -> dict[str, Any]:
    """Where the page finds each part. Local addresses are relative to the page's scripts."""
    if is_local:
        return {
            "pyodide": f"pyodide-{PYODIDE}/",
            "pyodideSuffix": ".js",
            "ace": f"ace-{ACE}/",
            "wheels": {each.module: [f"wheels/{each.file}", each.sha256] for each in WHEELS},
        }
    return {
        "pyodide": f"https://cdn.jsdelivr.net/pyodide/v{PYODIDE}/full/",
        "pyodideSuffix": ".mjs",
        "ace": f"https://cdn.jsdelivr.net/npm/ace-builds@{ACE}/src-min-noconflict/",
        "fromMicropip": [each.requirement for each in WHEELS if each.module in NOT_IN_PYODIDE],
        "fromPyodide": [each.module for each in WHEELS if each.module not in NOT_IN_PYODIDE],
    }


def fetch(folder: Path) -> None:
    """Have npm and pip download into `folder` what it lacks. They install and run none of it."""
    folder.mkdir(parents=True, exist_ok=True)
    if not all((folder / name).exists() for name in _ARCHIVES):
        npm = shutil.which("npm")
        if npm is None:
            raise ValueError("fetching needs npm, which comes with Node.js, and it is not on PATH")
        packages = [f"pyodide@{PYODIDE}", f"ace-builds@{ACE}"]
        _run("npm", [npm, "pack", "--loglevel=error", "--pack-destination=.", *packages], folder)
    if wanted := [each for each in WHEELS if not (folder / each.file).exists()]:
        command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
        command += [f"--platform={PLATFORM}", f"--python-version={PYTHON}"]
        _run("pip", command + [each.requirement for each in wanted], folder)


def _run(name: str, command: list[str], folder: Path) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise ValueError(f"{name} could not fetch the files: {done.stderr[-600:]}")


def local_copies(folder: Path) -> dict[str, bytes]:
    """The files for the site, out of a folder that `fetch` has filled."""
    names = [*_ARCHIVES, *(each.file for each in WHEELS)]
    if missing := [name for name in names if not (folder / name).is_file()]:
        lacks = "Pyodide and the editor" if missing == names else ", ".join(missing)
        raise ValueError(
            f"{folder} lacks {lacks}: fill it by `unchoose playground --fetch {folder}`"
        )
    copies = {}
    for name, members in _ARCHIVES.items():
        try:
            with tarfile.open(folder / name) as archive:
                for place, member in members.items():
                    content = archive.extractfile(f"package/{member}")
                    assert content is not None
                    copies[place] = content.read()
        except (tarfile.TarError, EOFError, KeyError):
            raise _damaged(folder / name) from None
    for wheel in WHEELS:
        data = copies[f"wheels/{wheel.file}"] = (folder / wheel.file).read_bytes()
        if hashlib.sha256(data).hexdigest() != wheel.sha256:
            raise _damaged(folder / wheel.file)
    return copies


def _damaged(file: Path) -> ValueError:
    return ValueError(f"{file} is damaged: delete it, and fetch it again")
