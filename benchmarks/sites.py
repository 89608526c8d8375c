"""Asking a whole manual, with 100 ms added to every request."""

import collections
import contextlib
import functools
import itertools
import threading
import time
from collections.abc import Iterator
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import mean, median

from benchmarks import interfaces
from benchmarks.bench import Bench, report
from benchmarks.measure import Job, attempt, checked, warm

_LATENCY_SECONDS = 0.1
_PLACES = ("first", "second")
_ROUNDS = 2


def run(bench: Bench) -> None:
    """Each round serves the manuals at a new port, so that a site's first question finds nothing in the cache."""
    by_site = collections.defaultdict(list)
    for question in bench.data.manual_questions:
        by_site[question["front"]].append(question)
    asked = collections.defaultdict(list)
    # Under this address the site's SearXNG is not found, so no provider helps.
    with warm(bench, interfaces.stdio, SEARXNG_URL=f"{bench.site}/no/provider") as server:
        for turn, (front, questions) in itertools.product(range(_ROUNDS), by_site.items()):
            with _served(bench.data.manuals) as (address, log):
                for which, question in zip(_PLACES, bench.draw(questions, len(_PLACES), turn), strict=True):
                    arguments = {"query": question["question"], "sites": [f"{address}/{front}"]}
                    job = Job("deep_search", arguments, question["needs"])
                    log.clear()
                    asked[which].append((job, attempt(bench, server, job), len(log)))
    for which, calls in asked.items():
        jobs, outcomes, requests = zip(*calls, strict=True)
        report(
            f"the {which} question on a site, {len(jobs)} times",
            s=median(each.seconds for each in outcomes),
            worst_s=max(each.seconds for each in outcomes),
            cpu_s=median(each.cpu_seconds for each in outcomes),
            requests=float(mean(requests)),
            right=checked(jobs, outcomes),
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
