"""Rewrite the generated parts of the manual from the program's own declarations: python docs/generate.py"""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import click
from pydantic import SecretStr

from citelode import Settings
from citelode.arguments.declare import Argument, Request
from citelode.arguments.requests import DeepSearchRequest, ReadRequest, SearchRequest, StatusRequest
from citelode.cli.commands import citelode
from citelode.fetch.sites.sender import APIS
from citelode.search.offer import NAMES, provider_named
from citelode.search.provider import Provider

_PART = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
_ARGUMENT_HEADER = ("Argument", "Values", "Meaning")
_REQUESTS = {
    "deep_search": DeepSearchRequest,
    "search_web": SearchRequest,
    "read_page": ReadRequest,
    "search_status": StatusRequest,
}


def regenerated(text: str) -> str:
    """`text` with each generated part made anew."""
    parts: dict[str, Callable[[], str]] = {"settings": _settings, "commands": _commands, "extras": _library_only}
    parts |= {"providers": _providers}
    parts |= {name: lambda request=request: _arguments(request) for name, request in _REQUESTS.items()}
    return _PART.sub(lambda found: f"{found[1]}{parts[found[2]]()}\n{found[3]}", text)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def _row(argument: Argument) -> list[str]:
    schema = argument.kind.schema
    values = ", ".join(schema.get("enum", ())) or {"array": "list", "string": "text"}.get(
        schema["type"], schema["type"]
    )
    if argument.required:
        values += "; required"
    elif argument.default:
        values += f"; default {argument.default}"
    return [f"`{argument.name}`", values, argument.help]


def _arguments(request: type[Request]) -> str:
    """The tool's arguments. One that `deep_search` has explained already is only named."""
    explained = [] if request is DeepSearchRequest else [_row(each) for each in DeepSearchRequest.arguments()]
    rows = [_row(each) for each in request.arguments() if each.in_tool]
    table = _table(_ARGUMENT_HEADER, (row for row in rows if row not in explained))
    shared = ", ".join(row[0] for row in rows if row in explained)
    return f"{table}\n| {shared} | | As for `deep_search`. |" if shared else table


def _library_only() -> str:
    methods = dict(zip(("deep_search", "search", "read", "status"), _REQUESTS.values(), strict=True))
    rows = (
        [f"`{name}`", *_row(each)]
        for name, request in methods.items()
        for each in request.arguments()
        if not each.in_tool
    )
    return _table(("Method", *_ARGUMENT_HEADER), rows)


def _settings() -> str:
    # The page has one sentence for all of these.
    gateways = {f"{name}_url" for name in (*NAMES, *(api.name for api in APIS))}
    rows = (
        [_setting_names(name), _shown_default(field.default), field.description or ""]
        for name, field in Settings.model_fields.items()
        if name not in gateways
    )
    return _table(("Variable", "Default", "Meaning"), rows)


def _setting_names(name: str) -> str:
    """A setting's variables, and its name in Python unless that follows from the first of them."""
    variables = Settings.variables(name)
    listed = ", ".join(f"`{each}`" for each in variables)
    return listed if variables[0].removeprefix("CITELODE_").lower() == name else f"{listed} (`{name}`)"


def _shown_default(value: object) -> str:
    """A setting's default, as it would be written in its variable."""
    match value:
        case None | ():
            return ""
        case Path():
            return "in the user's cache folder"
        case SecretStr():
            return f"`{value.get_secret_value()}`"
        case bool():
            return f"`{str(value).lower()}`"
        case tuple():
            return f"`{','.join(value)}`"
    return f"`{value}`"


def _providers() -> str:
    def row(provider: Provider) -> list[str]:
        needs = ", ".join(f"`{Settings.variables(name)[0]}`" for name in provider.needs)
        keyless = f"No key: {provider.keyless_allowance}" if provider.keyless_allowance else "Nothing"
        return [f"`{provider.name}`", needs or keyless, ", ".join(provider.types), ", ".join(provider.filters)]

    return _table(("Provider", "Needs", "Types", "Its own filters"), (row(provider_named(name)) for name in NAMES))


def _commands() -> str:
    def row(name: str, command: click.Command) -> list[str]:
        usage = " ".join([name, *command.collect_usage_pieces(click.Context(command))[1:]]).replace("|", "\\|")
        return [f"`{usage}`", command.help or ""]

    return _table(("Command", "Does"), (row(name, command) for name, command in citelode.commands.items()))


if __name__ == "__main__":
    for page in Path(__file__).parent.glob("*.md"):
        page.write_text(regenerated(page.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
