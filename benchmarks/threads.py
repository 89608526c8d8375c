"""Long threads through their sites' APIs, over stdio. Stack Exchange's terms keep it out of benchmarks."""

import random
import sys
from pathlib import Path

from benchmarks import interfaces
from benchmarks.bench import Bench, report
from benchmarks.interfaces import Interface
from benchmarks.measure import Job, attempt, checked, warm
from tests.support.documents import PROSE

sys.path.append(str(Path(__file__).parents[1] / "tests"))  # the stand-ins import as they do under pytest

from fetch.sites.stand_ins import GitHub, HackerNews, github_post, news_item

_QUESTION = "How do I work around the pump stalling?"
_FIX = "The stall is fixed in 4.2.1. On older versions, set `prime_delay=3` in pump.toml to work around it."
_COMPLAINTS = ("The pump stalls here too.", "Is there a workaround yet?", "It still stalls after a restart.")


def run(bench: Bench) -> None:
    generator = random.Random(bench.seed)
    with GitHub() as github, HackerNews() as news:
        variables = {"CITELODE_GITHUB_URL": github.url, "CITELODE_HACKERNEWS_URL": news.url}
        with warm(bench, interfaces.stdio, **variables) as server:
            warm_up = github.add_issue(1, _comments(generator, 3))
            server.call("deep_search", {"query": _QUESTION, "urls": [warm_up]})

            for count in (30, 300, 1000):
                url = github.add_issue(count, _comments(generator, count))
                _measure(bench, f"a GitHub issue of {count} comments", server, url, github, "grace · 2024-09-30")
            for count in (300, 3000):
                replies = [news_item(10 + n, f"user{n}", _remark(generator, n)) for n in range(count)]
                replies[count * 2 // 3] = news_item(9, "grace", _FIX)
                url = news.add_story(count, *replies)
                _measure(bench, f"a Hacker News thread of {count} comments", server, url, news, "grace · 2024-05-06")


def _comments(generator: random.Random, count: int) -> list[dict[str, object]]:
    comments = []
    for number in range(1, count + 1):
        body = _remark(generator, number)
        if number % 5 == 0:
            body += f"\n\n```\nERROR pump {number} stalled\n  at prime()\n```"
        comments.append(github_post(number, f"user{number}", body))
    comments[count * 2 // 3] = github_post(count + 1, "grace", _FIX, "2024-09-30", "OWNER", 41)
    return comments


def _remark(generator: random.Random, number: int) -> str:
    return f"{generator.choice(_COMPLAINTS)} We run version 4.{number}. {generator.choice(PROSE)}"


def _measure(bench: Bench, what: str, server: Interface, url: str, api: GitHub | HackerNews, byline: str) -> None:
    requests_before = len(api.requests)
    reading = Job("read_page", {"url": url}, [_COMPLAINTS])
    read = attempt(bench, server, reading)
    asking = Job("deep_search", {"query": _QUESTION, "urls": [url]}, [["prime_delay=3"], [byline]])
    asked = attempt(bench, server, asking)
    report(
        what,
        requests=len(api.requests) - requests_before,
        read_ms=1000 * read.seconds,
        read_cpu_ms=1000 * read.cpu_seconds,
        then_deep_search_ms=1000 * asked.seconds,
        characters=len(asked.text),
        right=checked([reading, asking], [read, asked]),
    )
