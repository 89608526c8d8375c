"""Keep a model in a process of its own: start that in the background, and end it when the model is not used."""

import atexit
import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from citelode.core.text import one_line
from citelode.core.urls import without_credentials
from citelode.errors import CitelodeError, ModelError, ReadError
from citelode.inference import worker as jobs
from citelode.inference.files import ModelFiles, Task, locate
from citelode.settings import Settings
from citelode.workers.messages import Job
from citelode.workers.process import Worker

SWITCHED_OFF = "none"

_RETRY_SECONDS = 120
_MAX_CAUSE_CHARS = 200
_MAX_MEMORY_BYTES = 8_000_000_000  # for each job. It is far above any model that is quick enough on a CPU
_log = logging.getLogger(__name__)

# Loaded models are read-only and large, so every client in the process shares them.
_loaders: dict[tuple[Task, str, Path], "ModelLoader"] = {}


def loader_for(task: Task, name: str, settings: Settings) -> "ModelLoader":
    """The process's one loader of a model."""
    key = (task, name, settings.model_dir)
    loader = _loaders.get(key) or _loaders.setdefault(key, ModelLoader(task, name, settings))
    loader.settings = settings  # a later client may trust an authority that an earlier one did not
    return loader


class ModelLoader:
    """One model: its way from the Hub or a folder into a worker process, and that process. Any thread may use it."""

    def __init__(self, task: Task, name: str, settings: Settings) -> None:
        self.task = task
        self.name = name
        self.settings = settings
        self.switched_off = name.lower() == SWITCHED_OFF
        self.error: CitelodeError | None = None
        """Why the last attempt failed."""
        self.vocabulary_size = 0
        """Known once the model has loaded."""
        self._retry_at = 0.0
        self._converted_here = False
        self.forget_process()

    def forget_process(self) -> None:
        """A forked child has none of its parent's threads, and must not speak to its workers. So it starts its own."""
        self._lock = threading.Lock()
        """Held only for a moment, since the event loop takes it too."""
        self._in_use = threading.Lock()
        """Held while the model reads a batch."""
        self._worker: Worker | None = None
        self._files: ModelFiles | None = None
        """Set while the worker holds the model."""
        self._settled = threading.Event()
        """Clear while an attempt is under way."""
        self._settled.set()

    @property
    def ready(self) -> bool:
        worker = self._worker
        return bool(self._files and worker and worker.is_alive)

    @property
    def loading(self) -> bool:
        return not self._settled.is_set()

    @property
    def on_disk(self) -> bool:
        """Whether the model is converted already, so that waiting for it takes a fraction of a second."""
        if self.switched_off:
            return False
        try:
            return locate(self.task, self.name, self.settings.model_dir).present
        except (ModelError, OSError, RuntimeError):  # RuntimeError is a `~user` who does not exist
            return False

    @property
    def problem(self) -> str:
        """Why the model cannot be used now, in one line; empty if it is ready or switched off."""
        if self.ready or self.switched_off:
            return ""
        if self.error:
            return f"the {self.task} failed to load: {self.error}"
        if self.loading:
            return f"the {self.task} is still {'loading' if self.on_disk else 'downloading'}"
        return f"the {self.task} is not {'running' if self.on_disk else 'downloaded yet'}"

    def start(self) -> None:
        """Begin loading, or keep a loaded model for longer. After a failure, a call some minutes later tries again."""
        with self._lock:
            if self._worker:
                self._worker.last_used = time.monotonic()
            if self.ready or self.switched_off or self.loading or time.monotonic() < self._retry_at:
                return
            self.error = self._files = None
            self._settled.clear()
            self._worker = Worker(jobs.PROGRAM)
            # A daemon, because a download cannot be interrupted and must not hold up the program's exit.
            threading.Thread(target=self._keep, args=[self._worker], name="citelode-model", daemon=True).start()

    def wait(self, timeout: float | None = None) -> None:
        """Start if need be, and return when the attempt has ended or `timeout` seconds have passed."""
        self.start()
        self._settled.wait(timeout)

    def apply(self, method: str, arguments: Sequence[tuple[object, ...]]) -> list[Any]:
        """As the job of that name. A model that has been given back is loaded again first."""
        self.wait()
        with self._in_use:
            if not (self._worker and self._files):
                raise ModelError(self.problem)
            results: list[Any] = _run(self._worker, jobs.apply, self._files, method, arguments)
        return results

    def close(self) -> None:
        """End the process, at the program's exit."""
        if self._worker:
            self._worker.reap()

    def _keep(self, worker: Worker) -> None:
        """The life of one process."""
        self._attempt(worker)
        while seconds_left := self._keep_or_let_go(worker):
            time.sleep(seconds_left)
        worker.reap()

    def _keep_or_let_go(self, worker: Worker) -> float:
        """How much longer the worker stays if nobody uses it. At zero, nobody is handed it any more."""
        with self._in_use, self._lock:
            if worker is not self._worker:  # it died, and another has taken its place
                return 0
            seconds_left = worker.last_used + self.settings.idle_seconds - time.monotonic()
            if self._files and seconds_left > 0:
                return seconds_left
            self._worker = self._files = None
            return 0

    def _attempt(self, worker: Worker) -> None:
        try:
            self._files = self._load(worker)
        except CitelodeError as error:
            self.error = ModelError(_printable(error.cause), advice=error.advice, kind=error.kind)
        except Exception as error:  # the libraries share no base class, and keywords can answer whatever went wrong
            self.error = ModelError(_printable(str(error) or type(error).__name__))
        if self.error:
            self._retry_at = time.monotonic() + _RETRY_SECONDS
            _log.warning("The %s failed to load: %s", self.task, self.error)
        self._settled.set()

    def _load(self, worker: Worker) -> ModelFiles:
        worker.started.result()
        _run(worker, jobs.import_runtime)  # first, so that nothing is downloaded where it could not run
        files = locate(self.task, self.name, self.settings.model_dir)
        if not files.present:
            self._prepare(files, replace=False)
        try:
            self.vocabulary_size = _run(worker, jobs.load, files)
        except ModelError as error:
            # If a fresh conversion fails too, the fault is not damage, and another download would not mend it.
            if error.kind != "damaged" or files.source is None or self._converted_here:
                raise
            self._prepare(files, replace=True)
            self.vocabulary_size = _run(worker, jobs.load, files)
        return files

    def _prepare(self, files: ModelFiles, *, replace: bool) -> None:
        from citelode.inference.prepare import prepare

        prepare(files, self.settings, replace=replace)
        self._converted_here = True


def _run(worker: Worker, job: Callable[..., object], *arguments: object) -> Any:
    """The result of a job. Whatever goes wrong is a `ModelError`."""
    try:
        outcome = worker.submit(Job(job, arguments, _MAX_MEMORY_BYTES)).result()
    except ReadError:
        raise ModelError("its process ended", kind="crash") from None
    except RuntimeError:  # the program is ending, and takes no more jobs. This ends the thread in silence
        raise SystemExit from None
    if outcome.error or outcome.traceback:
        _log.error("A model failed.\n%s", outcome.traceback or "It ran out of memory.")
        raise ModelError("it crashed or ran out of memory", kind="crash")
    if isinstance(outcome.result, ModelError):
        raise outcome.result
    return outcome.result


def _printable(cause: str) -> str:
    return one_line(without_credentials(cause), _MAX_CAUSE_CHARS)


def _for_each_loader(action: Callable[[ModelLoader], None]) -> None:
    for loader in list(_loaders.values()):
        action(loader)


atexit.register(_for_each_loader, ModelLoader.close)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=lambda: _for_each_loader(ModelLoader.forget_process))
