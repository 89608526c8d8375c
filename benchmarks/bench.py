"""What every benchmark shares: the data, the loopback site, the programs under test and the report."""

import contextlib
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
import types
import urllib.request
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import psutil

from benchmarks.data import Data
from citelode import Settings
from tests.support.programs import descendants, eventually, free_port, listens

CITELODE = str(Path(sys.executable).with_name("citelode"))

_FETCH_MODELS = """
from citelode import Page, select
for question in ("When is high tide?", "Когда начинается прилив?"):
    select(question, [Page(markdown=question)])
"""
_SAMPLE_SECONDS = 0.02


class Bench(contextlib.ExitStack):
    """No variable of the user's reaches a program under test, so none can search the real web."""

    def __init__(self, data: Data, peers: Path, seed: int, load_seconds: int) -> None:
        super().__init__()
        self.data = data
        self.peers = peers
        self.seed = seed
        self.load_seconds = load_seconds

    def __enter__(self) -> Self:
        self.scratch = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.published = self.scratch / "published"
        """The site serves this folder under `/published`, and the manuals under `/manuals`."""
        self.published.mkdir()
        self.site = self._start_site()
        _forget_user_settings()
        subprocess.run([sys.executable, "-c", _FETCH_MODELS], check=True)  # while the way out is open
        os.environ.update(
            # Real pages name real hosts in their scripts and refreshes. Those requests end at a closed port.
            ALL_PROXY="socks5h://127.0.0.1:1",
            NO_PROXY="127.0.0.1",
            CITELODE_BROWSER="none",  # as with no extra: the peers run no scripts either
            CITELODE_PROVIDERS="searxng",
            CITELODE_ALLOW_PRIVATE="127.0.0.1",
            CITELODE_CACHE_DIR=str(self.scratch / "cache"),
            CITELODE_CLIENT_RATE_LIMIT="1000000",
            SEARXNG_URL=self.site,
            MCP_HTTP_ALLOW_PRIVATE_URLS="true",
            PATH=f"{self.peers / 'node' / 'bin'}{os.pathsep}{os.environ['PATH']}",
        )
        return self

    def _start_site(self) -> str:
        port = free_port()
        command = [
            sys.executable,
            "-m",
            "benchmarks.site",
            str(port),
            self.data.folder,
            self.data.manuals,
            self.published,
        ]
        site = self.enter_context(subprocess.Popen(command))
        self.callback(site.terminate)
        eventually(lambda: listens(port))
        return f"http://127.0.0.1:{port}"

    def publish(self, content: bytes, suffix: str) -> str:
        """Put a file on the site, and return its address."""
        with tempfile.NamedTemporaryFile(suffix=suffix, dir=self.published, delete=False) as file:
            file.write(content)
        return f"{self.site}/published/{Path(file.name).name}"

    def let_find(self, results: Mapping[str, Sequence[str]]) -> None:
        """Have the site's search give these addresses for these queries."""
        request = urllib.request.Request(f"{self.site}/results", json.dumps(results).encode(), method="PUT")
        urllib.request.urlopen(request).close()

    def requests(self) -> list[str]:
        """The paths that the site has been asked for since the last look."""
        with urllib.request.urlopen(f"{self.site}/requests") as reply:
            return json.load(reply)

    def draw(self, items: Sequence[Any], count: int, turn: int = 0) -> list[Any]:
        """The same seed and `turn` draw the same items."""
        return random.Random(f"{self.seed} {turn}").sample(items, min(count, len(items)))

    def peer(self, script: str, job: object) -> Any:
        """Run one of `benchmarks/peers/` in the peers' Python, and return the JSON that it prints."""
        command = [self.peers / "python" / "bin" / "python", Path(__file__).with_name("peers") / f"{script}.py"]
        finished = subprocess.run(
            command,
            input=json.dumps(job).encode(),
            cwd=self.peers,
            stdout=subprocess.PIPE,
            check=True,
        )
        return json.loads(finished.stdout)


def _forget_user_settings() -> None:
    for name in Settings.model_fields.keys() - {"model_dir", "ca_file"}:
        for variable in Settings.variables(name):
            os.environ.pop(variable, None)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


class Stdio(contextlib.AbstractContextManager):
    """An MCP server behind the least possible client, so that what is measured is the server."""

    def __init__(self, command: Sequence[object], **variables: str) -> None:
        began, self._ids = time.perf_counter(), itertools.count()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(list(map(str, command)), env=os.environ | variables, **pipes)
        self._ask(
            "initialize",
            {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "b", "version": "1"}},
        )
        self._send({"method": "notifications/initialized"})
        self.listing = self._ask("tools/list", {})
        self.start_seconds = time.perf_counter() - began

    def call(self, tool: str, arguments: Mapping[str, object]) -> tuple[str, bool]:
        """The text, and whether the call succeeded."""
        result = self._ask("tools/call", {"name": tool, "arguments": arguments})
        text = "".join(part["text"] for part in result.get("content", ()))
        return text, "content" in result and not result.get("isError")

    def _send(self, message: Mapping[str, object]) -> None:
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def _ask(self, method: str, params: object) -> dict[str, Any]:
        number = next(self._ids)
        self._send({"id": number, "method": method, "params": params})
        while True:
            message = json.loads(self.process.stdout.readline())
            if message.get("id") == number:
                return message.get("result", {})

    def __exit__(self, *error: object) -> None:
        self.process.terminate()
        self.process.communicate()


def family(pid: int) -> list[psutil.Process]:
    """A process, and then all that it started."""
    processes = []
    for each in (pid, *descendants(pid)):
        with contextlib.suppress(psutil.NoSuchProcess):
            processes.append(psutil.Process(each))
    return processes


def cpu_seconds(pid: int) -> float:
    """Of a process and all that it started, alive or ended."""
    total = 0.0
    for process in family(pid):
        with contextlib.suppress(psutil.NoSuchProcess, OSError):
            times = process.cpu_times()
            total += time.clock_gettime(_cpu_clock(process.pid)) + times.children_user + times.children_system
    return total


def _cpu_clock(pid: int) -> int:
    """What `clock_getcpuclockid` gives on Linux. psutil counts in ticks of 10 ms, which is more than a search takes."""
    return (~pid << 3) | 2


def megabytes(pid: int, *, itself: bool = True) -> float:
    """The proportional set size of a process and all that it started, which counts what they share once."""
    total = 0
    for process in family(pid)[0 if itself else 1 :]:
        with contextlib.suppress(psutil.NoSuchProcess, psutil.AccessDenied):  # either, for one that is ending
            total += process.memory_full_info().pss
    return total / 1e6


@contextlib.contextmanager
def peak_of(measure: Callable[[], float]) -> Iterator[types.SimpleNamespace]:
    """Its `value` is the most that `measure` gives while the block runs."""
    peak = types.SimpleNamespace(value=measure())
    done = threading.Event()

    def watch() -> None:
        while not done.wait(_SAMPLE_SECONDS):
            peak.value = max(peak.value, measure())

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        done.set()
        watcher.join()


def percentile(values: Sequence[float], share: float) -> float:
    return sorted(values)[min(int(len(values) * share), len(values) - 1)]


def report(what: str, **figures: float | str) -> None:
    shown = (f"{name} {_rounded(value)}" for name, value in figures.items())
    print(f"{what:<52} {', '.join(shown).replace('_', ' ')}", flush=True)


def _rounded(value: float | str) -> float | str:
    if not isinstance(value, float):
        return value
    return round(value) if value >= 100 else f"{value:.3g}"
