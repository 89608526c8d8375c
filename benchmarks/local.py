"""Asking an installed library or a folder, through each interface. Later questions can use what the first has read."""

from collections.abc import Mapping, Sequence
from typing import Any

from benchmarks.bench import Bench
from benchmarks.measure import Job, compare

_CALLS = 4
_LIBRARIES = {
    "httpx": "Python, small",
    "sqlalchemy": "Python, large",
    "commander": "npm, small",
    "express": "npm, large",
}
"""Express is large with its type declarations, which bring in Node's."""
_FOLDERS = ("mkdocs", "python")


def libraries(bench: Bench) -> None:
    for name, kind in _LIBRARIES.items():
        questions = [each for each in bench.data.library_questions if each["library"] == name]
        jobs = _jobs(bench, questions, library=name)
        compare(bench, f"{name} ({kind})", jobs, CITELODE_PROJECT=str(bench.data.project))


def folders(bench: Bench) -> None:
    for name in _FOLDERS:
        folder = bench.data.manuals / name
        questions = [each for each in bench.data.manual_questions if each["front"].startswith(name)]
        files = sum(path.is_file() for path in folder.rglob("*"))
        jobs = _jobs(bench, questions, urls=[str(folder)])
        compare(bench, f"the manual of {name}, {files} files", jobs, CITELODE_FOLDERS=str(folder))


def _jobs(bench: Bench, questions: Sequence[Mapping[str, Any]], **where: object) -> list[Job]:
    return [
        Job("deep_search", {"query": each["question"], "expect": each["wording"], **where}, each["needs"])
        for each in bench.draw(questions, _CALLS)
    ]
