"""Add Citelode to a host, remove it, or list the hosts on this machine."""

import contextlib
import os
from pathlib import Path

import click

from citelode.cli.install import claude_code, files
from citelode.cli.install.config import Config, KeyPath, Table
from citelode.cli.install.entry import NAME, PROJECT, VARIABLES, Entry
from citelode.cli.install.hosts import HOSTS, Host
from citelode.errors import CitelodeError

# What reading or editing a file can raise. A very deeply nested one exhausts the parser's stack.
_FILE_ERRORS = (ValueError, OSError, RecursionError)


def print_entry(host: Host, entry: Entry, file: Path | None) -> None:
    path = file or _usual_path(host)
    entry = _completed(entry, host, path)
    if path:
        click.echo(f"Add this to {path}:", err=True)
        click.echo(_block_to_paste(host, entry, path))
    else:
        claude_code.print_command(entry)


def add(host: Host, asked: Entry, file: Path | None) -> None:
    path = file or _usual_path(host)
    if path and not file and not _state(host):
        advice = "Start it once and try again, or name its file with --file."
        raise CitelodeError(
            f"{host.title} was not found: there is no folder {path.parent}", advice=advice, kind="no_host"
        )
    entry = _completed(asked, host, path)
    changed = _add_to_file(host, entry, path) if path else claude_code.add(entry)
    if changed and entry != asked:
        click.echo(
            f"Set {PROJECT}=. there, so that Citelode may read the libraries installed in the folder that "
            f"{host.title} works in. An entry made with --env {PROJECT}= may not."
        )
    if changed:
        click.echo(f"Restart {host.title}, then ask it to search the web. `citelode doctor` checks the setup.")
    unpassed = " ".join(f"--env {name}" for name in VARIABLES if os.environ.get(name) and name not in entry.environment)
    if unpassed:
        click.echo(f"Most hosts do not pass your shell's variables on. To write them into the entry, add: {unpassed}")


def remove(host: Host, file: Path | None) -> None:
    """An earlier version may have written where the host used to read, so every place is looked at."""
    paths = [file] if file else [each.path for each in host.config_files()]
    removed = [path for path in paths if _remove_from_file(host, path)]
    if not paths:
        claude_code.remove()
    elif not removed:
        click.echo(f"Citelode is not in {file or _usual_path(host)}.")


def list_hosts() -> None:
    found = {key: state for key, host in HOSTS.items() if (state := _state(host))}
    if found:
        click.echo("Hosts on this machine:")
        width = max(map(len, found))
        for key, state in found.items():
            click.echo(f"  {key:<{width}}  {state}")
        click.echo("Add Citelode to one with `citelode install HOST`.")
    else:
        click.echo("No host was found on this machine. `citelode install --help` names those that are known.")
    click.echo("For an agent that runs commands, there is also `citelode install skill`.")


def _state(host: Host) -> str:
    """What the list says of a host, or "" if it is not on this machine."""
    file = host.config_file()
    if not file:
        return "through its `claude` command" if claude_code.program() else ""
    if not file.host_is_present:
        return ""
    try:
        added = _has_entry(host, file.path)
    except _FILE_ERRORS:
        return f"{file.path} (cannot be read)"
    return f"{file.path} (has Citelode)" if added else str(file.path)


def _completed(entry: Entry, host: Host, path: Path | None) -> Entry:
    """A file that cannot be read counts as having an entry."""
    with contextlib.suppress(*_FILE_ERRORS):
        if not (path and _has_entry(host, path)):
            return entry.as_new_in(host)
    return entry


def _has_entry(host: Host, path: Path) -> bool:
    config = _read(path)
    return NAME in config.table(_servers_path(host, config))


def _usual_path(host: Host) -> Path | None:
    file = host.config_file()
    return file.path if file else None


def _add_to_file(host: Host, entry: Entry, path: Path) -> bool:
    try:
        config = _read(path)
        edited = config.merged(_addition(host, entry, config))
        if edited == config.text:
            click.echo(f"Citelode is in {path} already.")
            return False
        backup = files.write_text(path, edited)
    except _FILE_ERRORS as error:
        click.echo(_block_to_paste(host, entry, path))
        raise CitelodeError(f"{path} was left alone ({error})", advice="Add the block above to it by hand.") from None
    click.echo(f"Added Citelode to {path}.{files.backup_note(backup)}")
    for name in _absent_settings(host, config):
        click.echo(f"Also set {name} there, so that {host.title} waits for its servers to start.")
    return True


def _remove_from_file(host: Host, path: Path) -> bool:
    try:
        config = _read(path)
        servers = _servers_path(host, config)
        if NAME not in config.table(servers):
            return False
        edited = config.without(servers, NAME)
        for name, value in host.host_settings.items():
            if config.table(()).get(name) == value:
                edited = Config(path, edited).without((), name)
        backup = files.write_text(path, edited)
    except _FILE_ERRORS as error:
        raise CitelodeError(f"{path} was left alone ({error})", advice=f"Take `{NAME}` out of it by hand.") from None
    click.echo(f"Removed Citelode from {path}.{files.backup_note(backup)}")
    return True


def _block_to_paste(host: Host, entry: Entry, path: Path) -> str:
    empty = Config(path, "")
    try:
        addition = _addition(host, entry.masked(), _read(path))
    except _FILE_ERRORS:
        addition = _addition(host, entry.masked(), empty)
    block: str = empty.syntax.dumps(addition)
    return block


def _addition(host: Host, entry: Entry, config: Config) -> Table:
    """The entry, inside the tables that lead to it, and the settings that it needs."""
    path = (*_servers_path(host, config), NAME)
    addition = entry.fields_for(host, config.table(path))
    for name in reversed(path):
        addition = {name: addition}
    return _absent_settings(host, config) | addition


def _absent_settings(host: Host, config: Config) -> Table:
    return {name: value for name, value in host.host_settings.items() if name not in config.table(())}


def _servers_path(host: Host, config: Config) -> KeyPath:
    """The older form, which every version reads, unless the file is in the newer one."""
    table = config.table((host.table,))
    subtable = table.get(host.newer_subtable) if host.newer_subtable else None
    is_newer_form = isinstance(subtable, dict) and "type" not in subtable  # else it is a server with that name
    if is_newer_form and NAME not in table:
        return host.table, host.newer_subtable
    return (host.table,)


def _read(path: Path) -> Config:
    return Config(path, files.read_text(path))
