"""The program that a worker process runs: jobs on stdin, outcomes on stdout, until stdin closes."""

import contextlib
import gc
import os
import pickle
import signal
import sys
from typing import BinaryIO

from citelode.convert.workers import limits
from citelode.convert.workers.crashes import traceback_of
from citelode.convert.workers.messages import MAX_RESIDENT_BYTES, READY, Job, JobOutcome
from citelode.errors import ReadError

# The server holds what a worker returns, and a small archive or table can expand a thousandfold.
_MAX_RESULT_BYTES = 64_000_000
# Converting makes many objects and few cycles, so the usual page should need no collection.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def main() -> None:
    limits.die_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole process group, but the parent decides
    outcomes = _take_stdout()
    _warm_up()
    limits.lower_priority()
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


def _warm_up() -> None:
    """Load what most jobs need, by converting a small page."""
    gc.disable()  # imports make many objects and little garbage
    with contextlib.suppress(Exception):  # the first real job meets the same fault, and reports it
        from citelode.convert.document import Document
        from citelode.convert.options import ConvertOptions
        from citelode.convert.workers.conversion import convert_by

        page = b"<html><title>Warm</title><h1>Warm</h1><p>A page to start on.</p>"
        # With a charset, since most pages declare one and the detector takes long to load.
        convert_by(Document(page, content_type="text/html; charset=utf-8"), ConvertOptions())
    gc.freeze()  # so that collections do not walk all that was imported
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()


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


if __name__ == "__main__":
    main()
