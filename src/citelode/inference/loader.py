"""Load a model once in a process, in the background, and say how that stands."""

import atexit
import importlib
import logging
import os
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING

from citelode.core.text import one_line
from citelode.core.urls import without_credentials
from citelode.errors import CitelodeError, ModelError
from citelode.inference.files import ModelFiles, Task, locate
from citelode.inference.scorers import Embedder, Reranker
from citelode.settings import Settings

if TYPE_CHECKING:
    from citelode.inference.session import Session

SWITCHED_OFF = "none"

_RETRY_SECONDS = 120
_MAX_CAUSE_CHARS = 200
_log = logging.getLogger(__name__)

# Loaded models are read-only and large, so every client in the process shares them.
_loaders: dict[tuple[Task, str, Path], "ModelLoader"] = {}
# Held while native code loads a model. Python ends a daemon thread at exit by unwinding it, which aborts the process
# if it is inside C++, and a fork would copy the libraries half initialized. So both wait for this lock.
_in_native_code = threading.Lock()


def loader_for(task: Task, name: str, settings: Settings) -> "ModelLoader":
    """The process's one loader of a model."""
    key = (task, name, settings.model_dir)
    loader = _loaders.get(key) or _loaders.setdefault(key, ModelLoader(task, name, settings))
    loader.settings = settings  # a later client may trust an authority that an earlier one did not
    return loader


class ModelLoader:
    """One model on its way from the Hub or a folder into memory."""

    def __init__(self, task: Task, name: str, settings: Settings) -> None:
        self.task = task
        self.name = name
        self.settings = settings
        self.switched_off = name.lower() == SWITCHED_OFF
        self.session: Session | None = None
        self.error: CitelodeError | None = None
        """Why the last attempt failed."""
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._retry_at = 0.0
        self._converted_here = False

    @property
    def ready(self) -> bool:
        return self.session is not None

    @property
    def loading(self) -> bool:
        """Whether an attempt is under way."""
        return self._thread is not None and self._thread.is_alive()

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
        return f"the {self.task} is not {'loaded' if self.on_disk else 'downloaded'} yet"

    def start(self) -> None:
        """Begin loading and return at once. After a failure, a call some minutes later tries again."""
        with self._lock:
            if self.ready or self.switched_off or self.loading or time.monotonic() < self._retry_at:
                return
            self.error = None
            # A daemon, because a download cannot be interrupted and must not hold up the program's exit.
            self._thread = threading.Thread(target=self._attempt, name="citelode-model", daemon=True)
            self._thread.start()

    def wait(self, timeout: float | None = None) -> None:
        """Start if need be, and return when the attempt has ended or `timeout` seconds have passed."""
        self.start()
        if self._thread is not None:
            self._thread.join(timeout)

    def forget_thread(self) -> None:
        """A forked child has the parent's loaded model but not its thread, so it starts an unfinished load anew."""
        self._lock = threading.Lock()
        self._thread = None

    def _attempt(self) -> None:
        try:
            self.session = self._load()
            return
        except CitelodeError as error:
            self.error = ModelError(_printable(error.cause), advice=error.advice, kind=error.kind)
        except Exception as error:  # the libraries share no base class, and keywords can answer whatever went wrong
            self.error = ModelError(_printable(str(error) or type(error).__name__))
        self._retry_at = time.monotonic() + _RETRY_SECONDS
        _log.warning("The %s failed to load: %s", self.task, self.error)

    def _load(self) -> "Session":
        _import_runtime()
        files = locate(self.task, self.name, self.settings.model_dir)
        if not files.present:
            self._prepare(files, replace=False)
        try:
            return _open(files)
        except ModelError:
            # If a fresh conversion fails too, the fault is not damage, and another download would not mend it.
            if files.source is None or self._converted_here:
                raise
        self._prepare(files, replace=True)
        return _open(files)

    def _prepare(self, files: ModelFiles, *, replace: bool) -> None:
        from citelode.inference.prepare import prepare

        prepare(files, self.settings, replace=replace)
        self._converted_here = True


def _import_runtime() -> None:
    try:
        with _in_native_code:
            importlib.import_module("citelode.inference.session")
    except ImportError as error:
        if "DLL load failed" in str(error):  # Python's own words, in any language of Windows
            # They are left out, since a note that held them would be cut before the advice.
            advice = "Install the latest Microsoft Visual C++ Redistributable"
            raise ModelError("ONNX Runtime lacks a DLL", advice=advice, kind="no_runtime") from error
        advice = "It has no build for Python 3.15, for Alpine, or for Python 3.14 on Intel Macs; use Python 3.13"
        raise ModelError(f"ONNX Runtime cannot be used here ({error})", advice=advice, kind="no_runtime") from error


def _open(files: ModelFiles) -> "Session":
    from citelode.inference.session import Session

    with _in_native_code:
        try:
            session = Session(files)
            # A graph with other inputs or outputs must fail here, and not in a call.
            if files.task == "reranker":
                Reranker(session).score("why", [["so", "so"]])
            else:
                Embedder(session).embed(["why"])
        except MemoryError:
            raise
        except Exception as error:
            raise ModelError(f"{files.graph.name} or its tokenizer is unusable ({error})", kind="damaged") from error
    return session


def _printable(cause: str) -> str:
    return one_line(without_credentials(cause), _MAX_CAUSE_CHARS)


def _after_fork_in_child() -> None:
    _in_native_code.release()
    for loader in _loaders.values():
        loader.forget_thread()


atexit.register(_in_native_code.acquire, timeout=5)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_in_native_code.acquire, after_in_parent=_in_native_code.release, after_in_child=_after_fork_in_child
    )
