"""python -m benchmarks DATA --peers FOLDER --manuals FOLDER [--only NAME ...]"""

import argparse
from pathlib import Path

from benchmarks import documents, fallback, interfaces, isolation, libraries, load, scaling, sites, threads, versus
from benchmarks.bench import Bench
from benchmarks.data import Data

GROUPS = {
    "extract": versus.extract,
    "read": versus.read,
    "fetch": versus.fetch,
    "rank": versus.rank,
    "search": versus.search,
    "fallback": fallback.run,
    "start": versus.start,
    "interfaces": interfaces.run,
    "front-ends": interfaces.front_ends,
    "slow-web": interfaces.slow_web,
    "sites": sites.run,
    "libraries": libraries.run,
    "scaling": scaling.run,
    "manual": scaling.manual,
    "threads": threads.run,
    "isolation": isolation.run,
    "documents": documents.run,
    "ocr-errors": documents.ocr_errors,
    "load": load.run,
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Time Citelode beside its peers, on loopback alone.")
    parser.add_argument("data", type=Path, help="a folder with pages/ and questions/, as docs/benchmarks.md describes")
    parser.add_argument("--peers", type=Path, required=True, help="the folder that benchmarks/peers.sh filled")
    parser.add_argument("--manuals", type=Path, default=Path(), help="the manuals that DATA/sites/ asks about")
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=list(GROUPS))
    parser.add_argument("--seed", type=int, default=0, help="which pages and questions are drawn")
    parser.add_argument("--load-seconds", type=int, default=300)
    options = parser.parse_args()
    data = Data(options.data.resolve(), options.manuals.resolve())
    with Bench(data, options.peers.resolve(), options.seed, options.load_seconds) as bench:
        for name in options.only:
            print(f"\n## {name}", flush=True)
            GROUPS[name](bench)


main()
