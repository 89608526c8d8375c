"""Run one request with the client, and print its result."""

import asyncio
import gc
import sys
from typing import Any

import click

from citelode.cli.logs import log_to_stderr
from citelode.client import Client
from citelode.core.output import printed
from citelode.settings import Settings

# More than a usual command makes. A collection would walk all that it has just imported, and find nothing to free.
_OBJECTS_BETWEEN_COLLECTIONS = 500_000


def run_and_print(request: Any, *, as_json: bool) -> None:
    """On a terminal, with progress on stderr and in colour. In a pipe, as the plain text that a model would get."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    settings = Settings.from_environment()
    log_to_stderr(settings.log_level)
    if sys.stderr.isatty():
        from citelode.cli.terminal import spinner

        with spinner(request, settings) as progress:
            result = asyncio.run(_run(request.with_progress(progress), settings))
    else:
        result = asyncio.run(_run(request, settings))

    if sys.stdout.isatty() and not as_json:
        from citelode.cli.terminal import show

        show(result, find=getattr(request, "find", ""))
    else:
        click.echo(printed(result, "json" if as_json else "text"))


def clear_cache() -> None:
    client = Client()

    async def clear() -> None:
        async with client:
            await client.clear_cache()

    asyncio.run(clear())
    kind = client.storage.kind
    if kind == "disk":  # a host's entry may name another folder, so say which this was
        click.echo(f"The cache in {client.settings.cache_dir} is empty.")
    elif kind == "valkey":
        click.echo("The shared cache is empty.")
    else:
        click.echo(
            f"Nothing was cleared: with CITELODE_CACHE={kind}, a running server's state lasts until it restarts."
        )


async def _run(request: Any, settings: Settings) -> Any:
    async with Client(settings, files=True) as client:
        return await client.run(request)
