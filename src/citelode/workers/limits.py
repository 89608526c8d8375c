"""What a process asks of the operating system about itself. Only Linux enforces a limit on memory: see `watch`."""

import contextlib
import ctypes
import mmap
import os
import re
import signal
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_PR_SET_PDEATHSIG = 1
_NEAR_LIMIT = 0.8  # not all that is allocated becomes resident
_CLEAR_REFS = Path("/proc/self/clear_refs")
_STATM = Path("/proc/self/statm")  # sizes in pages. It is read twice for each job, and is far shorter than `status`
_STATUS = Path("/proc/self/status")
_PEAK_KILOBYTES = re.compile(rb"VmHWM:\s+(\d+)")


def die_with_parent() -> None:
    """Have the kernel kill this process when its parent dies, even inside a C call that never returns."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    elif sys.platform != "win32":  # there the parent sees to it
        threading.Thread(target=_exit_when_orphaned, args=[os.getppid()], daemon=True).start()


def _exit_when_orphaned(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(0)


def usable_cores() -> int:
    if sys.platform == "linux":  # a container may be held to fewer cores than its machine has
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def return_freed_memory() -> None:
    """glibc holds on to what was freed, unless it is asked not to."""
    if sys.platform == "linux":
        malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)  # musl has none
        if malloc_trim:
            malloc_trim(0)


class Memory(NamedTuple):
    """The memory of this process, in bytes. Both are 0 where the system does not say."""

    resident: int
    allocated: int
    """What counts against the limit."""


def memory_now() -> Memory:
    try:
        pages = _STATM.read_bytes().split()
    except OSError:
        return Memory(0, 0)
    return Memory(resident=int(pages[1]) * mmap.PAGESIZE, allocated=int(pages[5]) * mmap.PAGESIZE)


@contextlib.contextmanager
def memory_limit(extra_bytes: int) -> Iterator[None]:
    """Raise MemoryError once the body has taken `extra_bytes` more than the process has now."""
    before = memory_now()
    if sys.platform != "linux" or not before.allocated:
        yield
        return
    import resource

    with contextlib.suppress(OSError):
        _CLEAR_REFS.write_bytes(b"5")  # the peak counts from now
    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    with contextlib.suppress(ValueError):  # the hard limit is lower already
        resource.setrlimit(resource.RLIMIT_DATA, (before.allocated + extra_bytes, hard))
    try:
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))
    except Exception:
        # A C library reports a failed allocation with an exception of its own, so the peak has to tell.
        peak = _PEAK_KILOBYTES.search(_STATUS.read_bytes())
        if peak and int(peak[1]) * 1024 > before.resident + _NEAR_LIMIT * extra_bytes:
            raise MemoryError from None
        raise
