"""The `citelode` command. Each subcommand imports what it needs when it runs, so that `--help` is instant."""

import os
import sys
import textwrap
from pathlib import Path
from typing import Any

import click

from citelode import __version__
from citelode.arguments.declare import Request
from citelode.arguments.requests import DeepSearchRequest, ReadRequest, SearchRequest, StatusRequest
from citelode.cli.install.hosts import HOSTS, host_named
from citelode.cli.options import options_of
from citelode.cli.sources import CommandWithSources, expand_patterns

_DEFAULT_HOST = "127.0.0.1"
_DEFAULT_PORT = 8000

_tools_option = click.option(
    "--tools",
    type=click.Choice(["citelode", "devtools", "websearch", "searxng", "deep-search"], case_sensitive=False),
    help="Offer another server's tool names and result shapes in place of Citelode's own.",
)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="citelode")
def citelode() -> None:
    """Search the web, read any page as Markdown, and get the cited passages that answer a question."""


@citelode.command(cls=CommandWithSources)
@click.argument("question", nargs=-1, required=True)
@click.option(
    "--from",
    "urls",
    multiple=True,
    type=click.Path(readable=False),
    callback=expand_patterns,
    metavar="PATH_OR_URL",
    help="Read this address, file or folder and do not search. Repeatable.",
)
@options_of(DeepSearchRequest, besides=["urls"])
def ask(question: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Print the passages that answer QUESTION, under their sources."""
    _run(DeepSearchRequest, {"query": " ".join(question), **options}, as_json=as_json)


@citelode.command()
@click.argument("query", nargs=-1, required=True)
@options_of(SearchRequest, besides=["more_queries"])
def search(query: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """List the results of each QUERY. Put quotes around a query of several words."""
    _run(SearchRequest, {"query": query, **options}, as_json=as_json)


@citelode.command()
@click.argument(
    "source",
    nargs=-1,
    required=True,
    type=click.Path(readable=False),
    callback=expand_patterns,
    metavar="PATH_OR_URL...",
)
@options_of(ReadRequest, besides=["more_urls"])
def read(source: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Print pages and files as Markdown."""
    _run(ReadRequest, {"url": source, **options}, as_json=as_json)


@citelode.command()
@options_of(StatusRequest)
def status(as_json: bool, **options: Any) -> None:
    """Show each provider's health, and what SearXNG offers."""
    _run(StatusRequest, options, as_json=as_json)


@citelode.command()
@click.option("--http", is_flag=True, help="Serve Streamable HTTP at /mcp, in place of stdio.")
@click.option("--host", help="The address to listen on. Any but loopback needs a token or OAuth. [default: 127.0.0.1]")
@click.option("--port", type=click.IntRange(0, 65535), help="The port to listen on. [default: 8000]")
@_tools_option
def serve(http: bool, host: str | None, port: int | None, tools: str | None) -> None:
    """Run the MCP server."""
    from citelode.cli.logs import log_to_stderr
    from citelode.server.tool import build_tool_set

    if not http and (host is not None or port is not None):
        raise click.UsageError("--host and --port go with --http.")
    tool_set = build_tool_set(tools or "citelode", os.environ)
    log_to_stderr(tool_set.settings.log_level)
    for warning in tool_set.warnings:
        click.echo(warning, err=True)
    if http:
        from citelode.server.http.serve import serve_http

        serve_http(tool_set, host or _DEFAULT_HOST, _DEFAULT_PORT if port is None else port)
    else:
        from citelode.server.stdio import serve_stdio

        serve_stdio(tool_set)


def _complete_host(context: click.Context, argument: click.Parameter, typed: str) -> list[str]:
    return [name for name in (*HOSTS, "skill") if name.startswith(typed)]


@citelode.command(epilog=f"\b\nHOST is `skill`, or one of:\n{textwrap.fill(', '.join(HOSTS), break_on_hyphens=False)}.")
@click.argument("host", required=False, shell_complete=_complete_host)
@click.option("--env", multiple=True, metavar="NAME[=VALUE]", help="Write this variable into the entry. Repeatable.")
@_tools_option
@click.option(
    "--file", type=click.Path(dir_okay=False, path_type=Path), help="Edit this file, such as a project's own."
)
@click.option("--print", "print_only", is_flag=True, help="Print the entry or the skill, and change nothing.")
@click.option("--remove", is_flag=True, help="Take the entry or the skill out again.")
def install(
    host: str | None, env: tuple[str, ...], tools: str | None, file: Path | None, print_only: bool, remove: bool
) -> None:
    """Add Citelode to an MCP host, or write its skill. With no HOST, list the hosts on this machine."""
    from citelode.cli.install import register, skill
    from citelode.cli.install.entry import Entry

    file = file and file.expanduser()  # Windows' shells do not, nor does any after `--file=`
    if remove and (env or tools or print_only):
        raise click.UsageError("--remove does not go with --env, --tools or --print.")
    if host is None:
        if env or tools or file or print_only or remove:
            raise click.UsageError("Name a HOST. `citelode install` alone lists those on this machine.")
        register.list_hosts()
    elif host.lower() in ("skill", "skills"):
        if env or tools:
            raise click.UsageError("The skill runs commands in the agent's shell, so it takes no --env or --tools.")
        if remove:
            skill.remove(file)
        elif print_only:
            click.echo(skill.skill_text(), nl=False)
        else:
            skill.add(file)
    elif not (chosen := host_named(host)):
        raise click.UsageError(f"HOST must be `skill`, or one of: {', '.join(HOSTS)}.")
    elif remove:
        register.remove(chosen, file)
    elif print_only:
        register.print_entry(chosen, Entry.from_options(tools, env), file)
    else:
        register.add(chosen, Entry.from_options(tools, env), file)


@citelode.command()
@click.option("--paid", is_flag=True, help="Also send one query to each provider that charges for it.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def doctor(paid: bool, as_json: bool) -> None:
    """Check the setup, and say how to mend what is wrong."""
    from citelode.cli.doctor.run import examine

    sys.exit(0 if examine(paid=paid, as_json=as_json) else 1)


@citelode.command("clear-cache")
def clear_cache_command() -> None:
    """Forget every cached search and page."""
    from citelode.cli.run import clear_cache

    clear_cache()


@citelode.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that completes commands and options in SHELL."""
    from click.shell_completion import shell_complete

    shell_complete(citelode, {}, "citelode", "_CITELODE_COMPLETE", f"{shell}_source")


def _run(request_type: type[Request], values: dict[str, Any], *, as_json: bool) -> None:
    """Check the request before the client is imported, so that a mistyped option is told at once."""
    if as_json and "format" in values:
        values["format"] = "json"
    request = request_type.of(values)
    from citelode.cli.run import run_and_print

    run_and_print(request, as_json=as_json or getattr(request, "format", "") == "json")
