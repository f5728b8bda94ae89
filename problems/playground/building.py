"""Puts the site together."""

import hashlib
import io
import json
import tomllib
import zipfile
from pathlib import Path

from problems.playground import parts

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
INNER = "unchoose-playground"  # everything but index.html lies in this folder
NOT_FOR_BROWSERS = {".so", ".pyd", ".pyc", ".c", ".h", ".pyi"}


def examples() -> list[dict[str, str]]:
    return list(tomllib.loads((HERE / "site/examples.toml").read_text("utf-8"))["example"])


def site_files(local: Path | None = None) -> dict[str, bytes]:
    """Each file by its path. Without a `local` folder, the page asks public addresses for more."""
    inner = {} if local is None else parts.local_copies(local)
    for pattern in ("*.js", "*.css"):
        inner |= {file.name: file.read_bytes() for file in (HERE / "site").glob(pattern)}
    inner["theme.css"] = (ROOT / "csp/study/page/theme.css").read_bytes()
    inner["unchoose.zip"] = _package()
    settings = parts.addresses(is_local=local is not None)
    settings["examples"] = examples()
    settings["worker"] = _part("worker.js", inner)
    settings["wheels"]["unchoose"] = _part("unchoose.zip", inner)
    inner["settings.json"] = json.dumps(settings, indent=1).encode()
    files = {f"{INNER}/{name}": data for name, data in inner.items()}
    return files | {"index.html": (HERE / "site/index.html").read_bytes()}


def _package() -> bytes:
    """The source that is installed here. With no dates in it, equal source gives equal bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for file in sorted(
            each for name in ("csp", "problems") for each in (ROOT / name).rglob("*")
        ):
            path = file.relative_to(ROOT)
            is_hidden = any(part.startswith((".", "__pycache__")) for part in path.parts)
            if file.is_file() and file.suffix not in NOT_FOR_BROWSERS and not is_hidden:
                entry = zipfile.ZipInfo(path.as_posix())
                archive.writestr(entry, file.read_bytes(), zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _part(name: str, files: dict[str, bytes]) -> dict[str, str]:
    """The hash is in the address too, so that no cache gives the file of an older site."""
    sha256 = hashlib.sha256(files[name]).hexdigest()
    return {"address": f"{name}?{sha256}", "sha256": sha256}
