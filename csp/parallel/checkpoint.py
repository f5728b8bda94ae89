"""A ledger that is saved in an SQLite file. docs/parallel.md describes the file."""

import hashlib
import json
import os
import random
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from csp._override import override
from csp.parallel.job import Job, Piece
from csp.parallel.ledger import CheckpointError, Ledger, PendingUnit

FORMAT = 1
APPLICATION = b"unch"
SCHEMA = [
    f"PRAGMA application_id = {int.from_bytes(APPLICATION)}",
    f"PRAGMA user_version = {FORMAT}",
    "CREATE TABLE job (fingerprint TEXT, solutions TEXT, checksum INTEGER)",
    "CREATE TABLE pending (key INTEGER PRIMARY KEY AUTOINCREMENT, unit TEXT, share REAL)",
]
# A file has this table only once a job with settings has worked on it.
SETTINGS = "CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT)"
# The search runs this many times as long as the last save took, so saving is cheap on any disk.
WORK_PER_SAVE = 300
LONGEST_UNSAVED = 10.0  # seconds
LOCK_SECONDS = 30.0

# Closing any handle on a file drops the whole process's locks on it, so threads take turns.
_turn = threading.Lock()


class Row(NamedTuple):
    """A pending unit, as the file has it."""

    key: int
    unit: str


class Checkpoint(Ledger):
    """Saves finished units with optimistic concurrency: a save counts only if all the units that it
    removes are still pending. Otherwise another run finished them first, and the file is reloaded.
    """

    def __init__(self, path: str | os.PathLike[str], job: Job) -> None:
        super().__init__([])
        self._path = os.fsdecode(path)
        self._fingerprint, self._settings = job.fingerprint(), job.settings()
        # Every unfinished unit, waiting or with a worker, is in one of these two, by its key.
        self._saved: dict[int, Row] = {}
        self._unsaved: dict[int, PendingUnit] = {}
        self._finished: list[Row] = []  # since the last save
        self._gained = 0
        self._next_save = 0.0
        self._is_midway = False  # a step was cut short, by Ctrl-C say, so nothing more is saved
        with self._access():
            self._check_header()
            self._db = sqlite3.connect(
                os.path.abspath(self._path), timeout=LOCK_SECONDS, isolation_level=None
            )
        try:
            self._open(job)
        except BaseException:
            self._db.close()
            raise

    @override
    def put_back(self, taken: Sequence[PendingUnit]) -> None:
        super().put_back([entry for entry in taken if self._is_pending(entry)])

    @override
    def settle(self, done: Sequence[PendingUnit], solutions: int, rest: Sequence[Piece]) -> None:
        if not all(map(self._is_pending, done)):
            self.put_back(done)
            return
        self._is_midway = True
        others = len(self.waiting)
        super().settle(done, solutions, rest)
        self._unsaved.update((entry.key, entry) for entry in self.waiting[others:])
        for entry in done:
            if self._unsaved.pop(entry.key, None) is None:
                self._finished.append(self._saved.pop(entry.key))
        self._gained += solutions
        if time.monotonic() >= self._next_save:
            self._save()
        self._is_midway = False

    @override
    def is_complete(self) -> bool:
        if not self.waiting:
            self._is_midway = True
            self._save()
            with self._transaction("DEFERRED"):
                self._load()
            self._is_midway = False
        return not self.waiting

    @override
    def close(self) -> None:
        try:
            if not self._is_midway:
                self._save()
        finally:
            self._db.close()

    def _is_pending(self, entry: PendingUnit) -> bool:
        return entry.key in self._saved or entry.key in self._unsaved

    def _check_header(self) -> None:
        """Look before SQLite does: it may repair, or put side files beside, whatever it opens."""
        if not os.path.exists(self._path or "."):
            folder = os.path.dirname(os.path.abspath(self._path))
            if not os.path.isdir(folder):
                raise self._error(f"cannot be made: there is no folder {folder}")
            return
        if not os.path.isfile(self._path):
            kind = "a directory" if os.path.isdir(self._path or ".") else "a device or a pipe"
            raise self._error(f"is {kind}, not a file")
        with open(self._path, "rb") as file:
            header = file.read(100)
        if not header:
            return  # a run was killed before its first transaction, or is about to make it
        if not header.startswith(b"SQLite format 3\0"):
            raise self._error("is not a checkpoint, but some other kind of file")
        if len(header) < 100:
            raise self._error("is damaged: it was cut short")
        if header[68:72] != APPLICATION:
            raise self._error("is not a checkpoint, but another program's SQLite database")
        if (version := int.from_bytes(header[60:64])) > FORMAT:
            raise self._error(f"has the newer format {version}: upgrade unchoose to resume it")
        if version < 1:
            raise self._error("is damaged: it has no format version")

    def _open(self, job: Job) -> None:
        with self._transaction("DEFERRED"):
            is_new = self._is_empty()
        if is_new:
            pieces = job.split()
            with self._transaction("IMMEDIATE"):
                if self._is_empty():  # another run may have created it meanwhile
                    self._create(pieces)
                    self._record_settings()
        with self._transaction("DEFERRED"):
            self._load()
        if self.waiting and not is_new:
            with self._transaction("IMMEDIATE"):  # to learn before any work whether it can be saved
                self._db.execute(f"PRAGMA user_version = {FORMAT}")
                self._record_settings()

    def _record_settings(self) -> None:
        for setting in self._settings.items():
            self._db.execute(SETTINGS)
            self._db.execute("INSERT OR IGNORE INTO settings VALUES (?, ?)", setting)

    def _check_settings(self) -> None:
        if not self._db.execute("PRAGMA table_info(settings)").fetchall():
            return
        for name, then in self._db.execute("SELECT name, value FROM settings").fetchall():
            if (now := self._settings.get(name, then)) != then:
                raise self._error(
                    f"was made when {name} was {then}, and now it is {now}; "
                    "restore that, or delete the file to start again"
                )

    def _is_empty(self) -> bool:
        return not self._db.execute("PRAGMA application_id").fetchone()[0]

    def _create(self, pieces: Sequence[Piece]) -> None:
        self._db.execute("PRAGMA cache_spill = OFF")  # so that the header is written first
        for statement in SCHEMA:
            self._db.execute(statement)
        rows = [self._insert(*piece) for piece in reversed(pieces)]
        checksum = _checksum([(self._fingerprint, "0"), *rows])
        self._db.execute("INSERT INTO job VALUES (?, '0', ?)", (self._fingerprint, checksum))

    def _insert(self, unit: object, share: float) -> Row:
        text = json.dumps(unit, separators=(",", ":"))
        cursor = self._db.execute("INSERT INTO pending VALUES (NULL, ?, ?)", (text, share))
        return Row(cursor.lastrowid or 0, text)

    def _load(self) -> None:
        """Reload the file. Units with a worker that are still pending are not queued again."""
        jobs = self._db.execute("SELECT fingerprint, solutions, checksum FROM job").fetchall()
        pending = self._db.execute("SELECT key, unit, share FROM pending ORDER BY key").fetchall()
        shares = {Row(key, unit): share for key, unit, share in pending}
        if (
            len(jobs) != 1
            or _checksum([jobs[0][:2], *shares]) != jobs[0][2]
            or not all(isinstance(share, float) and 0 <= share < 2 for *_, share in pending)
        ):
            raise self._error("is damaged: its contents do not match their checksum")
        if jobs[0][0] != self._fingerprint:
            raise self._error(
                "belongs to another problem, or to this one before its code or data changed; "
                "choose another file, or delete this one to start again"
            )
        self._check_settings()
        for entry in self.waiting:
            self._saved.pop(entry.key, None)
        self._saved = {key: row for key, row in self._saved.items() if row in shares}
        self._unsaved, self._finished, self._gained = {}, [], 0
        self.solutions, self.left = int(jobs[0][1]), sum(shares.values())
        self.waiting.clear()
        out = set(self._saved.values())
        for row, share in shares.items():
            if row not in out:
                self.waiting.append(PendingUnit(next(self._keys), json.loads(row.unit), share))
                self._saved[self.waiting[-1].key] = row

    def _save(self) -> None:
        if not self._finished:
            return
        started = time.monotonic()
        with self._transaction("IMMEDIATE"):
            find = "SELECT 1 FROM pending WHERE key = ? AND unit = ?"
            if all(self._db.execute(find, row).fetchone() for row in self._finished):
                self._write()
            else:
                self._load()
                random.Random().shuffle(self.waiting)  # so that the two runs take different units
        now = time.monotonic()
        self._next_save = now + min(WORK_PER_SAVE * (now - started), LONGEST_UNSAVED)

    def _write(self) -> None:
        self._db.executemany("DELETE FROM pending WHERE key = ? AND unit = ?", self._finished)
        added = {key: self._insert(*entry[1:]) for key, entry in self._unsaved.items()}
        before, checksum = self._db.execute("SELECT solutions, checksum FROM job").fetchone()
        after = str(int(before) + self._gained)
        totals = [(self._fingerprint, before), (self._fingerprint, after)]
        checksum ^= _checksum([*totals, *self._finished, *added.values()])
        self._db.execute("UPDATE job SET solutions = ?, checksum = ?", (after, checksum))
        self._saved.update(added)
        self._unsaved, self._finished, self._gained = {}, [], 0

    @contextmanager
    def _transaction(self, mode: str) -> Iterator[None]:
        with self._access(), self._db:
            self._db.execute(f"BEGIN {mode}")
            yield

    @contextmanager
    def _access(self) -> Iterator[None]:
        try:
            with _turn:
                yield
        except OSError as error:
            raise self._error(f"cannot be read: {error.strerror}") from error
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            raise self._error(_cause(error)) from error

    def _error(self, cause: str) -> CheckpointError:
        return CheckpointError(f"the checkpoint {self._path!r} {cause}")


def _checksum(pairs: Iterable[tuple[object, object]]) -> int:
    """The XOR of the pairs' hashes, so that a save need only hash what it changes."""
    checksum = 0
    for first, second in pairs:
        checksum ^= int.from_bytes(hashlib.sha256(f"{first} {second}".encode()).digest()[:7])
    return checksum


def _cause(error: Exception) -> str:
    match getattr(error, "sqlite_errorname", "").split("_")[1:]:
        case ["FULL" | "IOERR", *_]:
            cause = "cannot be written, as the disk is full or failing"
        case ["READONLY", "DBMOVED"]:
            return "was moved or deleted during the run"
        case ["READONLY" | "CANTOPEN" | "PERM", *_]:
            cause = "cannot be written, as it or its folder is read-only or out of reach"
        case ["BUSY" | "LOCKED", *_]:
            cause = "is kept locked by another program"
        case _:
            return f"is damaged: {error}"
    return f"{cause} ({error}); what was saved before is still there"
