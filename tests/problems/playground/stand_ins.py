"""Answers in the place of the public hosts, so that no request leaves the browser."""

import hashlib
import json
import re
import subprocess
import sys

from problems.playground import parts

FILES = "https://files.invalid/"  # where the stand-in for micropip's index says its wheels are


class StandIns:
    """For Playwright's `route`. An address that holds `down` fails, and so does an unknown one."""

    def __init__(self, folder):
        self.down, self.unknown = None, []
        public, local = parts.addresses(is_local=False), parts.addresses(is_local=True)
        copies = parts.local_copies(folder)
        self.files = {}
        for place, data in copies.items():
            if place.startswith(local["ace"]):
                self.files[place.replace(local["ace"], public["ace"])] = data
            elif place.startswith(local["pyodide"]):
                name = re.sub(r"\.js$", ".mjs", place.removeprefix(local["pyodide"]))
                self.files[public["pyodide"] + name] = data

        # Pyodide's own builds of its wheels are not in its npm package, so PyPI's stand in.
        lock = json.loads(copies[local["pyodide"] + "pyodide-lock.json"])
        wheels = {"micropip": _micropip(lock["packages"]["micropip"], folder)}
        self.index = {}
        for wheel in parts.WHEELS:
            name = wheel.module.replace("_", "-")
            if wheel.module in public["fromPyodide"]:
                wheels[name] = folder / wheel.file
                continue
            self.files[FILES + wheel.file] = copies[f"wheels/{wheel.file}"]
            hashes = {"sha256": wheel.sha256}
            entry = {"filename": wheel.file, "url": FILES + wheel.file, "hashes": hashes}
            self.index[f"/simple/{name}/"] = {"name": name, "files": [entry]}
        for name, file in wheels.items():
            entry, data = lock["packages"][name], file.read_bytes()
            entry["sha256"] = hashlib.sha256(data).hexdigest()
            self.files[public["pyodide"] + entry["file_name"]] = data
        self.files[public["pyodide"] + "pyodide-lock.json"] = json.dumps(lock).encode()

    def answer(self, route):
        address, headers = route.request.url, {"Access-Control-Allow-Origin": "*"}
        listing = self.index.get(re.sub(r"^https://[^/]+", "", address))
        if self.down and self.down in address:
            route.abort()
        elif listing:
            kind = "application/vnd.pypi.simple.v1+json"
            route.fulfill(body=json.dumps(listing), content_type=kind, headers=headers)
        elif address in self.files:
            # Not every host knows the type of WebAssembly.
            kind = "text/javascript" if address.endswith("js") else "application/octet-stream"
            route.fulfill(body=self.files[address], content_type=kind, headers=headers)
        else:
            self.unknown.append(address)
            route.abort()


def _micropip(entry, folder):
    """The version that this Pyodide has."""
    if not (folder / entry["file_name"]).exists():
        command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
        command += [f"--python-version={parts.PYTHON}", f"micropip=={entry['version']}"]
        subprocess.run(command, cwd=folder, check=True)
    return folder / entry["file_name"]
