"""Turn an operation's declared arguments into a command's options."""

from collections.abc import Callable, Collection
from typing import Any, TypeVar

import click

from citelode.arguments.declare import Argument, Request
from citelode.errors import ArgumentError

F = TypeVar("F", bound=Callable[..., Any])

# More choices than this would push the help text off the line.
_MOST_CHOICES_SHOWN = 5
_NOT_PLAIN_OPTIONS = {"query": "the query", "url": "the address", "more_urls": "the addresses", "urls": "--from"}


def options_of(request: type[Request], *, besides: Collection[str] = ()) -> Callable[[F], F]:
    """Add an option for each optional argument, and `--json`. The request reads the values, as it does a model's."""

    def decorate(command: F) -> F:
        arguments = [each for each in request.arguments() if not each.required and each.name not in besides]
        command = click.option("--json", "as_json", is_flag=True, help="Print JSON.")(command)
        for argument in reversed(arguments):  # click lists the option that was added last first
            command = _option(argument)(command)
        return command

    return decorate


def in_option_words(error: ArgumentError) -> str:
    """The error's message, with --max-chars where a tool would say `max_chars`."""

    def spell(name: str) -> str:
        if error.kind == "conflict":  # only options conflict, and `read` has `query` as one
            return _flag(name)
        return _NOT_PLAIN_OPTIONS.get(name) or _flag(name)

    message = error.worded(spell)
    return message[:1].upper() + message[1:]


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _option(argument: Argument) -> Callable[[F], F]:
    schema = argument.kind.schema
    if schema["type"] == "boolean":
        return click.option(_flag(argument.name), is_flag=True, help=argument.help)

    choices = schema.get("enum", ())
    metavar = "N" if schema["type"] in ("integer", "number") else "TEXT"
    if 0 < len(choices) <= _MOST_CHOICES_SHOWN:
        metavar = f"[{'|'.join(choices)}]"
    is_list = schema["type"] == "array"
    help_text = f"{argument.help} Repeatable." if is_list else argument.help
    if argument.default:
        help_text += f" [default: {argument.default}]"
    return click.option(
        _flag(argument.name),
        multiple=is_list,
        metavar=metavar,
        help=help_text.strip(),
        hidden=argument.name == "format",  # --json says the same
        shell_complete=lambda context, option, typed: [choice for choice in choices if choice.startswith(typed)],
    )
