"""What ten times the input costs a warm stdio server, beyond what the same call costs on next to nothing.

Some costs come with the smaller input and grow no further, such as a second worker's start. So ten is an upper mark
for linear work, and the figures of both sizes are printed too.

Each input has one fact planted in it, or one for each part. A stated limit that is reached shows as the answer's note.
"""

import functools
import itertools
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks import interfaces
from benchmarks.bench import Bench, peak_of, report
from benchmarks.measure import Job, Outcome, attempt, checked, megabytes_of, warm
from benchmarks.site import fact
from tests.support.documents import PROSE, article, pdf

_QUESTION = "What opens the locker named K7?"
_FACT = fact("K7")
_PARTS = 12
_PAGE_BYTES = range(20_000, 60_000)  # of like size, so that ten times the pages are ten times the text
_DISTINCT_PDFS = 10
_DEFINITION = re.compile(r"\b(?:class|def|function|interface) \w+")
# A difference below these is noise, and must not be divided by.
_LEAST_CPU_SECONDS = 0.02
_LEAST_MEGABYTES = 2

Maker = Callable[[Bench, Path, int], Job]
"""Writes an input of some size into an empty folder, and returns the call that asks it."""


class _Cost(NamedTuple):
    first: Outcome
    again: Outcome
    peak_megabytes: float
    right: str


def run(bench: Bench) -> None:
    _compare(bench, "twelve parts of {} pages", _parts, 20)
    _compare(bench, "a Python library of {} times rich", _python_library, 1)
    _compare(bench, "an npm library of {} times zod", _npm_library, 4)
    _compare(bench, "a folder of {} pages, the likeliest converted", _folder_of_pages, 500)
    _compare(bench, "a folder of {} PDFs", _folder_of_pdfs, 2 * _DISTINCT_PDFS)
    _compare(bench, "a page of {} sections", _page, 1000)
    _compare(bench, "a PDF of {} pages", _pdf, 50)
    _compare(bench, "a site of {} pages", _site, 500)
    _compare(bench, "a list of {} results", _search, 150)


def _compare(bench: Bench, what: str, make: Maker, usual: int) -> None:
    floor, small, large = (_cost(bench, make, size) for size in (0, usual, usual * 10))

    def growth(figure: Callable[[_Cost], float], least: float) -> float:
        return (figure(large) - figure(floor)) / max(figure(small) - figure(floor), least)

    for size, cost in ((usual, small), (usual * 10, large)):
        report(
            what.format(size),
            s=cost.first.seconds,
            cpu_s=cost.first.cpu_seconds,
            cpu_s_again=cost.again.cpu_seconds,
            peak_MB=cost.peak_megabytes,
            right=cost.right,
        )
        for note in re.findall(r"(?m)^Note: .*", cost.first.text)[:2]:
            print(f"    {note[:200]}")
    report(
        "  growth",
        cpu=growth(lambda cost: cost.first.cpu_seconds, _LEAST_CPU_SECONDS),
        memory=growth(lambda cost: cost.peak_megabytes, _LEAST_MEGABYTES),
    )


def _cost(bench: Bench, make: Maker, size: int) -> _Cost:
    with tempfile.TemporaryDirectory(dir=bench.published) as folder:
        job = make(bench, Path(folder), size)
        with (
            warm(bench, interfaces.stdio, CITELODE_FOLDERS=folder, CITELODE_PROJECT=folder) as server,
            peak_of(lambda: megabytes_of(server)) as peak,
        ):
            first, again = attempt(bench, server, job), attempt(bench, server, job)
    return _Cost(first, again, peak.value, checked([job], [first]))


def _ask(**where: object) -> Job:
    return Job("deep_search", {"query": _QUESTION, **where}, [[_FACT]])


def _parts(bench: Bench, folder: Path, size: int) -> Job:
    """The pages are named one by one, so that all are ranked."""
    names = [f"K{number}" for number in range(_PARTS)]
    (folder / "lockers.html").write_text(article("".join(f"<h2>{name}</h2><p>{fact(name)}</p>" for name in names)))
    _copy(_manual_pages(bench), size, folder)
    parts = [f"What opens the locker named {name}?" for name in names]
    arguments = {"query": "What opens each of these lockers?", "parts": parts, "urls": list(map(str, folder.iterdir()))}
    return Job("deep_search", arguments, [[fact(name)] for name in names])


def _python_library(bench: Bench, folder: Path, size: int) -> Job:
    packages = folder / ".venv" / "lib" / "python3" / "site-packages"
    _write(folder / ".venv" / "pyvenv.cfg", "")
    _write(packages / "lockers-1.0.dist-info" / "METADATA", "Name: lockers\nVersion: 1.0\n")
    _write(packages / "lockers-1.0.dist-info" / "top_level.txt", "lockers")
    _write(packages / "lockers" / "__init__.py", f'def open_locker():\n    """{_FACT}"""\n')
    (original,) = bench.data.project.glob(".venv/lib/*/site-packages/rich")
    _copy_code(original, "*.py", size, packages / "lockers")
    return _ask(library="lockers")


def _npm_library(bench: Bench, folder: Path, size: int) -> Job:
    package = folder / "node_modules" / "lockers"
    _write(package / "package.json", '{"name": "lockers", "version": "1.0.0"}')
    _write(package / "index.js", f"/** {_FACT} */\nexport function openLocker() {{}}\n")
    _copy_code(bench.data.project / "node_modules" / "zod" / "lib", "*.[jt]s", size, package)
    return _ask(library="lockers")


def _folder_of_pages(bench: Bench, folder: Path, size: int) -> Job:
    """By design, all of a large folder's text files are scanned, but only the likeliest are converted."""
    (folder / "lockers.html").write_text(article(f"<p>{_FACT}</p>"))
    _copy(_manual_pages(bench), size, folder)
    return _ask(urls=[str(folder)])


def _folder_of_pdfs(bench: Bench, folder: Path, size: int) -> Job:
    """All of these are converted."""
    (folder / "lockers.pdf").write_bytes(pdf([_FACT]))
    _copy(bench.draw(sorted((bench.data.folder / "tables").glob("*.pdf")), _DISTINCT_PDFS), size, folder)
    return _ask(urls=[str(folder)])


def _page(bench: Bench, folder: Path, size: int) -> Job:
    sections = (
        f"<h2>Part {n}</h2><p>{n}: {PROSE[n % 3]} <a href='/{n}'>More</a></p><ul><li>One</li><li>Two</li></ul>"
        f"<table><tr><th>Key</th><th>Value</th></tr><tr><td>locker{n}</td><td>{n}</td></tr></table>"
        for n in range(size)
    )
    (folder / "long.html").write_text(article(f"<p>{_FACT}</p>{''.join(sections)}"))
    return _ask(urls=[str(folder / "long.html")])


def _pdf(bench: Bench, folder: Path, size: int) -> Job:
    pages = [[f"{page}.{line} {PROSE[line % 3]}" for line in range(50)] for page in range(size)]
    (folder / "long.pdf").write_bytes(pdf(*pages, [_FACT]))
    return _ask(urls=[str(folder / "long.pdf")])


def _site(bench: Bench, folder: Path, size: int) -> Job:
    links = "".join(f"<li><a href='K{n}.html'>The locker named K{n}</a>" for n in {7, *range(size)})
    (folder / "index.html").write_text(f"<title>Contents</title><ul>{links}</ul>")
    for number in {7, *range(size)}:
        (folder / f"K{number}.html").write_text(article(f"<p>{fact(f'K{number}')}</p>"))
    return _ask(sites=[f"{bench.site}/published/{folder.name}/"])


def _search(bench: Bench, folder: Path, size: int) -> Job:
    query = f"query results:{size + 1}"
    return Job("search_web", {"query": query, "count": 50}, [[f"Result 1 for {query}"]])


@functools.cache
def _manual_pages(bench: Bench) -> list[Path]:
    pages = [path for path in sorted(bench.data.manuals.glob("*/**/*.html")) if path.stat().st_size in _PAGE_BYTES]
    return bench.draw(pages, len(pages))


def _copy(files: list[Path], count: int, folder: Path) -> None:
    """So many of the files, repeated as needed. Each gets a last line of its own, so that no two are the same."""
    for number, file in enumerate(itertools.islice(itertools.cycle(files), count)):
        (folder / f"{number}{file.suffix}").write_bytes(file.read_bytes() + b"\n%%%d\n" % number)


def _copy_code(original: Path, pattern: str, count: int, folder: Path) -> None:
    """Each copy's definitions get names of their own, since an index keeps only one of those that are the same."""
    for number, file in itertools.product(range(count), original.rglob(pattern)):
        code = _DEFINITION.sub(rf"\g<0>{number}", file.read_text())
        _write(folder / f"copy{number}" / file.relative_to(original), code)


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
