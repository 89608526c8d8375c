"""Rewrite the generated parts of the manual from the program's own declarations: python docs/generate.py"""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import click
from pydantic import SecretStr

from citelode import Settings
from citelode.arguments import DeepSearchRequest, ReadRequest, SearchRequest, StatusRequest
from citelode.arguments.declare import Argument, Request
from citelode.cli import citelode

_PART = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
_REQUESTS = {
    "deep_search": DeepSearchRequest,
    "search_web": SearchRequest,
    "read_page": ReadRequest,
    "search_status": StatusRequest,
}


def regenerated(text: str) -> str:
    """`text` with each generated part made anew."""
    parts: dict[str, Callable[[], str]] = {"settings": _settings, "commands": _commands, "extras": _library_only}
    parts |= {name: lambda request=request: _arguments(request) for name, request in _REQUESTS.items()}
    return _PART.sub(lambda found: f"{found[1]}{parts[found[2]]()}\n{found[3]}", text)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def _row(argument: Argument) -> list[str]:
    schema = argument.kind.schema
    values = ", ".join(schema.get("enum", ())) or {"array": "list", "string": "text"}.get(
        schema["type"], schema["type"]
    )
    default = "required" if argument.required else str(argument.default or "")
    return [f"`{argument.name}`", values, default, argument.help]


def _arguments(request: type[Request]) -> str:
    return _table(
        ("Argument", "Values", "Default", "Meaning"), (_row(each) for each in request.arguments() if each.in_tool)
    )


def _library_only() -> str:
    methods = dict(zip(("deep_search", "search", "read", "status"), _REQUESTS.values(), strict=True))
    rows = (
        [f"`{name}`", *_row(each)]
        for name, request in methods.items()
        for each in request.arguments()
        if not each.in_tool
    )
    return _table(("Method", "Argument", "Values", "Default", "Meaning"), rows)


def _settings() -> str:
    def default(value: object) -> str:
        if isinstance(value, Path):
            return "in the user's cache folder"
        value = value.get_secret_value() if isinstance(value, SecretStr) else value
        return "" if value in (None, ()) else f"`{str(value).lower() if isinstance(value, bool) else value}`"

    rows = (
        [
            ", ".join(f"`{each}`" for each in Settings.variables(name)),
            f"`{name}`",
            default(field.default),
            field.description or "",
        ]
        for name, field in Settings.model_fields.items()
    )
    return _table(("Variable", "In Python", "Default", "Meaning"), rows)


def _commands() -> str:
    root = click.Context(citelode, info_name="citelode", terminal_width=110, help_option_names=[])
    helps = (
        (name, command.get_help(click.Context(command, root, name))) for name, command in citelode.commands.items()
    )
    return "\n\n".join(f"### {name}\n\n```text\n{text}\n```" for name, text in helps)


if __name__ == "__main__":
    for page in Path(__file__).parent.glob("*.md"):
        page.write_text(regenerated(page.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
