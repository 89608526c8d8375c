"""What every worker process does: jobs on stdin, outcomes on stdout, until stdin closes."""

import contextlib
import gc
import os
import pickle
import signal
import sys
from collections.abc import Callable
from typing import BinaryIO

from citelode.errors import ReadError
from citelode.workers import limits
from citelode.workers.crashes import traceback_of
from citelode.workers.messages import MAX_RESIDENT_BYTES, READY, Job, JobOutcome

# The server holds what a worker returns, and a small archive or table can expand a thousandfold.
_MAX_RESULT_BYTES = 64_000_000
# A job makes many objects and few cycles, so the usual one should need no collection.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def serve_jobs(warm_up: Callable[[], object]) -> None:
    """`warm_up` loads what most jobs need. If it fails, the first job meets the same fault, and reports it."""
    limits.die_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole process group, but the parent decides
    outcomes = _take_stdout()
    gc.disable()  # imports make many objects and little garbage
    with contextlib.suppress(Exception):
        warm_up()
    gc.freeze()  # so that collections do not walk all that was imported
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    outcomes.write(READY)
    outcomes.flush()
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        outcomes.write(_pickled(_run_next_job()))
        outcomes.flush()


def _take_stdout() -> BinaryIO:
    """The pipe to the parent, moved to where a library that prints cannot write into it."""
    pipe = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return pipe


def _run_next_job() -> JobOutcome:
    try:
        job: Job = pickle.load(sys.stdin.buffer)
    except Exception as error:  # the job's module could not be imported, so the rest of its pickle is left unread
        return JobOutcome(traceback=traceback_of(error), retire=True)
    outcome = JobOutcome()
    try:
        with limits.memory_limit(job.memory_bytes):
            outcome.result = job.function(*job.arguments)
    except MemoryError:
        outcome.error = job.too_large()
    except ReadError as error:
        outcome.error = error
    except Exception as error:
        outcome.traceback = traceback_of(error)
    outcome.retire = limits.memory_now().resident > MAX_RESIDENT_BYTES
    return outcome


def _pickled(outcome: JobOutcome) -> bytes:
    message = pickle.dumps(outcome, pickle.HIGHEST_PROTOCOL)
    if len(message) <= _MAX_RESULT_BYTES:
        return message
    error = ReadError(f"too large: it holds more than {_MAX_RESULT_BYTES / 1e6:g} MB of text", kind="too_large")
    return pickle.dumps(JobOutcome(error=error, retire=True))
