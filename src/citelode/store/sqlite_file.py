"""The connection to a SQLite file that may be locked, deleted or damaged at any time, and where its SQL runs."""

import asyncio
import contextlib
import os
import sqlite3
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from citelode.store.base import StoreError

T = TypeVar("T")

# On Windows, 0o700 gives a folder to whoever made it, which in an Administrator's terminal is not the user (CPython
# issue 157876). Any other mode leaves it the rights of the user's profile.
_FOLDER_MODE = 0o777 if sys.platform == "win32" else 0o700
# Our own writes take milliseconds. Rather than wait longer for another process's lock, a call goes on from memory.
_BUSY_MILLISECONDS = 1000
# If a job holds up the event loop for this long, as one on a network drive can, all go to the thread for a while.
_SLOW_SECONDS = 0.1
_THREAD_ONLY_SECONDS = 60
# Only these mean that the file is damaged. For any other error, making it anew would lose the cache and mend nothing.
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_PRIMARY_CODE_MASK = 0xFF  # an extended error code keeps its primary one in the low byte


class SqliteFile:
    """One connection, which runs jobs in order. Each must be atomic, since one that fails may be run again."""

    def __init__(self, path: Path, setup_script: str) -> None:
        self._path = path
        self._setup_script = setup_script
        self._connection: sqlite3.Connection | None = None
        self._opened_file: os.stat_result | None = None
        self._thread: ThreadPoolExecutor | None = None
        self._thread_jobs: set[Future[Any]] = set()
        self._thread_only_until = 0.0

    async def run(self, job: Callable[[sqlite3.Connection], T], *, quick: bool) -> T:
        """A `quick` job runs on the event loop if it can, since the trip to a thread costs more than it does."""
        db = self._idle_connection() if quick else None
        if db is not None:
            began = time.monotonic()
            try:
                return job(db)
            except sqlite3.Error:
                pass  # the thread waits for the lock, or reports the fault
            finally:
                if time.monotonic() - began > _SLOW_SECONDS:
                    self._thread_only_until = time.monotonic() + _THREAD_ONLY_SECONDS
        return await asyncio.wrap_future(self._submit(lambda: self._run_on_thread(job)))

    async def aclose(self) -> None:
        thread = self._thread
        if thread is not None:
            closing = self._submit(self._close)
            self._thread = None
            thread.shutdown(wait=False)
            await asyncio.wrap_future(closing)

    def _idle_connection(self) -> sqlite3.Connection | None:
        """The connection, if it is open and the thread has no use for it."""
        if self._thread_jobs or time.monotonic() < self._thread_only_until or not self._file_is_unchanged():
            return None
        return self._connection

    def _submit(self, work: Callable[[], T]) -> Future[T]:
        if self._thread is None:
            self._thread = ThreadPoolExecutor(1, thread_name_prefix="citelode-cache")
        future = self._thread.submit(work)
        self._thread_jobs.add(future)
        future.add_done_callback(self._thread_jobs.discard)
        return future

    def _run_on_thread(self, job: Callable[[sqlite3.Connection], T]) -> T:
        try:
            db = self._connected()
            db.execute(f"PRAGMA busy_timeout = {_BUSY_MILLISECONDS}")
            result = job(db)
            db.execute("PRAGMA busy_timeout = 0")  # the event loop never waits for another process's lock
        except (sqlite3.Error, OSError) as error:
            self._close()
            code = getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE_MASK
            if code in _DAMAGE_CODES:
                self._delete_files()
                raise StoreError(f"{self._path}: {error}", advice="It is being made anew", kind="damaged") from error
            advice = "Set CITELODE_CACHE_DIR to a local folder that has room and that you can write"
            raise StoreError(f"{self._path}: {error}", advice=advice) from error
        return result

    def _connected(self) -> sqlite3.Connection:
        if self._connection is not None and self._file_is_unchanged():
            return self._connection
        self._close()
        self._path.parent.mkdir(mode=_FOLDER_MODE, parents=True, exist_ok=True)
        with contextlib.suppress(FileExistsError):  # SQLite gives its journal files the same mode
            self._path.touch(mode=0o600, exist_ok=False)
        self._opened_file = self._path.stat()
        self._connection = sqlite3.connect(
            self._path, timeout=_BUSY_MILLISECONDS / 1000, isolation_level=None, check_same_thread=False
        )
        self._connection.executescript(self._setup_script)
        return self._connection

    def _file_is_unchanged(self) -> bool:
        """A user may delete the file. An open connection would go on using it, unseen by every other process."""
        try:
            return self._opened_file is not None and os.path.samestat(self._opened_file, self._path.stat())
        except OSError:
            return False

    def _close(self) -> None:
        if self._connection is not None:
            self._connection.close()
        self._connection = None

    def _delete_files(self) -> None:
        for suffix in ("", "-wal", "-shm"):
            with contextlib.suppress(OSError):
                self._path.with_name(self._path.name + suffix).unlink()
