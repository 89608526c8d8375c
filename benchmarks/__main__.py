"""python -m benchmarks DATA --peers FOLDER --manuals FOLDER --project FOLDER [--only NAME ...]"""

import argparse
import multiprocessing
import pkgutil
import time
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.data import Data

GROUPS = {
    "extract": "versus:extract",
    "read": "versus:read",
    "fetch": "versus:fetch",
    "rank": "versus:rank",
    "search": "versus:search",
    "fallback": "fallback:run",
    "start": "versus:start",
    "idle": "idle:run",
    "web": "web:run",
    "parts": "parts:run",
    "second-searches": "parts:second_searches",
    "libraries": "local:libraries",
    "folders": "local:folders",
    "routes": "web:routes",
    "slow-web": "web:slow_web",
    "sites": "sites:run",
    "scaling": "scaling:run",
    "threads": "threads:run",
    "isolation": "isolation:run",
    "documents": "documents:run",
    "ocr-errors": "documents:ocr_errors",
    "load": "load:run",
}
"""Each is imported only in its own process. A library that we held would take a share of a server's memory."""


def main() -> None:
    parser = argparse.ArgumentParser(description="Time Citelode beside its peers, on loopback alone.")
    parser.add_argument("data", type=Path, help="a folder with pages/ and questions/, as docs/benchmarks.md describes")
    parser.add_argument("--peers", type=Path, required=True, help="the folder that benchmarks/peers.sh filled")
    parser.add_argument("--manuals", type=Path, default=Path(), help="the manuals that DATA/sites/ asks about")
    parser.add_argument("--project", type=Path, default=Path(), help="it has the packages of DATA/libraries/")
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=list(GROUPS))
    parser.add_argument("--seed", type=int, default=0, help="which pages and questions are drawn")
    parser.add_argument("--load-seconds", type=int, default=300)
    options = parser.parse_args()
    data = Data(options.data.resolve(), options.manuals.resolve(), options.project.resolve())
    with Bench(data, options.peers.resolve(), options.seed, options.load_seconds) as bench:
        failed = [name for name in options.only if not _passes(name, bench)]
    if failed:
        raise SystemExit(f"These groups failed: {', '.join(failed)}")


def _passes(name: str, bench: Bench) -> bool:
    """Run a group in a process of its own, so that neither its memory nor its failure reaches the next."""
    print(f"\n## {name}", flush=True)
    began = time.monotonic()
    group = multiprocessing.get_context("fork").Process(
        target=lambda: pkgutil.resolve_name(f"benchmarks.{GROUPS[name]}")(bench)
    )
    group.start()
    group.join()
    print(f"({time.monotonic() - began:.0f} s)", flush=True)
    return group.exitcode == 0


main()
