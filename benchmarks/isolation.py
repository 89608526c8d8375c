"""How long a small `read_page` takes beside work that could hurt the server, and how large the server grows."""

import itertools
import json
import threading
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, wait
from statistics import median
from typing import Any

import psutil

from benchmarks.bench import CITELODE, Bench, Stdio, megabytes, peak_of, report
from tests.support.documents import FACT, PROSE, article, pdf
from tests.support.site import Reply, Site

Call = tuple[str, dict[str, Any]]

_LOAD_SECONDS = 4  # work that takes longer is cancelled, and the reads after that show whether it stopped
_AFTER_SECONDS = 0.5
_PAUSE_SECONDS = 0.05
_QUESTION = "What was the lowest temperature at the observatory?"


class _Server(Stdio):
    """Takes calls at the same time."""

    def __init__(self) -> None:
        super().__init__([CITELODE, "serve"])
        self._replies: dict[int, Future[str]] = {}
        self._receiver = threading.Thread(target=self._receive, daemon=True)
        self._receiver.start()

    def begin(self, tool: str, arguments: Mapping[str, object]) -> Future[str]:
        number = next(self._ids)
        reply = self._replies[number] = Future()
        self._send({"id": number, "method": "tools/call", "params": {"name": tool, "arguments": arguments}})
        return reply

    def cancel_all(self) -> None:
        for number in list(self._replies):
            if self._replies.pop(number, None):
                self._send({"method": "notifications/cancelled", "params": {"requestId": number}})

    def _receive(self) -> None:
        for line in self.process.stdout:
            reply = self._replies.pop(json.loads(line).get("id"), None)
            if reply:
                reply.set_result(line.decode())

    def __exit__(self, *error: object) -> None:
        self.process.terminate()
        self._receiver.join()
        self.process.communicate()


def run(bench: Bench) -> None:
    """Each load gets a new, warm server. The small page is on a host of its own, at a new address each time."""
    with Site({"*": article()}) as small, Site() as hostile:
        addresses = (f"{small.url}/{number}" for number in itertools.count())
        for name, calls in _loads(bench, hostile).items():
            with _Server() as server:
                server.begin("deep_search", {"query": _QUESTION, "urls": [next(addresses)]}).result()
                _measure(name, server, calls, addresses)


def _measure(name: str, server: _Server, calls: list[Call], addresses: Iterator[str]) -> None:
    seconds: list[float] = []

    def read_small_page() -> None:
        began = time.perf_counter()
        reply = server.begin("read_page", {"url": next(addresses)}).result()
        seconds.append(time.perf_counter() - began)
        assert FACT in reply, reply
        time.sleep(_PAUSE_SECONDS)

    process = psutil.Process(server.process.pid)
    with peak_of(lambda: process.memory_full_info().pss / 1e6) as own, peak_of(lambda: megabytes(process.pid)) as whole:
        load = [server.begin(*call) for call in calls]
        end = time.monotonic() + _LOAD_SECONDS
        while time.monotonic() < end and wait(load, timeout=0).not_done:
            read_small_page()
        server.cancel_all()
        end = time.monotonic() + _AFTER_SECONDS
        while time.monotonic() < end:
            read_small_page()
    answered = f"{sum(reply.done() for reply in load)} of {len(load)}"
    report(
        name,
        ms=1000 * median(seconds),
        worst_ms=1000 * max(seconds),
        server_MB=own.value,
        with_its_children_MB=whole.value,
        answered=answered,
    )


def _loads(bench: Bench, site: Site) -> dict[str, list[Call]]:
    def copies(path: str, reply: object, count: int) -> list[str]:
        return [f"{site.add(path, reply)}?copy={number}" for number in range(count)]

    def reads(urls: list[str]) -> list[Call]:
        return [("read_page", {"url": url}) for url in urls]

    misnested = "<p>" + "".join(f"<b a={number}>" for number in range(1000)) + "</p>" + "<p>x" * 1000
    front_matter = Reply(f"---\ntitle: a{' ' * 200_000}b\n---\n{FACT}", type="text/markdown")
    stars = "/" + "*" * 20 + " Parser"
    banners = site.add("/a.c", Reply(f"/{'*' * 70} Lexer */\n" * 2000, type="text/plain"))
    paragraphs = (f"Night {number}. {PROSE[number % len(PROSE)]}\n\n" for number in itertools.count())
    long_text = Reply("".join(itertools.islice(paragraphs, 40_000))[:2_800_000], type="text/plain")
    pages = [[f"Night {page}, line {line}: {FACT}" for line in range(40)] for page in range(1500)]
    long_pdf = pdf(*pages)
    padded_pdf = long_pdf + b"\n%" + b"x" * (29_000_000 - len(long_pdf))
    questions = bench.draw(bench.data.questions, 30)
    return {
        "8 pages of misnested tags": reads(copies("/misnested", misnested, 8)),
        "spaces in front matter, and a find of stars": [
            *reads(copies("/a.md", front_matter, 1)),
            ("read_page", {"url": banners, "find": stars}),
        ],
        "a question of twelve 2.8 MB texts": [
            ("deep_search", {"query": _QUESTION, "urls": copies("/a.txt", long_text, 12)})
        ],
        "20 PDFs of 1,500 pages and 29 MB": reads(copies("/a.pdf", Reply(padded_pdf, type="application/pdf"), 20)),
        "64 reads that hang": reads(copies("/hang", site.hang, 64)),
        "30 deep_search calls": [("deep_search", {"query": each["question"]}) for each in questions],
    }
