"""A store in one SQLite file, which all of a user's Citelode processes share."""

import asyncio
import contextlib
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from citelode.store.base import StoreError, next_turn

T = TypeVar("T")

_SWEEP_SECONDS = 60
_BUSY_SECONDS = 1.0
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_SETUP = """
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL;
PRAGMA journal_size_limit = 4000000;
PRAGMA synchronous = OFF;  -- a cache that a power cut damages is made anew
PRAGMA secure_delete = ON;  -- what has expired cannot be read from free pages
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, expires REAL NOT NULL, value BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS by_expiry ON entries (expires);
"""
_SELECT = "SELECT value FROM entries WHERE key = ? AND expires > ?"
_UPSERT = "INSERT INTO entries VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET expires = ?2, value = ?3"


class SqliteStore:
    """Keeps the file near `max_bytes` by dropping what expires first. All SQL runs on one thread of its own."""

    def __init__(self, path: Path, max_bytes: int) -> None:
        self._path, self._max_bytes = path, max_bytes
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="citelode-cache")
        self._connection: sqlite3.Connection | None = None
        self._sweep_at = 0.0
        self._written = 0

    async def get(self, key: str) -> bytes | None:
        row = await self._run(lambda db: db.execute(_SELECT, (key, time.time())).fetchone())
        return bytes(row[0]) if row else None

    async def set(self, key: str, value: bytes, ttl: float) -> None:
        if len(value) <= self._max_bytes // 2:
            await self._run(lambda db: db.execute(_UPSERT, (key, time.time() + ttl, value)).rowcount, len(value))

    async def add(self, key: str, value: bytes, ttl: float) -> bool:
        def add(db: sqlite3.Connection) -> bool:
            now = time.time()
            return db.execute(f"{_UPSERT} WHERE expires <= ?4", (key, now + ttl, value, now)).rowcount > 0

        return await self._run(add, len(value))

    async def delete(self, key: str) -> None:
        await self._run(lambda db: db.execute("DELETE FROM entries WHERE key = ?", (key,)).rowcount)

    async def reserve(self, key: str, interval: float, *, burst: int = 1, patience: float = 0.0) -> float:
        def reserve(db: sqlite3.Connection) -> float:
            with db:
                db.execute("BEGIN IMMEDIATE")
                row = db.execute("SELECT expires FROM entries WHERE key = ?", (key,)).fetchone()
                wait, booked_until = next_turn(row[0] if row else 0.0, time.time(), interval, burst)
                if wait <= patience:
                    db.execute(_UPSERT, (key, booked_until, b""))
            return wait

        return await self._run(reserve)

    async def clear(self) -> None:
        script = "DELETE FROM entries; PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE);"
        await self._run(lambda db: db.executescript(script).close())

    async def aclose(self) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, self._close)

    async def _run(self, job: Callable[[sqlite3.Connection], T], size: int = 0) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._attempt, job, size)

    def _attempt(self, job: Callable[[sqlite3.Connection], T], size: int) -> T:
        try:
            db = self._connection or self._open()
            result = job(db)
            self._written += size
            if time.monotonic() >= self._sweep_at or self._written > self._max_bytes // 20:
                self._sweep(db)
        except (sqlite3.Error, OSError) as error:
            self._close()
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
                self._discard()
            raise StoreError(f"{self._path}: {error}") from error
        return result

    def _open(self) -> sqlite3.Connection:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with contextlib.suppress(FileExistsError):  # SQLite gives its journal files the same mode
            self._path.touch(mode=0o600, exist_ok=False)
        self._connection = sqlite3.connect(self._path, timeout=_BUSY_SECONDS, isolation_level=None)
        self._connection.executescript(_SETUP)
        return self._connection

    def _sweep(self, db: sqlite3.Connection) -> None:
        self._sweep_at, self._written = time.monotonic() + _SWEEP_SECONDS, 0
        db.execute("DELETE FROM entries WHERE expires <= ?", (time.time(),))
        # Small entries, which hold pacing and rest periods, are left alone: they expire soon and weigh nothing.
        db.execute(
            """DELETE FROM entries WHERE rowid IN (
                   SELECT rowid FROM (
                       SELECT rowid, length(value) AS size, sum(length(value)) OVER (ORDER BY expires DESC) AS total
                       FROM entries
                   ) WHERE total > ? AND size > 512)""",
            (self._max_bytes * 0.9,),
        )
        db.executescript("PRAGMA incremental_vacuum")

    def _close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _discard(self) -> None:
        for suffix in ("", "-wal", "-shm"):
            with contextlib.suppress(OSError):
                self._path.with_name(self._path.name + suffix).unlink()
