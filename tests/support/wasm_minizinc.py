"""A current MiniZinc: the makers' WebAssembly build, from their npm package `minizinc`."""

import json
import os
import subprocess
from pathlib import Path

from csp import flatzinc
from tests.support.flatzinc import COMMAND, ENVIRONMENT

LIBRARY = Path(flatzinc.__file__).with_name("mznlib")
CONFIGURATION = {
    "id": "org.unchoose.unchoose",
    "name": "unchoose",
    "version": "0",
    "mznlib": "/minizinc/library",
    "executable": "/minizinc/unchoose.msc",  # any file will do, since it is never started
}


class WasmMiniZinc:
    """It cannot start a solver, so this does the driver's work: flatten, solve, and format."""

    def __init__(self, package, folder):
        self.path = folder / "model.fzn"
        self.files = {f"library/{path.name}": path.read_text() for path in LIBRARY.iterdir()}
        self.files["unchoose.msc"] = json.dumps(CONFIGURATION)
        self.node = subprocess.Popen(
            # Optimising 18 MB of WebAssembly takes longer than it saves.
            ["node", "--liftoff-only", Path(__file__).with_name("minizinc-wasm.cjs")],
            env={**os.environ, "MZN_DIST": str(Path(package, "dist"))},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def ask(self, **request):
        print(json.dumps(request), file=self.node.stdin, flush=True)
        reply = json.loads(self.node.stdout.readline())
        printed = reply.get("stdout", ""), reply.get("stderr", "") + reply.get("message", "")
        done = subprocess.CompletedProcess(request["args"], reply["code"], *printed)
        return done, reply.get("outputFiles")

    def flatten(self, model, *options, files=None):
        return self.ask(
            files={**self.files, **(files or {}), "model.mzn": model},
            args=["--solver", "unchoose.msc", "-c", *options, "model.mzn"],
            outputFiles=["model.fzn", "model.ozn"],
        )

    def __call__(self, model, *flags):
        """As the driver, for options that are all the solver's, or all the compiler's with -c."""
        if "-c" in flags:
            return self.flatten(model, *flags)[0]
        compiled, files = self.flatten(model)
        if compiled.returncode:
            return compiled
        self.path.write_text(files["model.fzn"])
        solved = subprocess.run(
            [*COMMAND, *flags, self.path], env=ENVIRONMENT, capture_output=True, text=True
        )
        if solved.returncode:
            return solved
        done, _ = self.ask(files=files, args=["--ozn-file", "model.ozn"], stdin=solved.stdout)
        done.stderr = compiled.stderr + solved.stderr + done.stderr
        return done
