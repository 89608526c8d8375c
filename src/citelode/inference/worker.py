"""The program that a model's process runs, and its jobs.

The parent imports this module too, to name the jobs. So it imports the runtime only when a job asks for it.
"""

import functools
import importlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from citelode.errors import ModelError
from citelode.inference.files import ModelFiles
from citelode.workers.jobs import serve_jobs
from citelode.workers.limits import usable_cores

if TYPE_CHECKING:
    from citelode.inference.session import Session

PROGRAM = "citelode.inference.worker"

_MAX_THREADS = 4  # a question has a few dozen runs of some milliseconds, so more would save little


def import_runtime() -> ModelError | None:
    """Why no model can run here, if that is so."""
    try:
        importlib.import_module("citelode.inference.session")
    except ImportError as error:
        if "DLL load failed" in str(error):  # Python's own words, in any language of Windows
            # They are left out, since a note that held them would be cut before the advice.
            advice = "Install the latest Microsoft Visual C++ Redistributable"
            return ModelError("ONNX Runtime lacks a DLL", advice=advice, kind="no_runtime")
        advice = "It has no build for Python 3.15, for Alpine, or for Python 3.14 on Intel Macs; use Python 3.13"
        return ModelError(f"ONNX Runtime cannot be used here ({error})", advice=advice, kind="no_runtime")
    return None


def load(files: ModelFiles) -> int | ModelError:
    """The size of the model's vocabulary, or why the model is unusable."""
    try:
        return _session(files).vocabulary_size
    except MemoryError:
        raise
    except Exception as error:  # the libraries share no base class
        return ModelError(f"{files.graph.name} or its tokenizer is unusable ({error})", kind="damaged")


def apply(files: ModelFiles, method: str, arguments: Sequence[tuple[object, ...]]) -> list[Any]:
    """Call a method of the model's `Session` with each set of arguments, several at once."""
    run = getattr(_session(files), method)
    return list(_threads().map(lambda each: run(*each), arguments))


@functools.cache
def _session(files: ModelFiles) -> "Session":
    from citelode.inference.session import Session

    session = Session(files)
    # A graph with other inputs or outputs must fail here, and not in a call.
    if files.task == "reranker":
        session.score("why", ["so", "so"])
    else:
        session.embed("why")
    return session


@functools.cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(min(usable_cores(), _MAX_THREADS))


if __name__ == "__main__":
    serve_jobs(import_runtime)
