"""What a stdio server holds once it has been left alone, and what its next question then costs."""

import contextlib
import statistics
import time
from collections.abc import Sequence

from benchmarks.bench import CITELODE, Bench, Stdio, family, megabytes, report
from benchmarks.versus import mcp_searxng

_IDLE_SECONDS = 180
_SHORT_IDLE_SECONDS = 2
_QUESTIONS = 8
_SERVERS = 5  # people run one for each agent that they have open


def run(bench: Bench) -> None:
    _memory(bench)
    _next_question(bench)


def _memory(bench: Bench) -> None:
    """Servers of one kind share their libraries' pages, so each is measured among its like, and then alone."""
    with contextlib.ExitStack() as last, contextlib.ExitStack() as others:
        ours, peers = [], []
        for number, asked in enumerate(bench.draw(bench.data.questions, _SERVERS)):
            stack = others if number else last
            ours.append(stack.enter_context(Stdio([CITELODE, "serve"])))
            _ask(ours[-1], asked["question"])
            peers.append(stack.enter_context(Stdio(mcp_searxng(bench))))
            peers[-1].call("searxng_web_search", {"query": asked["question"]})
            peers[-1].call("web_url_read", {"url": f"{bench.site}/page/{asked['gold_page']}"})
        _report_memory(f"Each of {_SERVERS} servers, after one question", ours, peers)
        time.sleep(_IDLE_SECONDS)
        _report_memory(f"  and {_IDLE_SECONDS} idle seconds", ours, peers)
        others.close()
        _report_memory("  and once the others have ended", ours[:1], peers[:1])


def _report_memory(what: str, ours: Sequence[Stdio], peers: Sequence[Stdio]) -> None:
    def mean_megabytes(servers: Sequence[Stdio]) -> float:
        return statistics.mean(megabytes(server.process.pid) for server in servers)

    report(what, MB=mean_megabytes(ours), mcp_searxng_MB=mean_megabytes(peers))


def _next_question(bench: Bench) -> None:
    """Each question is asked of the idle server, and at once again. Nothing is cached."""
    variables = {
        "SEARXNG_URL": f"{bench.site}/slow",
        "CITELODE_CACHE": "off",
        "CITELODE_IDLE_SECONDS": str(_SHORT_IDLE_SECONDS),
    }
    first, *questions = [each["question"] for each in bench.draw(bench.data.questions, _QUESTIONS + 1)]
    pairs = []
    with Stdio([CITELODE, "serve"], **variables) as server:
        _ask(server, first)
        for question in questions:
            while len(family(server.process.pid)) > 1:
                time.sleep(0.1)
            pairs.append((_ask(server, question), _ask(server, question)))
    extra = [idle - warm for idle, warm in pairs]
    report(
        "The next question, with a search of 0.5 s",
        warm_s=statistics.median(warm for _, warm in pairs),
        more_when_idle_s=statistics.median(extra),
        at_worst_s=max(extra),
    )


def _ask(server: Stdio, question: str) -> float:
    """The seconds that a question takes. It must be ranked by the model."""
    began = time.perf_counter()
    text, succeeded = server.call("deep_search", {"query": question})
    if not succeeded or "keywords only" in text:
        raise SystemExit(f"not answered in full: {text[-300:]}")
    return time.perf_counter() - began
