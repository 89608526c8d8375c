"""The four ways to use Citelode, each called with a tool's MCP name and arguments."""

import contextlib
import ctypes
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import httpx2
import psutil

from benchmarks.bench import CITELODE, Stdio
from tests.support.programs import ACCEPT, HttpServer

_COMMANDS = {"search_web": "search", "read_page": "read", "deep_search": "ask"}
_PR_SET_CHILD_SUBREAPER = 36


class Interface(NamedTuple):
    call: Callable[[str, Mapping[str, Any]], tuple[str, bool]]
    """It returns the text, and whether the call succeeded."""
    pid: int | None
    """Of the process that takes the calls. A command has none, since each call is a new one."""


Opener = Callable[..., contextlib.AbstractContextManager[Interface]]
"""Starts an interface with some more environment variables."""


@contextlib.contextmanager
def library(**variables: str) -> Iterator[Interface]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", "benchmarks.program"], env=os.environ | variables, **pipes) as program:

        def call(tool: str, arguments: Mapping[str, Any]) -> tuple[str, bool]:
            print(json.dumps([tool, arguments]), file=program.stdin, flush=True)
            return tuple(json.loads(program.stdout.readline()))

        yield Interface(call, program.pid)


@contextlib.contextmanager
def stdio(**variables: str) -> Iterator[Interface]:
    with Stdio([CITELODE, "serve"], **variables) as server:
        yield Interface(server.call, server.process.pid)


@contextlib.contextmanager
def http(**variables: str) -> Iterator[Interface]:
    """In place of a tool, this also takes the path of a front end's route."""
    variables = {"SEARXNG_URL": os.environ["SEARXNG_URL"]} | variables
    with HttpServer(**variables) as server, httpx2.Client(base_url=server.base, timeout=60) as client:

        def call(tool: str, arguments: Mapping[str, Any]) -> tuple[str, bool]:
            if tool.startswith("/"):
                reply = client.post(tool, json=arguments)
                return "\n".join(_strings_in(reply.json())), reply.is_success
            params = {"name": tool, "arguments": arguments}
            message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
            reply = client.post("/mcp", json=message, headers=ACCEPT).raise_for_status()
            result = json.loads(reply.text.rpartition("\ndata: ")[2])["result"]
            return result["content"][0]["text"], not result["isError"]

        yield Interface(call, server.process.pid)


@contextlib.contextmanager
def command(**variables: str) -> Iterator[Interface]:
    # A process's CPU goes to whoever waits for it. So those that a command leaves behind must become our children.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)
    psutil.wait_procs(psutil.Process().children())  # an earlier server's, which must not count

    def call(tool: str, arguments: Mapping[str, Any]) -> tuple[str, bool]:
        (_, subject), *options = arguments.items()
        words = [word for name, value in options for word in _options(name, value)]
        finished = subprocess.run(
            [CITELODE, _COMMANDS[tool], *words, "--", *_listed(subject)],
            env=os.environ | variables,
            capture_output=True,
            text=True,
            check=False,
        )
        psutil.wait_procs(psutil.Process().children())
        return finished.stdout or finished.stderr, finished.returncode == 0

    yield Interface(call, None)


ALL: Mapping[str, Opener] = {"library": library, "stdio": stdio, "HTTP": http, "command": command}


def _options(name: str, value: object) -> list[str]:
    option = "from" if name == "urls" else name.replace("_", "-")
    return [f"--{option}={each}" for each in _listed(value)]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(each)
