"""Claude Code rewrites its configuration while it runs, so it is told through its own command."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from citelode.cli.install import files
from citelode.cli.install.config import Config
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
    if _has_entry():
        click.echo("Citelode is in Claude Code already. To change its entry, first run this with --remove.")
        return False
    _run(_add_arguments(entry), secrets=entry.secrets().values())
    click.echo("Added Citelode to Claude Code.")
    return True


def remove() -> None:
    if not program():
        advice = f"Where it is, run: claude {' '.join(_REMOVE)}"
        raise CitelodeError("The `claude` command is not on PATH", advice=advice)
    if _has_entry():
        _run(_REMOVE)
        click.echo("Removed Citelode from Claude Code.")
    else:
        click.echo("Citelode is not in Claude Code.")


def _has_entry() -> bool:
    """Its file tells. Its command's exit code does not, and the wording changes between versions."""
    path = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")
    try:
        return NAME in Config(path, files.read_text(path)).table(("mcpServers",))
    except (OSError, ValueError) as error:
        raise CitelodeError(f"{path} cannot be read ({error})", advice="Start Claude Code once.") from None


def _add_arguments(entry: Entry) -> list[str]:
    arguments = ["mcp", "add"]
    for name, value in entry.environment.items():
        arguments += ["--env", f"{name}={value}"]
    # --env takes every word up to the next option, so --scope must follow it.
    return [*arguments, "--scope", "user", NAME, "--", *entry.command()]


def _run(arguments: Sequence[str], secrets: Iterable[str] = ()) -> None:
    command = [program() or "claude", *arguments]
    # On Windows npm installs it as a script for cmd, to which Python's own quoting leaves `&` the end of a command.
    is_script = command[0].lower().endswith((".cmd", ".bat"))
    line = shell_line(command) if is_script else command
    done = subprocess.run(line, shell=is_script, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        output = (done.stderr + done.stdout).strip()
        for secret in secrets:
            output = output.replace(secret, "***")
        raise CitelodeError(f"`claude mcp {arguments[1]}` failed: {output}")
