"""The same work by Citelode and by its peers, one after the other."""

import contextlib
import itertools
import json
import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import mean, median
from typing import Any

import citelode
from benchmarks.bench import CITELODE, Bench, Stdio, cpu_seconds, megabytes, percentile, report
from benchmarks.measure import needs_met

_PAGES_A_FAMILY = 200
_RANKED_QUESTIONS = 8  # TinySearch takes about five seconds for each
_STARTS = 7


def extract(bench: Bench) -> None:
    for family, pages in bench.data.families.items():
        names = bench.draw(pages, _PAGES_A_FAMILY)
        _extract_seconds(bench, names[0])  # loads the content model
        ours = [_extract_seconds(bench, name) for name in names]
        job = [(str(bench.data.path(name)), bench.data.urls[name]) for name in names]
        for who, seconds in (("citelode.extract", ours), ("trafilatura", bench.peer("extract_trafilatura", job))):
            report(
                f"{family}: {who}, {len(names)} pages",
                cpu_ms=1000 * mean(seconds),
                p99_ms=1000 * percentile(seconds, 0.99),
                times_ours=mean(seconds) / mean(ours),
            )


def read(bench: Bench) -> None:
    servers = {"read_page": [CITELODE, "serve"], "web_url_read": mcp_searxng(bench)}
    for family, pages in bench.data.families.items():
        _side_by_side(servers, _reads(bench, pages, _PAGES_A_FAMILY), batch=20, what=f"{family}: ")


def fetch(bench: Bench) -> None:
    """Few pages, since mcp-server-fetch takes about a second for each."""
    peer = [bench.peers / "python" / "bin" / "mcp-server-fetch", "--allow-private-ips"]
    _side_by_side({"read_page": [CITELODE, "serve"], "fetch": peer}, _reads(bench, list(bench.data.urls), 12), batch=2)


def rank(bench: Bench) -> None:
    """Both rank Citelode's Markdown of the same pages. The peer's best chunks are cut to our mean length."""
    questions = bench.draw(bench.data.manual_questions, _RANKED_QUESTIONS)
    jobs = [(each["question"], [_manual_page(bench, file) for file in each["files"]]) for each in questions]
    citelode.select(*jobs[0])
    began = cpu_seconds(os.getpid())
    ours = [citelode.select(question, pages) for question, pages in jobs]
    our_seconds = (cpu_seconds(os.getpid()) - began) / len(jobs)
    chars = round(mean(len(str(evidence)) for evidence in ours))
    our_texts = [" ".join(each.text for source in evidence.sources for each in source.passages) for evidence in ours]
    theirs = bench.peer("rank_tinysearch", [(question, [page.markdown for page in pages]) for question, pages in jobs])
    their_seconds = mean(seconds for seconds, _ in theirs)
    their_texts = ["\n".join(chunks)[:chars] for _, chunks in theirs]
    for who, seconds, texts in (
        ("citelode.select", our_seconds, our_texts),
        ("TinySearch", their_seconds, their_texts),
    ):
        report(
            f"{who}, {len(jobs)} questions",
            cpu_s=seconds,
            times_ours=seconds / our_seconds,
            complete=sum(map(_is_complete, questions, texts)),
            chars=chars,
        )


def search(bench: Bench) -> None:
    servers = {"search_web": [CITELODE, "serve"], "searxng_web_search": mcp_searxng(bench)}
    # mcp-searxng refuses a client's calls after the first 300.
    for what, queries in (("uncached ", [f"query {n}" for n in range(290)]), ("cached ", ["query"] * 290)):
        _side_by_side(servers, [{"query": query} for query in queries], batch=29, what=what)


def start(bench: Bench) -> None:
    commands = {
        "an empty server": [sys.executable, Path(__file__).with_name("peers") / "empty_server.py"],
        "citelode serve": [CITELODE, "serve"],
        "mcp-searxng": mcp_searxng(bench),
    }
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    for round in range(_STARTS):
        for name, command in commands.items():
            with Stdio(command) as server:
                seconds[name].append(server.start_seconds)
                if round == _STARTS - 1:
                    time.sleep(1)
                    report(
                        f"{name}, to tools/list",
                        ms=1000 * median(seconds[name]),
                        times_empty=median(seconds[name]) / median(seconds["an empty server"]),
                        idle_MB=megabytes(server.process.pid),
                        chars=len(json.dumps(server.listing, separators=(",", ":"))),
                    )
    report("citelode --help", s=median(_timed("--help") for _ in range(_STARTS)))
    asked = []
    for each in bench.draw(bench.data.questions, _STARTS):
        file = bench.scratch / "page.html"
        file.write_bytes(bench.data.page(each["gold_page"]))
        asked.append(_timed("ask", each["question"], "--from", str(file)))
    report("citelode ask --from one page", s=median(asked), worst_s=max(asked))


def _extract_seconds(bench: Bench, name: str) -> float:
    data = bench.data.page(name)
    began = time.process_time()
    with contextlib.suppress(citelode.ReadError):
        citelode.extract(data, url=bench.data.urls[name])
    return time.process_time() - began


def _reads(bench: Bench, names: Sequence[str], count: int) -> list[dict[str, str]]:
    return [{"url": f"{bench.site}/page/{name}"} for name in bench.draw(names, count)]


def mcp_searxng(bench: Bench) -> list[object]:
    return ["node", bench.peers / "node_modules" / "mcp-searxng" / "dist" / "cli.js"]


def _side_by_side(
    commands: Mapping[str, Sequence[object]], calls: Sequence[Mapping[str, object]], *, batch: int, what: str = ""
) -> None:
    """Each tool's server takes a batch in turn, so that the machine's moods hit both. The first is not counted."""
    with contextlib.ExitStack() as stack:
        servers = {tool: stack.enter_context(Stdio(command)) for tool, command in commands.items()}
        cpu, waits, failed = {}, {tool: [] for tool in servers}, {tool: [] for tool in servers}
        for start in range(0, len(calls), batch):
            if start == batch:
                cpu = {tool: cpu_seconds(server.process.pid) for tool, server in servers.items()}
            for (tool, server), arguments in itertools.product(servers.items(), calls[start : start + batch]):
                began = time.perf_counter()
                text, succeeded = server.call(tool, arguments)
                waits[tool].append(time.perf_counter() - began)
                if not succeeded:
                    failed[tool].append(text)
        cpu = {tool: cpu_seconds(server.process.pid) - cpu[tool] for tool, server in servers.items()}
    for tool, seconds in cpu.items():
        report(
            f"{what}{tool}, {len(calls) - batch} calls",
            cpu_ms=1000 * seconds / (len(calls) - batch),
            wait_ms=1000 * mean(waits[tool][batch:]),
            failed=len(failed[tool]),
            times_ours=seconds / next(iter(cpu.values())),
        )
        for text in failed[tool][:2]:
            print(f"    such as: {text[:300]!r}")


def _manual_page(bench: Bench, file: str) -> citelode.Page:
    return citelode.extract((bench.data.manuals / file).read_bytes(), url=file)


def _is_complete(question: Mapping[str, Any], text: str) -> bool:
    return needs_met(question["needs"], text) == len(question["needs"])


def _timed(*arguments: str) -> float:
    began = time.perf_counter()
    subprocess.run([CITELODE, *arguments], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began
