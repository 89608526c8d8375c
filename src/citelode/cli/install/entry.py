"""What a host is told: the command that starts the server, and its variables."""

import itertools
import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from citelode.cli.install.hosts import Host
from citelode.errors import UsageError
from citelode.settings import Settings

NAME = "citelode"
# This Python by its full path: it needs no PATH, and no index is asked for our name. With -P it imports nothing from
# the folder that the host happens to start it in.
PROGRAM = (sys.executable, "-P", "-m", "citelode")
PROJECT = "CITELODE_PROJECT"
VARIABLES = [variable for name in Settings.model_fields for variable in Settings.variables(name)]

_SECRET_SETTING = re.compile(r"_(KEY|TOKEN|PASSWORD|USERNAME|ID)$")
_VARIABLE_NAME = re.compile(r"[A-Z_][A-Z\d_]*|[a-z]+(?:_[a-z]+)+")
_REMOTE_FIELDS = {"url", "serverUrl", "httpUrl"}


@dataclass(frozen=True)
class Entry:
    """What the user asked `install` for."""

    tools: str | None
    """The tool set, or None to keep the one that an earlier entry names."""
    environment: Mapping[str, str]

    @classmethod
    def from_options(cls, tools: str | None, variables: Sequence[str]) -> Self:
        environment = dict(map(_name_and_value, variables))
        Settings.from_environment(environment)  # a wrong value is told now, and not in the host's log
        return cls(tools, environment)

    def as_new_in(self, host: Host) -> Self:
        """With the variables that only a new entry gets, since they open more than an earlier one did."""
        if host.starts_in_project and self.tools in (None, NAME):
            return replace(self, environment={PROJECT: ".", **self.environment})
        return self

    def command(self, earlier: Sequence[Any] = ()) -> list[str]:
        """The command line, with the options that an `earlier` one gave to `serve`."""
        options = _serve_options([str(word) for word in earlier])
        if self.tools is not None:
            options = _without_tools_option(options)
            if self.tools != NAME:
                options += ["--tools", self.tools]
        return [*PROGRAM, "serve", *options]

    def fields_for(self, host: Host, earlier: Mapping[str, Any]) -> dict[str, Any]:
        """The fields to set, in an entry that may be there already. Raises ValueError."""
        if earlier.keys() & _REMOTE_FIELDS or isinstance(earlier.get("command"), dict):
            raise ValueError("its Citelode entry is of another kind, which --remove takes out")
        earlier_words = earlier.get("command" if host.command_holds_args else "args")
        command = self.command(earlier_words if isinstance(earlier_words, list) else ())
        fields = {name: value for name, value in host.defaults.items() if name not in earlier}
        if host.command_holds_args:
            fields["command"] = command
        else:
            fields["command"] = command[0]
            fields["args"] = command[1:]
        if self.environment:
            fields[host.environment_key] = dict(self.environment)
        return fields

    def secrets(self) -> dict[str, str]:
        return {name: value for name, value in self.environment.items() if _may_be_secret(name, value)}

    def masked(self) -> Self:
        """For printing: a terminal's scrollback and an agent's transcript are no place for a key."""
        placeholders = {name: f"<your {name}>" for name in self.secrets()}
        return replace(self, environment={**self.environment, **placeholders})


def _name_and_value(option: str) -> tuple[str, str]:
    name, equals, value = option.partition("=")
    if name and equals:
        return name, value
    if name in os.environ:
        return name, os.environ[name]
    if not _VARIABLE_NAME.fullmatch(name):  # as after `--env $KEY`: it is the secret itself
        raise UsageError("--env was given no variable's name", advice="Write --env NAME or --env NAME=VALUE.")
    raise UsageError(f"{name} is not set here", advice=f"Give it a value: --env {name}=VALUE.")


def _may_be_secret(name: str, value: str) -> bool:
    if name not in VARIABLES or _SECRET_SETTING.search(name):
        return bool(value)
    return "@" in value or "?" in value  # an address with a password or a query


def _serve_options(words: list[str]) -> list[str]:
    if "serve" in words:
        return words[words.index("serve") + 1 :]
    if "--tools" in words:  # the command is a script that adds `serve` itself
        return words[words.index("--tools") :]
    return []


def _without_tools_option(options: list[str]) -> list[str]:
    pairs = itertools.pairwise(["", *options])
    return [word for before, word in pairs if before != "--tools" and not word.startswith("--tools")]
