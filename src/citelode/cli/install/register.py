"""Work out Citelode's entry, and hand it to a host's file or command."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from citelode.cli.install import edit
from citelode.cli.install.hosts import Host
from citelode.errors import CitelodeError, UsageError
from citelode.settings import Settings

_NAME = "citelode"


def register(host: Host, *, tools: str, variables: Sequence[str], file: Path | None, dry: bool) -> None:
    environment = _environment(variables)
    # This Python by its full path: it needs no PATH, and no index is asked for our name. With -P it imports nothing
    # from the folder that the host happens to start it in.
    command = [sys.executable, "-P", "-m", "citelode", "serve", *(["--tools", tools] if tools != _NAME else [])]
    if path := file or (host.file and host.file()):
        entry = {"type": host.typed and "stdio", "command": command[0], "args": command[1:], "env": environment}
        _through_file(path, {host.table: {_NAME: {key: value for key, value in entry.items() if value}}}, dry=dry)
    else:
        _through_claude(command, environment, dry=dry)
    if not dry:
        click.echo(f"Restart {host.title}, then ask it to search the web. `citelode doctor` checks the setup.")
        _warn_of_unpassed(environment)


def _environment(variables: Sequence[str]) -> dict[str, str]:
    environment = {}
    for variable in variables:
        name, given, value = variable.partition("=")
        if not (given or name in os.environ):
            raise UsageError(f"{name} is not set here. Give it a value: --env {name}=VALUE.")
        environment[name] = value if given else os.environ[name]
    Settings.from_environment(environment)
    return environment


def _through_file(path: Path, addition: Mapping[str, Any], *, dry: bool) -> None:
    if dry:
        click.echo(f"Add this to {path}:", err=True)
        click.echo(edit.block(path, addition))
        return
    try:
        changed, backup = edit.merge_into(path, addition)
    except (ValueError, OSError, RecursionError) as error:
        click.echo(edit.block(path, addition))
        raise CitelodeError(f"{path} was left alone ({error}). Add the block above to it by hand.") from None
    kept = f" The file as it was is {backup.name}, beside it." if backup else ""
    click.echo(f"Added Citelode to {path}.{kept}" if changed else f"Citelode is in {path} already.")


def _through_claude(command: list[str], environment: Mapping[str, str], *, dry: bool) -> None:
    settings = [word for name, value in environment.items() for word in ("--env", f"{name}={value}")]
    # --env takes every word up to the next option, so --scope must follow it.
    arguments = ["mcp", "add", *settings, "--scope", "user", _NAME, "--", *command]
    program = shutil.which("claude")
    if dry or not program:
        click.echo((subprocess.list2cmdline if os.name == "nt" else shlex.join)(["claude", *arguments]))
        if dry:
            return
        raise CitelodeError("The `claude` command is not on PATH. Run the line above where it is.")
    done = subprocess.run([program, *arguments], capture_output=True, text=True, errors="replace", check=False)
    said = (done.stderr + done.stdout).strip()
    if done.returncode and "already exists" not in said:
        raise CitelodeError(f"`claude mcp add` failed: {said}")
    again = (
        "Citelode is in Claude Code already. To change its entry, first run: claude mcp remove --scope user citelode"
    )
    click.echo(again if done.returncode else "Added Citelode to Claude Code.")


def _warn_of_unpassed(environment: Mapping[str, str]) -> None:
    known = (variable for name in Settings.model_fields for variable in Settings.variables(name))
    if unpassed := [variable for variable in known if os.environ.get(variable) and variable not in environment]:
        options = " ".join(f"--env {variable}" for variable in unpassed)
        click.echo(f"Most hosts do not pass your shell's variables on. To write them into the entry, add: {options}")
