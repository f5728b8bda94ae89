"""For the tests in a browser. UNCHOOSE_PARTS names a folder that keeps the parts between runs."""

import importlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from problems.cli.app import run as unchoose

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="session")
def copies(tmp_path_factory):
    folder = os.environ.get("UNCHOOSE_PARTS") or str(tmp_path_factory.mktemp("parts"))
    assert unchoose(["playground", "--fetch", folder]) == 0
    return folder


@pytest.fixture(scope="session")
def address(copies):
    command = [sys.executable, "-m", "problems.cli", "playground", "--port=0", "--local", copies]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[4]
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("UNCHOOSE_BROWSER") or shutil.which("chromium")
    only_loopback = [
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    with importlib.import_module("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-gpu", *only_loopback]
        )
