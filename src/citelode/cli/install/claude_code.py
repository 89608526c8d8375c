"""Claude Code rewrites its configuration while it runs, so it is told through its own command."""

import shutil
import subprocess
from collections.abc import Iterable, Sequence

import click

from citelode.cli.install.entry import NAME, Entry
from citelode.cli.shell import shell_line
from citelode.errors import CitelodeError

_REMOVE = ("mcp", "remove", "--scope", "user", NAME)


def program() -> str | None:
    return shutil.which("claude")


def print_command(entry: Entry) -> None:
    click.echo(shell_line(["claude", *_add_arguments(entry.masked())]))


def add(entry: Entry) -> bool:
    """Return whether it was added."""
    if not program():
        print_command(entry)
        raise CitelodeError("The `claude` command is not on PATH", advice="Run the line above where it is.")
    if _run(_add_arguments(entry), harmless="already exists", secrets=entry.secrets().values()):
        click.echo("Added Citelode to Claude Code.")
        return True
    click.echo("Citelode is in Claude Code already. To change its entry, first run this with --remove.")
    return False


def remove() -> None:
    if not program():
        advice = f"Where it is, run: claude {' '.join(_REMOVE)}"
        raise CitelodeError("The `claude` command is not on PATH", advice=advice)
    if _run(_REMOVE, harmless="MCP server found"):
        click.echo("Removed Citelode from Claude Code.")
    else:
        click.echo("Citelode is not in Claude Code.")


def _add_arguments(entry: Entry) -> list[str]:
    arguments = ["mcp", "add"]
    for name, value in entry.environment.items():
        arguments += ["--env", f"{name}={value}"]
    # --env takes every word up to the next option, so --scope must follow it.
    return [*arguments, "--scope", "user", NAME, "--", *entry.command()]


def _run(arguments: Sequence[str], *, harmless: str, secrets: Iterable[str] = ()) -> bool:
    """Return whether the command succeeded. A failure is raised, unless its output holds `harmless`."""
    command = [program() or "claude", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode == 0:
        return True
    output = (done.stderr + done.stdout).strip()
    if harmless in output:
        return False
    for secret in secrets:
        output = output.replace(secret, "***")
    raise CitelodeError(f"`claude mcp {arguments[1]}` failed: {output}")
