"""One worker process, as its parent sees it."""

import contextlib
import os
import pickle
import subprocess
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor

from citelode.errors import ReadError
from citelode.workers import watch
from citelode.workers.messages import MAX_RESIDENT_BYTES, READY, Job, JobOutcome

_BROKEN_PIPE = (OSError, EOFError, pickle.UnpicklingError)
_KERNEL_LIMITS_MEMORY = sys.platform == "linux"
_TUNING = {
    "OPENBLAS_NUM_THREADS": "1",  # there is a worker for every core
    # glibc would return each page's memory to the system, and fault it in again for the next page.
    "MALLOC_TRIM_THRESHOLD_": "32000000",
    "MALLOC_MMAP_THRESHOLD_": "4000000",
}


class Worker:
    """A process, and the thread that talks to it.

    Blocking pipes on a thread work under every event loop and system, keep the pickling of large documents off the
    loop, and leave nothing behind on a loop that closes. Linux ends the process when that thread ends.
    """

    def __init__(self, program: str) -> None:
        """Start the module `program`, which calls `serve_jobs`, without waiting for it."""
        self._program = program
        self._process: subprocess.Popen[bytes] | None = None
        self._tie: object = None
        self._ended = False
        self.last_used = time.monotonic()
        """When it was started, last given a job, or last asked to stay."""
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="citelode-worker")
        self.started = self._thread.submit(self._start)
        """Done when the process is ready for a job, or has failed with a `ReadError`."""

    @property
    def is_alive(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def submit(self, job: Job) -> Future[JobOutcome]:
        """The future fails with a `ReadError` if the process dies."""
        self.last_used = time.monotonic()
        return self._thread.submit(self._exchange, job)

    def end(self) -> Future[None]:
        """Kill the process. The future is done when it is gone."""
        self._ended = True
        if self._process:
            self._process.kill()
        gone = self._thread.submit(self.reap)
        self._thread.shutdown(wait=False)
        return gone

    def reap(self) -> None:
        """As `end`, but on the calling thread. That also works while the program exits."""
        if self._process:
            self._process.kill()
            # Leaving the block closes the pipes, which can fail on what is still unsent, and waits for the process.
            with contextlib.suppress(OSError), self._process:
                pass

    def _start(self) -> None:
        try:
            self._process = subprocess.Popen(
                [_python(), "-P", "-m", self._program],  # -P: nothing is imported from the user's current folder
                env=_environment(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            self._tie = watch.tie_to_this_process(self._process.pid)
            if self._ended:  # `end` came before there was a process to kill
                self._process.kill()
            assert self._process.stdout
            # The line is searched for, since a `sitecustomize` module may print before it.
            if not any(line.endswith(READY) for line in self._process.stdout):
                raise EOFError
        except _BROKEN_PIPE:
            advice = f"Check that `{sys.executable} -m {self._program}` can run"
            raise ReadError("no worker process could be started", advice=advice, kind="crash") from None

    def _exchange(self, job: Job) -> JobOutcome:
        assert self._process and self._process.stdin and self._process.stdout
        try:
            pickle.dump(job, self._process.stdin, pickle.HIGHEST_PROTOCOL)
            self._process.stdin.flush()
            if _KERNEL_LIMITS_MEMORY:
                outcome: JobOutcome = pickle.load(self._process.stdout)
            else:
                with watch.memory_limit(self._process.pid, job.memory_bytes, self._process.kill):
                    outcome = pickle.load(self._process.stdout)
                outcome.retire |= watch.resident_bytes(self._process.pid) > MAX_RESIDENT_BYTES
        except MemoryError:
            raise job.too_large() from None
        except _BROKEN_PIPE:
            self._process.kill()
            self._process.wait()  # so that `is_alive` is false for whoever gets the error
            raise ReadError("cannot convert it: the conversion crashed or ran out of memory", kind="crash") from None
        return outcome


def _python() -> str:
    """On Windows a virtual environment's Python is a launcher, which `multiprocessing` goes around in the same way.

    Killed as it starts, the launcher can leave the real Python behind, holding our pipes open.
    """
    if sys.platform == "win32" and sys.prefix != sys.base_prefix:
        return str(sys._base_executable)  # type: ignore[attr-defined]
    return sys.executable


def _environment() -> dict[str, str]:
    # A program may have found Citelode through `sys.path`. An empty entry would be the current folder.
    search_path = os.pathsep.join(str(entry) for entry in sys.path if entry)
    environment = os.environ | _TUNING | {"PYTHONPATH": search_path}
    if _python() != sys.executable:
        environment["__PYVENV_LAUNCHER__"] = sys.executable  # it still belongs to the virtual environment
    return environment
