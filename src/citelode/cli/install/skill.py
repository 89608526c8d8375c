"""`citelode install skill`: teach an agent the command line, in the Agent Skills format."""

import contextlib
import sys
from importlib import resources
from pathlib import Path

import click

from citelode.cli.install import files
from citelode.cli.install.entry import NAME, PROGRAM
from citelode.cli.install.hosts import path_of
from citelode.cli.shell import shell_line
from citelode.errors import CitelodeError

_FILE = "skills/citelode/SKILL.md"


def skill_text() -> str:
    template = resources.files(__package__).joinpath("skill_template.md").read_text(encoding="utf-8")
    python, *options = PROGRAM
    if sys.platform == "win32":  # Git Bash, where agents often run their commands, would drop backslashes
        python = python.replace("\\", "/")
    return template.replace("{program}", shell_line([python, *options]))


def add(file: Path | None) -> None:
    text = skill_text()
    for path in _paths(file):
        try:
            if files.read_text(path) == text:
                click.echo(f"The skill is in {path} already.")
                continue
            backup = files.write_text(path, text)
        except (OSError, ValueError) as error:
            raise CitelodeError(f"{path} was left alone ({error})", advice="--print shows the skill.") from None
        click.echo(f"Wrote the skill to {path}.{files.backup_note(backup)}")
    click.echo("Agents find it in their next session. `citelode doctor` checks the setup.")


def remove(file: Path | None) -> None:
    paths = [path for path in _paths(file) if path.is_file()]
    if not paths:
        click.echo("The skill is not installed.")
    for path in paths:
        try:
            if files.read_text(path) != skill_text():
                click.echo(f"It differs from today's skill, so a copy stays as {files.back_up(path)}.")
            path.unlink()
        except (OSError, ValueError) as error:
            raise CitelodeError(f"{path} was left alone ({error}).") from None
        if path.parent.name == NAME:
            with contextlib.suppress(OSError):  # it holds other files
                path.parent.rmdir()
        click.echo(f"Removed {path}.")


def _paths(file: Path | None) -> list[Path]:
    """The folder that most agents share, and those of the agents on this machine that read only their own."""
    if file:
        return [file]
    own_folders = map(path_of, ["$CLAUDE_CONFIG_DIR", "~/.gemini/config", "~/.kiro"])
    shared_folders = map(path_of, ["~/.agents", "$GEMINI_CLI_HOME/.agents"])
    paths = [folder / _FILE for folder in (*shared_folders, *filter(Path.is_dir, own_folders))]
    return list({path.resolve(): path for path in paths}.values())  # people link one skills folder to another
