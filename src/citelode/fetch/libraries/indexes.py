"""Keep the indexes of the libraries that were asked about lately. They are local text, so no store ever gets them."""

import asyncio
import hashlib
import math
from pathlib import Path

from citelode.convert.workers.pool import WorkerPool
from citelode.core.lru import LruCache
from citelode.core.single_flight import SingleFlight
from citelode.fetch.libraries.index import Index, build_index
from citelode.fetch.libraries.package import Library

_MAX_INDEXES = 8
_MAX_TEXT_BYTES = 70_000_000  # room for the largest library that is read
_BUILDING_SECONDS = 35  # within the time that a call may wait


class Indexes:
    """A cache of libraries' indexes. Callers that want the same one share its building."""

    def __init__(self, workers: WorkerPool) -> None:
        self._workers = workers
        self._kept: LruCache[Index] = LruCache(_MAX_INDEXES, _MAX_TEXT_BYTES)
        workers.when_idle.append(self._kept.clear)
        self._building: SingleFlight[Index] = SingleFlight()

    async def index_of(self, library: Library) -> Index:
        """It is built anew if any file has changed, as after an upgrade or an edit. Raises `ReadError`."""
        key, size = await asyncio.to_thread(_fingerprint, library)

        async def build() -> Index:
            index = await self._workers.run(build_index, library, size=size, heavy=True, seconds=_BUILDING_SECONDS)
            self._kept.set(key, index, math.inf, len(index.text))
            return index

        return self._kept.get(key) or await self._building.run(key, build)


def _fingerprint(library: Library) -> tuple[str, int]:
    """A digest of the files' names, sizes and times; and their size. Installers may keep a file's old `mtime`."""
    states = [(path, path.stat()) for package in library for path in package.files]
    facts = [(str(path), state.st_size, state.st_mtime_ns, state.st_ctime_ns) for path, state in states]
    digest = hashlib.sha256(ascii([Path.cwd(), facts]).encode()).hexdigest()
    return digest, sum(state.st_size for _, state in states)
