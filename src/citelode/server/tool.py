"""A tool: a declared request, what to do with it, and the flat schema that every host accepts."""

import importlib
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from citelode.arguments.declare import Argument, Request
from citelode.client import Client
from citelode.errors import CitelodeError
from citelode.settings import Settings

Q = TypeVar("Q", bound=Request)


@dataclass(frozen=True)
class Tool(Generic[Q]):
    """One MCP tool. `run` gives the text that answers a checked request."""

    name: str
    description: str
    request: type[Q]
    run: Callable[[Client, Q], Awaitable[str]]
    without: Collection[str] = ()
    """Arguments that no configured provider can use. They are not advertised."""
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The values to advertise for an argument, where the configured providers serve only some."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """Defaults that the environment gives, in place of the declared ones."""

    def checked(self, arguments: Mapping[str, Any]) -> Q:
        """The request. Raises `UsageError`."""
        filled = dict(arguments)
        for name, default in self.defaults.items():
            if filled.get(name) in (None, ""):
                filled[name] = default
        return self.request.of(filled, tool=True)

    def schema(self) -> dict[str, Any]:
        arguments = [each for each in self.request.arguments() if each.in_tool and each.name not in self.without]
        properties = {argument.name: self._property(argument) for argument in arguments}
        schema: dict[str, Any] = {"type": "object", "properties": properties}
        required = [argument.name for argument in arguments if argument.required]
        if required:
            schema["required"] = required
        return schema

    def _property(self, argument: Argument) -> dict[str, Any]:
        schema = dict(argument.kind.schema)
        if argument.name in self.choices:
            schema["enum"] = list(self.choices[argument.name])
        if argument.help:
            schema["description"] = argument.help
        default = self.defaults.get(argument.name, argument.default)
        if default and not argument.required:
            schema["default"] = default
        return schema


@dataclass(frozen=True)
class ToolSet:
    """What `serve --tools` chooses: tools, and the settings that they run under."""

    settings: Settings
    tools: Sequence[Tool[Any]]
    instructions: str
    advice: Mapping[str, str] = field(default_factory=dict)
    """What to try, by an error's `kind`, where the error's own advice names a tool or argument that this set lacks."""
    warnings: Sequence[str] = ()
    """Lines for stderr, about variables that are set and not obeyed."""


def explained(error: CitelodeError, advice: Mapping[str, str]) -> str:
    """The error's message, with `advice` for its kind in place of its own."""
    if error.kind not in advice:
        return str(error)
    separator = "\n" if "\n" in error.cause else " "
    return f"{error.cause.removesuffix('.')}.{separator}{advice[error.kind]}"


def build_tool_set(name: str, environ: Mapping[str, str]) -> ToolSet:
    """Each set is a module of `sets`, whose `build` reads the environment as that server did."""
    tool_set: ToolSet = importlib.import_module(f"citelode.server.sets.{name.replace('-', '_')}").build(environ)
    return tool_set
