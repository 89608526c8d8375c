"""The same work by Citelode and by its peers, one after the other."""

import contextlib
import json
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import mean, median

import citelode
from benchmarks.bench import CITELODE, Bench, Stdio, cpu_seconds, megabytes, percentile, report


def extract(bench: Bench) -> None:
    names, ours = bench.draw(list(bench.data.urls), 600), []
    citelode.extract(bench.data.page(names[0]))
    for name in names:
        data, began = bench.data.page(name), time.process_time()
        with contextlib.suppress(citelode.ReadError):
            citelode.extract(data, url=bench.data.urls[name])
        ours.append(time.process_time() - began)
    theirs = bench.peer("extract_trafilatura", [(str(bench.data.path(name)), bench.data.urls[name]) for name in names])
    for who, seconds in (("citelode.extract", ours), ("trafilatura", theirs)):
        report(
            who,
            cpu_ms=1000 * mean(seconds),
            p99_ms=1000 * percentile(seconds, 0.99),
            times_ours=mean(seconds) / mean(ours),
        )


def read(bench: Bench) -> None:
    names = bench.draw(list(bench.data.urls), 220)
    fetch = [bench.peers / "python" / "bin" / "mcp-server-fetch", "--allow-private-ips"]
    # mcp-server-fetch takes about a second a page, so it is compared on fewer.
    for peer, command, tool, count in (
        ("mcp-searxng", _searxng(bench), "web_url_read", 200),
        ("mcp-server-fetch", fetch, "fetch", 40),
    ):
        calls = [{"url": f"{bench.site}/page/{name}"} for name in names[: count + count // 10]]
        ours = _cost([CITELODE, "serve"], "read_page", calls, warm=count // 10)
        theirs = _cost(command, tool, calls, warm=count // 10)
        report(f"read_page, {count} pages", **ours)
        report(peer, **theirs, times_ours=theirs["cpu_ms"] / ours["cpu_ms"])


def rank(bench: Bench) -> None:
    jobs = [(each["question"], _pages(bench, each["page_ids"])) for each in bench.draw(bench.data.questions, 9)]
    citelode.select(*jobs.pop())
    cpu, wall = time.process_time(), time.perf_counter()
    for question, pages in jobs:
        citelode.select(question, pages)
    cpu, wall = (time.process_time() - cpu) / len(jobs), (time.perf_counter() - wall) / len(jobs)
    theirs = mean(bench.peer("rank_torch", [(question, [page.markdown for page in pages]) for question, pages in jobs]))
    report("citelode.select, ten pages", cpu_s=cpu, wall_s=wall, cores=cpu / wall)
    report("sentence-transformers on torch", cpu_s=theirs, times_ours=theirs / cpu)


def search(bench: Bench) -> None:
    # mcp-searxng refuses a client's calls after the first 300.
    for kind, queries in (("uncached", [f"query {n}" for n in range(290)]), ("cached", ["query"] * 290)):
        calls = [{"query": query} for query in queries]
        report(f"search_web, {kind}", **_cost([CITELODE, "serve"], "search_web", calls, warm=40))
        report(f"mcp-searxng, {kind}", **_cost(_searxng(bench), "searxng_web_search", calls, warm=40))


def start(bench: Bench) -> None:
    commands = {
        "an empty server": [sys.executable, Path(__file__).with_name("peers") / "empty_server.py"],
        "citelode serve": [CITELODE, "serve"],
        "mcp-searxng": _searxng(bench),
    }
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    for round in range(11):
        for name, command in commands.items():
            with Stdio(command) as server:
                seconds[name].append(server.start_seconds)
                if round == 10:
                    time.sleep(1)
                    report(
                        f"{name}, to tools/list",
                        ms=1000 * median(seconds[name]),
                        times_empty=median(seconds[name]) / median(seconds["an empty server"]),
                        idle_MB=megabytes(server.process.pid),
                        chars=len(json.dumps(server.listing, separators=(",", ":"))),
                    )
    report("citelode --help", s=median(_timed("--help") for _ in range(11)))
    asked = []
    for each in bench.draw(bench.data.questions, 11):
        (file := bench.scratch / "page.html").write_bytes(bench.data.page(each["gold_page"]))
        asked.append(_timed("ask", each["question"], "--from", str(file)))
    report("citelode ask --from one page", s=median(asked), worst_s=max(asked))


def _searxng(bench: Bench) -> list[object]:
    return ["node", bench.peers / "node_modules" / "mcp-searxng" / "dist" / "cli.js"]


def _cost(
    command: Sequence[object], tool: str, calls: Sequence[Mapping[str, object]], *, warm: int
) -> dict[str, float]:
    """The server's CPU and the caller's wait for each call, after `warm` calls that are not counted."""
    with Stdio(command) as server:
        for arguments in calls[:warm]:
            server.call(tool, arguments)
        cpu, wall = cpu_seconds(server.process.pid), time.perf_counter()
        failed = sum(not server.call(tool, arguments)[1] for arguments in calls[warm:])
        cpu, wall = cpu_seconds(server.process.pid) - cpu, time.perf_counter() - wall
    return {"cpu_ms": 1000 * cpu / len(calls[warm:]), "wall_ms": 1000 * wall / len(calls[warm:]), "failed": failed}


def _pages(bench: Bench, names: Sequence[str]) -> list[citelode.Page]:
    return [citelode.extract(bench.data.page(name), url=bench.data.urls[name]) for name in names]


def _timed(*arguments: str) -> float:
    began = time.perf_counter()
    subprocess.run([CITELODE, *arguments], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began
