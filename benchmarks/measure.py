"""Make calls through an interface, check their answers, and say what they cost."""

import contextlib
import os
import resource
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from statistics import mean, median
from typing import Any, NamedTuple

from benchmarks import interfaces
from benchmarks.bench import Bench, cpu_seconds, megabytes, peak_of, report
from benchmarks.interfaces import Interface, Opener
from benchmarks.site import fact


class Job(NamedTuple):
    """A call, and what a right answer to it holds."""

    tool: str
    arguments: Mapping[str, Any]
    needs: Sequence[Sequence[str]]
    """For each thing that the answer must hold, the wordings that will do."""


class Outcome(NamedTuple):
    """What one call gave and cost."""

    text: str
    found: int
    """How many of the job's needs the text holds."""
    seconds: float
    cpu_seconds: float
    requests: Sequence[str]
    """The paths that the site was asked for, in order."""


def compare(
    bench: Bench, what: str, jobs: Sequence[Job], through: Mapping[str, Opener] = interfaces.ALL, **variables: str
) -> list[Outcome]:
    """Report the same three or more jobs through each interface.

    The first job is reported apart, since it finds nothing prepared. The last gives the memory and is not timed, since
    watching a process slows it.
    """
    all_outcomes = []
    for name, opener in through.items():
        with warm(bench, opener, **variables) as interface:
            first, *later = (attempt(bench, interface, job) for job in jobs[:-1])
            with peak_of(lambda: megabytes_of(interface)) as peak:
                outcomes = [first, *later, attempt(bench, interface, jobs[-1])]
        report(
            f"{what}: {name}",
            first_ms=1000 * first.seconds,
            later_ms=1000 * median(each.seconds for each in later),
            cpu_ms=1000 * mean(each.cpu_seconds for each in later),
            peak_MB=peak.value,
            right=checked(jobs, outcomes),
        )
        all_outcomes += outcomes
    return all_outcomes


@contextlib.contextmanager
def warm(bench: Bench, opener: Opener, **variables: str) -> Iterator[Interface]:
    """A new interface with an empty cache. Unless it is a command, its models and a worker are running."""
    with opener(CITELODE_CACHE_DIR=tempfile.mkdtemp(dir=bench.scratch), **variables) as interface:
        if interface.pid:
            arguments = {"query": "What opens the locker?", "urls": [f"{bench.site}/marked/html?mark=warm"]}
            job = Job("deep_search", arguments, [[fact("warm")]])
            checked([job], [attempt(bench, interface, job)])
        yield interface


def attempt(bench: Bench, interface: Interface, job: Job) -> Outcome:
    bench.requests()  # forgets the earlier ones
    cpu_before = _cpu_seconds_of(interface)
    began = time.perf_counter()
    text, succeeded = interface.call(job.tool, job.arguments)
    seconds = time.perf_counter() - began
    cpu = _cpu_seconds_of(interface) - cpu_before
    if not succeeded:
        print(f"    a call failed: {text[:300]!r}")
    return Outcome(text, needs_met(job.needs, text) if succeeded else 0, seconds, cpu, bench.requests())


def checked(jobs: Sequence[Job], outcomes: Sequence[Outcome]) -> str:
    """How many of the needs were met. Real questions have some misses, but the time of no right answer is no figure."""
    found = sum(outcome.found for outcome in outcomes)
    if not found:
        raise RuntimeError(f"No answer was right. The first was: {outcomes[0].text[:1000]}")
    return f"{found} of {sum(len(job.needs) for job in jobs)}"


def needs_met(needs: Sequence[Sequence[str]], text: str) -> int:
    """How many of them the text has a wording of, whatever its marks and spacing."""
    letters = _letters(text)
    return sum(any(_letters(wording) in letters for wording in wordings) for wordings in needs)


def megabytes_of(interface: Interface) -> float:
    return megabytes(interface.pid) if interface.pid else megabytes(os.getpid(), itself=False)


def _cpu_seconds_of(interface: Interface) -> float:
    return cpu_seconds(interface.pid) if interface.pid else sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
