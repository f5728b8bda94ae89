"""The solver configuration, by which MiniZinc finds the command and the library."""

import os
import sys

COMMAND = "fzn-unchoose"


def install(folder: str | os.PathLike[str] | None = None) -> str:
    """Write `unchoose.msc` into `folder`, by default the user's own for MiniZinc's solvers.

    Returns the file's path.
    """
    import json  # not at the top: the solver imports this module too
    from importlib.metadata import PackageNotFoundError, version

    try:
        release = version("unchoose")
    except PackageNotFoundError:
        release = "0.0.0"
    configuration = {
        "id": "org.unchoose.unchoose",
        "name": "unchoose",
        "description": "A constraint solver in typed Python",
        "version": release,
        "executable": _executable(),
        "mznlib": os.path.join(os.path.dirname(os.path.abspath(__file__)), "mznlib"),
        "tags": ["cp", "int"],
        "stdFlags": ["-a", "-n", "-i", "-f", "-p", "-r", "-s", "-t", "-v"],
        "extraFlags": [
            ["--learn", "Whether to learn from failures", "opt:auto:on:off", "auto"],
            ["--presolve", "Whether to simplify the model first", "opt:on:off", "on"],
        ],
        "supportsFzn": True,
        "needsSolns2Out": True,
    }
    folder = os.path.abspath(os.path.expanduser(_user_folder() if folder is None else folder))
    path = os.path.join(folder, "unchoose.msc")
    try:
        os.makedirs(folder, exist_ok=True)
        with open(path, "w", encoding="utf-8") as file:
            print(json.dumps(configuration, indent=2, ensure_ascii=False), file=file)
    except OSError as error:
        raise ValueError(f"cannot write {path}: {error.strerror}") from None
    return path


def _user_folder() -> str:
    if sys.platform == "win32":
        return os.path.join(os.environ["APPDATA"], "MiniZinc", "solvers")
    return os.path.join("~", ".minizinc", "solvers")


def _executable() -> str | list[str]:
    """This installation's own command, whether or not it is on the PATH."""
    import shutil
    import sysconfig

    for folder in (os.path.dirname(os.path.abspath(sys.argv[0])), sysconfig.get_path("scripts")):
        if found := shutil.which(COMMAND, path=folder):
            return found
    # MiniZinc would follow a link to Python, and so leave the virtual environment.
    return [*filter(None, [shutil.which("env")]), sys.executable, "-m", "csp.flatzinc"]
