"""Other people's files that the site needs: their hashes, public addresses and local copies."""

import hashlib
import io
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from typing import Any, NamedTuple

PYODIDE, ACE = "314.0.8", "1.45.2"
PYTHON, PLATFORM = "3.14", "pyemscripten_2026_0_wasm32"  # those of that Pyodide
PYODIDE_BYTES = 14_600_000  # unpacked, for the progress bar
CDN = "https://cdn.jsdelivr.net"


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
    Wheel(
        "networkx",
        "3.6.1",
        _PURE,
        "d47fbf302e7d9cbbb9e2555a0d267983d2aa476bac30e90dfbe5669bd57f3762",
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
# These are too large to download for a program that does not import them. Each has what it brings.
ON_DEMAND = {"numpy": [], "networkx": ["numpy"]}


class Archive(NamedTuple):
    """A package from npm. `members` has the hash of each file that the site takes from `folder`."""

    name: str
    version: str
    sha256: str
    folder: str
    members: dict[str, str]

    @property
    def file(self) -> str:
        return f"{self.name}-{self.version}.tgz"

    @property
    def requirement(self) -> str:
        return f"{self.name}@{self.version}"

    def address(self, member: str, *, is_local: bool) -> str:
        if is_local:
            return f"{self.name}-{self.version}/{member}"
        return f"{CDN}/npm/{self.requirement}/{self.folder}{member}"


PYODIDE_ARCHIVE = Archive(
    "pyodide",
    PYODIDE,
    "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb",
    "",
    {
        "pyodide.mjs": "1bb8cc14f9405aaa7cd4e00c12edd0a8539de9cc026618d6ee5a9663f367dc70",
        "pyodide.asm.mjs": "22514b8be6980e28a02c8b1d6387ce8dfe666fc4edf8d547cff5dce29ff4d972",
        "pyodide.asm.wasm": "e14d49ceca9b4a0e274ea918f3a898de2d3880b6e5573a6cfe1a2267ecc70329",
        "python_stdlib.zip": "2bd3394a145bfbbe5bbc9d9d6ab9136abbb986c6fef6c142b3a2962227aa5c28",
        "pyodide-lock.json": "5dc2fc119108bc148c7457dc86e7675b5c87e1cafd420b9c34c1eaef7b36c010",
    },
)
ACE_ARCHIVE = Archive(
    "ace-builds",
    ACE,
    "5260354a14533fa8e94572597b1ff53025b1bb0a9b2e25d50ecf2a01e57aa9e0",
    "src-min-noconflict/",
    {
        "ace.js": "6430923a29a3d30f94eb321700a56ec12cb8060270831632087d166bbac7aca9",
        "mode-python.js": "88eba07c61f5168ebef54323f6e2d31f7e129c05954ea6aa5a3b0a04a2b03aad",
        "ext-searchbox.js": "427ec52caf01e02536f8429adeb2baee82cdd122f2c25cf01663959734019773",
        "theme-github_dark.js": "e4eb84614dd42fa98f70f017e0353ac9df68e09f3a28ff817db06b58db4c6ab7",
        "theme-github_light_default.js": (
            "e3efc95cc037b3451dfe554741c14074a4b2ba8c8c618980f6af0686d190ae29"
        ),
    },
)
ARCHIVES = (PYODIDE_ARCHIVE, ACE_ARCHIVE)


def addresses(*, is_local: bool) -> dict[str, Any]:
    """The address and hash of each part. Local addresses are relative to the page's scripts."""
    pyodide, ace = (
        {
            member: {"address": archive.address(member, is_local=is_local), "sha256": sha256}
            for member, sha256 in archive.members.items()
        }
        for archive in ARCHIVES
    )
    settings: dict[str, Any] = {"pyodide": pyodide, "ace": list(ace.values()), "wheels": {}}
    distributed = ["micropip"]
    for wheel in WHEELS:
        pin = {"file": wheel.file, "sha256": wheel.sha256}
        if is_local:
            settings["wheels"][wheel.module] = pin | {"address": f"wheels/{wheel.file}"}
        elif wheel.module in NOT_IN_PYODIDE:
            settings["wheels"][wheel.module] = pin  # micropip finds the address
        else:
            distributed.append(wheel.module)
    if not is_local:
        address = f"{CDN}/pyodide/v{PYODIDE}/full/"
        settings["distribution"] = {"address": address, "wheels": distributed}
    return settings | {"onDemand": ON_DEMAND, "pyodideBytes": PYODIDE_BYTES}


def fetch(folder: Path) -> None:
    """Have npm and pip download into `folder` what it lacks. They install and run none of it."""
    folder.mkdir(parents=True, exist_ok=True)
    taken = set(os.listdir(folder))  # with links that lead nowhere, which a download would follow
    if archives := [each.requirement for each in ARCHIVES if each.file not in taken]:
        npm = shutil.which("npm")
        if npm is None:
            raise ValueError("fetching needs npm, which comes with Node.js, and it is not on PATH")
        _run("npm", [npm, "pack", "--loglevel=error", "--pack-destination=.", *archives], folder)
    if wheels := [each.requirement for each in WHEELS if each.file not in taken]:
        command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
        command += [f"--platform={PLATFORM}", f"--python-version={PYTHON}"]
        _run("pip", command + wheels, folder)


def _run(name: str, command: list[str], folder: Path) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise ValueError(f"{name} could not fetch the files: {done.stderr[-600:]}")


def local_copies(folder: Path) -> dict[str, bytes]:
    """The files for the site, out of a folder that `fetch` has filled."""
    names = [each.file for each in ARCHIVES] + [each.file for each in WHEELS]
    if missing := [name for name in names if not (folder / name).is_file()]:
        lacks = "Pyodide and the editor" if missing == names else ", ".join(missing)
        raise ValueError(
            f"{folder} lacks {lacks}: fill it by `unchoose playground --fetch {folder}`"
        )
    copies = {f"wheels/{each.file}": _checked(folder / each.file, each.sha256) for each in WHEELS}
    for archive in ARCHIVES:
        places = {
            f"package/{archive.folder}{member}": archive.address(member, is_local=True)
            for member in archive.members
        }
        for notice in ("LICENSE", "package.json"):  # Pyodide names its licence only in the second
            places[f"package/{notice}"] = archive.address(notice, is_local=True)
        packed = io.BytesIO(_checked(folder / archive.file, archive.sha256))
        with tarfile.open(fileobj=packed) as contents:
            for entry in contents:
                if entry.name in places and (content := contents.extractfile(entry)):
                    copies[places[entry.name]] = content.read()
    return copies


def _checked(file: Path, sha256: str) -> bytes:
    data = file.read_bytes()
    if (found := hashlib.sha256(data).hexdigest()) != sha256:
        raise ValueError(
            f"{file} is refused, since its SHA-256 hash is {found} and not the pinned {sha256}: "
            "delete it, and fetch it again"
        )
    return data
