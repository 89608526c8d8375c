"""What ten times the input costs. Each figure is a whole command's, less the same command's on next to nothing."""

import itertools
import resource
import subprocess
import time
from collections.abc import Callable

import psutil

from benchmarks.bench import CITELODE, Bench, megabytes, report
from tests.support.documents import PROSE, article, pdf

_QUESTION = "How are connection timeouts configured?"


def run(bench: Bench) -> None:
    def page(rows: int) -> list[str]:
        sections = (
            f"<h2>Part {n}</h2><p>{n}: {PROSE[n % 3]} <a href='/{n}'>More</a></p><ul><li>One</li><li>Two</li></ul>"
            f"<table><tr><th>Key</th><th>Value</th></tr><tr><td>timeout{n}</td><td>{n}</td></tr></table>"
            for n in range(rows)
        )
        (file := bench.scratch / "long.html").write_text(article("".join(sections)))
        return ["ask", _QUESTION, "--from", str(file)]

    def document(pages: int) -> list[str]:
        lines = [[f"{number}.{n} {PROSE[n % 3]}" for n in range(50)] for number in range(pages)]
        (file := bench.scratch / "long.pdf").write_bytes(pdf(*lines))
        return ["ask", _QUESTION, "--from", str(file)]

    def folder(files: int) -> list[str]:
        (place := bench.scratch / f"folder-{files}").mkdir()
        for number, name in zip(range(files), itertools.cycle(bench.draw(list(bench.data.urls), 200))):
            (place / f"{number}.html").write_bytes(
                bench.data.page(name).replace(b" the ", b" the%d " % (number // 200))
            )
        return ["ask", _QUESTION, "--from", str(place)]

    def results(count: int) -> list[str]:
        return ["search", f"query results:{count}", "--count=50"]

    _compare("a page of {} sections", page, 1000)
    _compare("a PDF of {} pages", document, 50)
    _compare("a folder of {} real pages", folder, 200)
    _compare("a list of {} results", results, 150)


def _compare(what: str, arguments_for: Callable[[int], list[str]], usual: int) -> None:
    floor, small, large = (_cost(arguments_for(size)) for size in (1, usual, usual * 10))
    report(what.format(usual), s=small[0], cpu_s=small[1], MB=small[2])
    growth = [(large[at] - floor[at]) / max(small[at] - floor[at], least) for at, least in ((1, 0.01), (2, 1))]
    report(
        what.format(usual * 10),
        s=large[0],
        cpu_s=large[1],
        MB=large[2],
        times_the_cpu=growth[0],
        times_the_memory=growth[1],
    )


def _cost(arguments: list[str]) -> tuple[float, float, float]:
    """Seconds, CPU seconds and peak megabytes."""
    cpu, began, peak = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter(), 0.0
    with subprocess.Popen([CITELODE, *arguments], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            try:
                peak = max(peak, megabytes(process.pid))
            except psutil.NoSuchProcess:
                break
            time.sleep(0.02)
    if process.returncode:
        raise SystemExit(f"citelode {arguments[0]} failed")
    return time.perf_counter() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu, peak
