"""Turn an operation's declared arguments into a command's options."""

import re
from collections.abc import Callable, Collection
from typing import Any, TypeVar

import click

from citelode.arguments.declare import Argument, Request

F = TypeVar("F", bound=Callable[..., Any])

_METAVARS = {"integer": "N", "number": "N", "array": "TEXT"}


def options_of(request: type[Request], *, besides: Collection[str] = ()) -> Callable[[F], F]:
    """Add an option for each optional argument, and `--json`. The request reads the values, as it does a model's."""

    def decorate(command: F) -> F:
        arguments = {each.name: each for each in request.arguments() if not each.required and each.name not in besides}
        command = click.option("--json", "as_json", is_flag=True, help="Print JSON.")(command)
        for argument in reversed(arguments.values()):
            command = _option(argument)(command)
        return command

    return decorate


def in_option_words(message: str) -> str:
    """An error about `max_chars`, reworded to be about --max-chars."""
    spelt = {"query": "the query", "url": "the address", "more_urls": "the addresses", "urls": "--from"}
    if "only one of" in message:
        del spelt["query"]
    message = re.sub(r"`([a-z_]+)`", lambda name: spelt.get(name[1], "--" + name[1].replace("_", "-")), message)
    return message[:1].upper() + message[1:]


def _option(argument: Argument) -> Callable[[F], F]:
    schema, flag = argument.kind.schema, "--" + argument.name.replace("_", "-")
    if schema["type"] == "boolean":
        return click.option(flag, is_flag=True, help=argument.help)
    choices = schema.get("enum", ())
    default = f"[default: {argument.default}]" if argument.default else ""
    return click.option(
        flag,
        multiple=schema["type"] == "array",
        metavar=f"[{'|'.join(choices)}]" if 0 < len(choices) < 6 else _METAVARS.get(schema["type"], "TEXT"),
        help=" ".join(filter(None, (argument.help, "Repeatable." * (schema["type"] == "array"), default))),
        hidden=argument.name == "format",
        shell_complete=lambda context, option, begun: [choice for choice in choices if choice.startswith(begun)],
    )
