"""Asking a whole manual, with 100 ms added to every request."""

import collections
import contextlib
import functools
import threading
import time
from collections.abc import Iterator
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import mean, median

from benchmarks.bench import CITELODE, Bench, Stdio, cpu_seconds, report

_LATENCY_SECONDS = 0.1
_QUESTIONS_A_SITE = 2
_ROUNDS = 2


def run(bench: Bench) -> None:
    """Each round serves the manuals at a new port, so that a site's first question finds nothing in the cache."""
    by_site = collections.defaultdict(list)
    for question in bench.data.manual_questions:
        by_site[question["front"]].append(question["question"])
    seconds, cpu, requests = (collections.defaultdict(list) for _ in range(3))
    # Under this address the site's SearXNG is not found, so no provider helps.
    with Stdio([CITELODE, "serve"], SEARXNG_URL=f"{bench.site}/no/provider") as server:
        server.call("deep_search", {"query": "brass key", "urls": [f"{bench.site}/marked/html?mark=warm"]})
        for number in range(_ROUNDS):
            for front, questions in by_site.items():
                drawn = bench.draw(questions, _ROUNDS * _QUESTIONS_A_SITE)[number::_ROUNDS]
                with _served(bench.data.manuals) as (address, log):
                    for which, question in zip(("first", "second"), drawn, strict=True):
                        log.clear()
                        cpu_before, began = cpu_seconds(server.process.pid), time.perf_counter()
                        text, succeeded = server.call(
                            "deep_search", {"query": question, "sites": [f"{address}/{front}"]}
                        )
                        assert succeeded, text
                        seconds[which].append(time.perf_counter() - began)
                        cpu[which].append(cpu_seconds(server.process.pid) - cpu_before)
                        requests[which].append(len(log))
    for which, times in seconds.items():
        what = f"the {which} question on a site, {len(times)} times"
        report(
            what, s=median(times), worst_s=max(times), cpu_s=median(cpu[which]), requests=float(mean(requests[which]))
        )


@contextlib.contextmanager
def _served(folder: Path) -> Iterator[tuple[str, list[str]]]:
    log: list[str] = []

    class Handler(SimpleHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            log.append(self.path)
            time.sleep(_LATENCY_SECONDS)
            with contextlib.suppress(ConnectionError):
                super().do_GET()

        def log_message(self, *arguments: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", log
        finally:
            server.shutdown()
