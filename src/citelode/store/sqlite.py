"""A store in one SQLite file, which all of a user's Citelode processes share.

The SQL keeps to what SQLite 3.26 knows, since Python uses the system's library, and that of RHEL 8 is no newer.
"""

import sqlite3
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from citelode.store.base import SMALL_ENTRY_BYTES, next_booking
from citelode.store.sqlite_file import SqliteFile

T = TypeVar("T")

# A larger value takes longer to write than the trip to a thread does.
_MAX_QUICK_WRITE_BYTES = 65_536
# How soon an expired entry is erased, while the store is in use.
_SWEEP_SECONDS = 60
# A sweep follows each twentieth of the limit that is written, and leaves room for two of those.
_SWEEP_AFTER_SHARE = 0.05
_KEPT_SHARE = 0.9
# A larger entry would push out most of the others.
_LARGEST_ENTRY_SHARE = 0.5

_SETUP = """
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL;
PRAGMA journal_size_limit = 4000000;
PRAGMA synchronous = OFF;  -- a cache that a power cut damages is made anew
PRAGMA secure_delete = ON;  -- what has expired cannot be read from free pages
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, expires REAL NOT NULL, value BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS by_expiry ON entries (expires);
-- A table of its own, because an update writes a whole row again, value and all.
CREATE TABLE IF NOT EXISTS last_use (key TEXT PRIMARY KEY, time REAL NOT NULL) WITHOUT ROWID;
"""
_UPSERT = """
INSERT INTO entries VALUES (:key, :expires, :value)
ON CONFLICT (key) DO UPDATE SET expires = excluded.expires, value = excluded.value
"""
_BYTES_IN_USE = """
SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""
# Small entries are left alone: they hold rate limits and circuit breakers, expire soon, and weigh nothing.
_EVICT = """
DELETE FROM entries WHERE key IN (
    SELECT key FROM (
        SELECT key, length(value) AS size, sum(length(value)) OVER (ORDER BY last_use.time DESC, key) AS total
        FROM entries LEFT JOIN last_use USING (key)
    ) WHERE total > :kept_bytes AND size > :small_bytes
)
"""


class SqliteStore:
    """A `Store` on disk. It keeps the file near `max_bytes` by dropping the least recently used entries."""

    def __init__(self, path: Path, max_bytes: int) -> None:
        self._file = SqliteFile(path, _SETUP)
        self._max_bytes = max_bytes
        self._sweep_at = 0.0
        self._bytes_since_sweep = 0

    async def get(self, key: str) -> bytes | None:
        def get(db: sqlite3.Connection) -> bytes | None:
            rows = db.execute("SELECT value FROM entries WHERE key = ? AND expires > ?", (key, time.time())).fetchall()
            if not rows:
                return None
            value: bytes = rows[0][0]
            self._record_use(db, key, value)
            return value

        return await self._run(get)

    async def set(self, key: str, value: bytes, ttl: float) -> None:
        if len(value) > self._max_bytes * _LARGEST_ENTRY_SHARE:
            await self.delete(key)  # or the old value would pass for the new one
            return
        quick = len(value) <= _MAX_QUICK_WRITE_BYTES
        await self._run(lambda db: self._write(db, _UPSERT, key, value, ttl), quick=quick)

    async def add(self, key: str, value: bytes, ttl: float) -> bool:
        return await self._run(lambda db: self._write(db, f"{_UPSERT} WHERE expires <= :now", key, value, ttl))

    async def delete(self, key: str) -> None:
        await self._run(lambda db: db.execute("DELETE FROM entries WHERE key = ?", (key,)).close())

    async def reserve(self, key: str, interval: float, *, burst: int = 1, patience: float = 0.0) -> float:
        def reserve(db: sqlite3.Connection) -> float:
            with db:
                db.execute("BEGIN IMMEDIATE")
                # The limiter's state is the entry's expiry, so it leaves the file once it no longer matters.
                row = db.execute("SELECT expires FROM entries WHERE key = ?", (key,)).fetchone()
                wait, booked_until = next_booking(row[0] if row else 0.0, time.time(), interval, burst)
                if wait <= patience:
                    db.execute(_UPSERT, {"key": key, "expires": booked_until, "value": b""})
            return wait

        return await self._run(reserve)

    async def clear(self) -> None:
        script = """
            DELETE FROM entries;
            DELETE FROM last_use;
            PRAGMA incremental_vacuum;
            PRAGMA wal_checkpoint(TRUNCATE);
        """
        await self._run(lambda db: db.executescript(script).close(), quick=False)

    async def aclose(self) -> None:
        await self._file.aclose()

    async def _run(self, job: Callable[[sqlite3.Connection], T], *, quick: bool = True) -> T:
        result = await self._file.run(job, quick=quick)
        if time.monotonic() >= self._sweep_at or self._bytes_since_sweep > self._max_bytes * _SWEEP_AFTER_SHARE:
            self._sweep_at = time.monotonic() + _SWEEP_SECONDS
            self._bytes_since_sweep = 0
            await self._file.run(self._sweep, quick=False)
        return result

    def _write(self, db: sqlite3.Connection, statement: str, key: str, value: bytes, ttl: float) -> bool:
        now = time.time()
        with db:
            if len(value) > SMALL_ENTRY_BYTES:  # a second statement follows
                db.execute("BEGIN IMMEDIATE")
            written = db.execute(statement, {"key": key, "expires": now + ttl, "value": value, "now": now}).rowcount > 0
            if written:
                self._record_use(db, key, value)
                self._bytes_since_sweep += len(value)
        return written

    def _record_use(self, db: sqlite3.Connection, key: str, value: bytes) -> None:
        if len(value) > SMALL_ENTRY_BYTES:
            db.execute("INSERT OR REPLACE INTO last_use VALUES (?, ?)", (key, time.time()))

    def _sweep(self, db: sqlite3.Connection) -> None:
        db.execute("DELETE FROM entries WHERE expires <= ?", (time.time(),))
        kept_bytes = self._max_bytes * _KEPT_SHARE
        (bytes_in_use,) = db.execute(_BYTES_IN_USE).fetchone()
        if bytes_in_use > kept_bytes:  # otherwise a short command need not walk the whole file
            db.execute(_EVICT, {"kept_bytes": kept_bytes, "small_bytes": SMALL_ENTRY_BYTES})
        db.execute("DELETE FROM last_use WHERE key NOT IN (SELECT key FROM entries)")
        db.executescript("PRAGMA incremental_vacuum")
