"""Asking a small and a large installed library, through each interface. Both are in Citelode's own environment."""

import asyncio
import subprocess
import sys
import time
from collections.abc import Callable
from statistics import median

from benchmarks.bench import CITELODE, Bench, Stdio, report
from citelode import Client, Settings

_QUESTIONS = {
    "click": ["How do I prompt for a password?", "What is the default of show_default?", "How do I nest commands?"],
    "numpy": ["How do I stack arrays as columns?", "What does ddof mean in std?", "How do I save several arrays?"],
}


def run(bench: Bench) -> None:
    for library, questions in _QUESTIONS.items():
        with Stdio([CITELODE, "serve"], CITELODE_PROJECT=".", VIRTUAL_ENV=sys.prefix) as server:
            server.call("deep_search", {"query": "brass key", "urls": [f"{bench.site}/marked/html?mark=warm"]})

            def over_stdio(question: str, library: str = library, server: Stdio = server) -> None:
                text, succeeded = server.call("deep_search", {"query": question, "library": library})
                assert succeeded, text

            _time(f"{library}, over stdio", over_stdio, questions)

        with asyncio.Runner() as runner:
            web = Client(Settings.from_environment(virtual_env=sys.prefix))

            def in_a_program(question: str, library: str = library, web: Client = web) -> None:
                runner.run(web.deep_search(question, library=library))

            _time(f"{library}, in a program", in_a_program, questions)
            runner.run(web.aclose())

        def as_a_command(question: str, library: str = library) -> None:
            command = ["env", f"VIRTUAL_ENV={sys.prefix}", CITELODE, "ask", question, "--library", library]
            subprocess.run(command, stdout=subprocess.DEVNULL, check=True)

        _time(f"{library}, as a command", as_a_command, questions)


def _time(what: str, ask: Callable[[str], None], questions: list[str]) -> None:
    seconds = []
    for question in questions:
        began = time.perf_counter()
        ask(question)
        seconds.append(time.perf_counter() - began)
    report(what, first_s=seconds[0], later_s=median(seconds[1:]))
