"""Answers in the place of the public hosts, so that no request leaves the browser."""

import hashlib
import json
import re
import subprocess
import sys

from problems.playground import parts

FILES = "https://files.invalid/"  # where the stand-in for micropip's index says its wheels are


class StandIns:
    """For Playwright's `route`. An address that holds `down` fails, and so does an unknown one.

    A file whose address holds `altered` gets one more byte, and the index vouches for that.
    """

    def __init__(self, folder):
        self.down, self.altered, self.unknown = None, None, []
        copies = parts.local_copies(folder)
        self.files = {
            archive.address(member, is_local=False): copies[archive.address(member, is_local=True)]
            for archive in parts.ARCHIVES
            for member in archive.members
        }

        # Pyodide's own builds of its wheels are not in its npm package, so PyPI's stand in.
        public = parts.addresses(is_local=False)
        self.lock = public["pyodide"]["pyodide-lock.json"]["address"]
        lock = json.loads(self.files[self.lock])
        wheels = {"micropip": _micropip(lock["packages"]["micropip"], folder)}
        self.listed = {}
        for wheel in parts.WHEELS:
            name = wheel.module.replace("_", "-")
            if wheel.module in public["distribution"]["wheels"]:
                wheels[name] = folder / wheel.file
            else:
                self.files[FILES + wheel.file] = copies[f"wheels/{wheel.file}"]
                self.listed[f"/simple/{name}/"] = wheel.file
        for name, file in wheels.items():
            entry, data = lock["packages"][name], file.read_bytes()
            entry["sha256"] = hashlib.sha256(data).hexdigest()
            self.files[public["distribution"]["address"] + entry["file_name"]] = data
        self.files[self.lock] = json.dumps(lock).encode()

    def pin_lock(self, monkeypatch):
        """Has a site that is built from now on expect the lock file with the stand-ins' hashes."""
        sha256 = hashlib.sha256(self.files[self.lock]).hexdigest()
        monkeypatch.setitem(parts.PYODIDE_ARCHIVE.members, "pyodide-lock.json", sha256)

    def content(self, address):
        is_altered = self.altered and self.altered in address
        return self.files[address] + (b"\n" if is_altered else b"")

    def answer(self, route):
        address, headers = route.request.url, {"Access-Control-Allow-Origin": "*"}
        file = self.listed.get(re.sub(r"^https://[^/]+", "", address))
        if self.down and self.down in address:
            route.abort()
        elif file:
            hashes = {"sha256": hashlib.sha256(self.content(FILES + file)).hexdigest()}
            entry = {"filename": file, "url": FILES + file, "hashes": hashes}
            listing = {"name": address.split("/")[-2], "files": [entry]}
            kind = "application/vnd.pypi.simple.v1+json"
            route.fulfill(body=json.dumps(listing), content_type=kind, headers=headers)
        elif address in self.files:
            kind = "application/octet-stream"  # not every host knows the type of each file
            route.fulfill(body=self.content(address), content_type=kind, headers=headers)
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
