"""The command's entry point: set up the process, run the command, and turn an error into an exit code."""

import gc
import io
import os
import sys

import click

from citelode.cli.commands import citelode
from citelode.cli.options import in_option_words
from citelode.errors import ArgumentError, CitelodeError, ReadError, SearchError, UsageError

_EXIT_CODES = {UsageError: 2, SearchError: 3, ReadError: 4, CitelodeError: 1}
_INTERRUPTED = 130  # as shells report SIGINT


def main() -> None:
    _tune_interpreter()
    _write_utf8()
    try:
        # On Windows click would expand variables in every argument, and so send a key out inside a query.
        sys.exit(citelode(prog_name="citelode", standalone_mode=False, windows_expand_args=False))
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        sys.exit(_INTERRUPTED)
    except CitelodeError as error:
        click.echo(in_option_words(error) if isinstance(error, ArgumentError) else error, err=True)
        sys.exit(next(code for error_type, code in _EXIT_CODES.items() if isinstance(error, error_type)))
    finally:
        gc.freeze()  # at exit the collector would walk everything that was imported, only to free it


def _tune_interpreter() -> None:
    # Our matrices are small, and numpy's thread pool would cost more to start than it saves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing and parsing make many objects and few cycles, so the collector's usual pace only costs time.
    gc.set_threshold(50_000, 10, 10)
    # The event loop waits this long for the interpreter lock each time that it wakes while a thread is at work.
    sys.setswitchinterval(0.0005)


def _write_utf8() -> None:
    """A pipe on Windows would otherwise get a legacy code page."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
