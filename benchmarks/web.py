"""Searching, reading and asking the web: through each interface and the front ends' routes, and when it is slow."""

from collections.abc import Mapping, Sequence
from statistics import mean
from typing import Any

from benchmarks import interfaces
from benchmarks.bench import Bench, report
from benchmarks.measure import Job, attempt, checked, compare, warm

_QUICK_CALLS = 9
_SLOW_CALLS = 5
_BATCH_PAGES = 20  # the most that a route takes
_SLOW_WEB_QUESTIONS = {"one-dead": 10, "answer-late": 5}


def run(bench: Bench) -> None:
    for count in (8, 30):  # more would not fit in one reply
        jobs = [_search(f"query {number} results:{count}", count) for number in range(_QUICK_CALLS)]
        compare(bench, f"search, {count} results", jobs)
    for what, names in _pages_by_size(bench).items():
        jobs = [_read(bench, "read_page", "url", [name]) for name in bench.draw(names, _QUICK_CALLS)]
        compare(bench, f"read, {what}", jobs)
    compare(bench, "deep_search, twelve pages", _questions(bench, _QUICK_CALLS, "deep_search"))


def routes(bench: Bench) -> None:
    """Each beside the same work through `/mcp`. That shows only the start of each of many pages, so has misses."""
    searches: Mapping[str, tuple[str, dict[str, Any]]] = {
        "/mcp deep_search": ("deep_search", {}),
        "/open-webui/search, 3 results": ("/open-webui/search", {"count": 3}),
        "/open-webui/search, 20 results": ("/open-webui/search", {"count": 20}),
        "/tavily/search, 5 results": ("/tavily/search", {}),
        "/tavily/search, 20 with their pages": ("/tavily/search", {"max_results": 20, "include_raw_content": True}),
    }
    over_http = {"HTTP": interfaces.http}
    for what, (tool, options) in searches.items():
        compare(bench, what, _questions(bench, _SLOW_CALLS, tool, **options), over_http)
    for (what, names), count in zip(_pages_by_size(bench).items(), (1, _BATCH_PAGES), strict=True):
        for tool, field in (("read_page", "url"), ("/open-webui/load", "urls"), ("/tavily/extract", "urls")):
            drawn = bench.draw(names, count * _SLOW_CALLS)
            jobs = [_read(bench, tool, field, drawn[turn::_SLOW_CALLS]) for turn in range(_SLOW_CALLS)]
            compare(bench, f"{tool}, {count} of {what}", jobs, over_http)


def slow_web(bench: Bench) -> None:
    """The search takes 0.2 s and each page 0.3 s. But one page never answers, or the one with the answer takes 4 s."""
    for mode, count in _SLOW_WEB_QUESTIONS.items():
        jobs = _questions(bench, count, "deep_search")
        with warm(bench, interfaces.stdio, SEARXNG_URL=f"{bench.site}/{mode}") as server:
            outcomes = [attempt(bench, server, job) for job in jobs]
        seconds = [outcome.seconds for outcome in outcomes]
        report(
            f"{mode}, {len(jobs)} questions",
            mean_s=mean(seconds),  # a call either stops early or waits on, so a median would jump between the two
            worst_s=max(seconds),
            given_up=sum("not waited for" in outcome.text for outcome in outcomes),
            right=checked(jobs, outcomes),
        )


def _pages_by_size(bench: Bench) -> dict[str, list[str]]:
    """Only pages with labelled text count, since an answer is checked against that."""
    labelled = [name for name, row in bench.data.rows.items() if row["must_have"]]
    by_size = sorted(labelled, key=lambda name: bench.data.path(name).stat().st_size)
    tenth = len(by_size) // 10
    return {"the middling pages": by_size[4 * tenth : 6 * tenth], "the largest tenth": by_size[-tenth:]}


def _search(query: str, count: int) -> Job:
    return Job("search_web", {"query": query, "count": count}, [[f"Result {count} for {query}"]])


def _read(bench: Bench, tool: str, field: str, names: Sequence[str]) -> Job:
    urls = [f"{bench.site}/page/{name}" for name in names]
    return Job(tool, {field: urls}, [bench.data.rows[name]["must_have"] for name in names])


def _questions(bench: Bench, count: int, tool: str, /, **options: object) -> list[Job]:
    drawn = bench.draw(bench.data.questions, count)
    return [Job(tool, {"query": each["question"], **options}, [each["answers"]]) for each in drawn]
