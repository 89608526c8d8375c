"""Two replicas on one Valkey: under a steady load, under ten times that, and while their parts are ended."""

import asyncio
import contextlib
import itertools
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import httpx2

from benchmarks.bench import Bench, family, megabytes, percentile, report
from benchmarks.crowd import USUAL_MIX, Outcome, crowd
from tests.support.programs import HttpServer, Valkey

_CLIENTS = 50
_FAULT_SECONDS = 16


@dataclass(frozen=True)
class _Cluster:
    valkey: Valkey
    replicas: Sequence[HttpServer]

    @property
    def ports(self) -> list[int]:
        return [replica.port for replica in self.replicas]

    def end_children(self, word: str) -> None:
        """End the processes of ours whose command holds `word`."""
        children = [child for replica in self.replicas for child in family(replica.process.pid)[1:]]
        if not [child.kill() for child in children if word in " ".join(child.cmdline())]:
            raise SystemExit(f"no {word} process was there to end")


def run(bench: Bench) -> None:
    with _cluster(bench) as cluster:
        asyncio.run(_steady(bench, cluster))
        outcomes = asyncio.run(crowd(bench, cluster.ports, _CLIENTS * 10, 30, USUAL_MIX))
        _summarise(f"{_CLIENTS * 10} clients", outcomes)
        refusals = [1000 * (each.ended - each.began) for each in outcomes if each.verdict == "refused"]
        report(
            "  refusals",
            p50_ms=percentile(refusals, 0.5),
            p99_ms=percentile(refusals, 0.99),
            within_100_ms=sum(each <= 100 for each in refusals) / len(refusals),
        )
    with _cluster(bench) as cluster:
        outcomes = asyncio.run(crowd(bench, cluster.ports[:1], _CLIENTS, _FAULT_SECONDS, {"deep_search": 1}))
        _summarise(f"{_CLIENTS} clients that only ask, on one replica", outcomes)
    with _cluster(bench, CITELODE_BROWSER="") as cluster:
        _fault(bench, cluster, "the workers end", lambda: cluster.end_children("citelode.convert.workers.main"))
        _fault(bench, cluster, "the models end", lambda: cluster.end_children("citelode.inference.worker"))
        for replica in cluster.replicas:  # on full cores, a browser may not have started by the time of the fault
            replica.call("read_page", url=f"{bench.site}/marked/app?mark=warm")
        _fault(bench, cluster, "the browsers end", lambda: cluster.end_children("--remote-debugging-pipe"), app=1)
        _fault(bench, cluster, "Valkey ends", cluster.valkey.stop)
        _fault(bench, cluster, "a replica ends", cluster.replicas[0].process.kill)
    with _cluster(bench, SEARXNG_URL=f"{bench.site}/hung;{bench.site}") as cluster:
        _summarise(
            "the first SearXNG hangs", asyncio.run(crowd(bench, cluster.ports, _CLIENTS, _FAULT_SECONDS, USUAL_MIX))
        )
    with _cluster(bench, SEARXNG_URL=f"{bench.site}/paced", INTERNET_SEARCH_RATE_LIMIT="1") as cluster:
        _summarise("one search a second", asyncio.run(crowd(bench, cluster.ports, _CLIENTS, _FAULT_SECONDS, USUAL_MIX)))
        arrivals = httpx2.get(f"{bench.site}/arrivals").json()
        report(
            "  at the provider", requests=len(arrivals), least_gap_s=min(b - a for a, b in itertools.pairwise(arrivals))
        )


@contextlib.contextmanager
def _cluster(bench: Bench, **variables: str) -> Iterator[_Cluster]:
    with Valkey(bench.scratch) as valkey, contextlib.ExitStack() as stack:
        variables = {"SEARXNG_URL": bench.site, "CITELODE_CACHE": valkey.url} | variables
        replicas = [stack.enter_context(HttpServer(**variables)) for _ in range(2)]
        time.sleep(2)  # for their rerankers
        yield _Cluster(valkey, replicas)


async def _steady(bench: Bench, cluster: _Cluster) -> None:
    calling = asyncio.create_task(crowd(bench, cluster.ports, _CLIENTS, bench.load_seconds, USUAL_MIX))
    memory = []
    for _ in range(5):
        await asyncio.sleep(bench.load_seconds / 5)
        memory.append(sum(megabytes(replica.process.pid) for replica in cluster.replicas))
    outcomes = await calling
    _summarise(f"{_CLIENTS} clients for {bench.load_seconds} s", outcomes)
    for kind in USUAL_MIX:
        _summarise(f"  {kind}", [each for each in outcomes if each.kind == kind])
    report("  both replicas, after each fifth", MB=" ".join(f"{size:.0f}" for size in memory))


def _fault(bench: Bench, cluster: _Cluster, what: str, strike: Callable[[], object], **more: int) -> None:
    async def struck() -> tuple[list[Outcome], float]:
        calling = asyncio.create_task(crowd(bench, cluster.ports, _CLIENTS, _FAULT_SECONDS, USUAL_MIX | more))
        await asyncio.sleep(_FAULT_SECONDS * 0.6)
        strike()
        moment = time.monotonic()
        return await calling, moment

    outcomes, moment = asyncio.run(struck())
    _summarise(what, outcomes)
    failed = [each for each in outcomes if each.verdict != "right"]
    report(
        "  of the failed",
        in_flight=sum(each.began <= moment <= each.ended for each in failed),
        later=sum(each.began > moment for each in failed),
    )


def _summarise(what: str, outcomes: Sequence[Outcome]) -> None:
    waits = [1000 * (each.ended - each.began) for each in outcomes if each.verdict == "right"]
    seconds = max(each.ended for each in outcomes) - min(each.began for each in outcomes)
    verdicts = Counter(each.verdict for each in outcomes)
    shortcuts = Counter(each.shortcut for each in outcomes if each.shortcut)
    times = {"p50_ms": percentile(waits, 0.5), "p99_ms": percentile(waits, 0.99)}
    report(what, a_second=len(waits) / seconds, **times, **verdicts, **shortcuts)
    for text in list(dict.fromkeys(each.text for each in outcomes if each.text))[:2]:
        print(f"    such as: {text!r}")
