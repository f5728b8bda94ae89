"""Running a script in a Python of its own, on the same copy of the package."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from textwrap import dedent

import csp

PATIENCE = 10  # seconds: it tells a hang from an answer, and measures no speed


def start(script):
    return subprocess.Popen(
        [sys.executable, "-c", "import csp\n" + dedent(script)],
        env={**os.environ, "PYTHONPATH": str(Path(csp.__file__).parent.parent)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process, patience):
    try:
        output, errors = process.communicate(timeout=patience)
    finally:
        process.kill()
    assert process.returncode == 0, errors
    return output.strip()


def output_of(script):
    with start(script) as process:
        return finish(process, 6 * PATIENCE)


def stops_on_ctrl_c(setup, endless_call):
    """Whether SIGINT, sent during the call, comes out of it as `KeyboardInterrupt`."""
    script = f"""
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
{dedent(setup)}
try:
    print("ready", flush=True)
    {endless_call}
except KeyboardInterrupt:
    print("interrupted")
"""
    with start(script) as process:
        process.stdout.readline()
        time.sleep(0.15)  # so that the signal meets the search, not the setting up
        process.send_signal(signal.SIGINT)
        return finish(process, PATIENCE) == "interrupted"
