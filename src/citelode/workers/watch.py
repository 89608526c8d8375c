"""Hold a worker to its limits from the outside, on Windows and macOS. On Linux the kernel does it: see `limits`."""

import contextlib
import sys
import threading
from collections.abc import Callable, Iterator

# A parser fills about a gigabyte a second at most, so it passes its limit by some 50 MB.
_SECONDS_BETWEEN_LOOKS = 0.05


def resident_bytes(pid: int) -> int:
    """The memory that a process holds, or 0 if it has ended."""
    import psutil

    try:
        return int(psutil.Process(pid).memory_info().rss)
    except psutil.Error:
        return 0


@contextlib.contextmanager
def memory_limit(pid: int, extra_bytes: int, kill: Callable[[], None]) -> Iterator[None]:
    """Call `kill` and raise MemoryError, if during the body the process takes `extra_bytes` more than it has now."""
    ceiling = resident_bytes(pid) + extra_bytes
    finished = threading.Event()
    exceeded = threading.Event()

    def watch() -> None:
        while not finished.wait(_SECONDS_BETWEEN_LOOKS):
            if resident_bytes(pid) > ceiling:
                exceeded.set()
                kill()
                return

    watcher = threading.Thread(target=watch, name="citelode-watch", daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
        if exceeded.is_set():
            raise MemoryError


def tie_to_this_process(pid: int) -> object:
    """Have Windows kill a process when this one dies, for as long as the result is kept."""
    if sys.platform != "win32":
        return None
    import win32api
    import win32con
    import win32job

    job = win32job.CreateJobObject(None, "")
    limits = win32job.QueryInformationJobObject(job, win32job.JobObjectExtendedLimitInformation)
    limits["BasicLimitInformation"]["LimitFlags"] = win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
    win32job.SetInformationJobObject(job, win32job.JobObjectExtendedLimitInformation, limits)
    with contextlib.suppress(win32api.error):  # a sandbox may forbid it. The worker then ends after its job
        process = win32api.OpenProcess(win32con.PROCESS_SET_QUOTA | win32con.PROCESS_TERMINATE, False, pid)
        win32job.AssignProcessToJobObject(job, process)
    return job
