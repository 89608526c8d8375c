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
from citelode.search.breaker import COOLDOWNS
from citelode.search.offer import NAMES, provider_named
from citelode.search.provider import Provider
from citelode.upstream.limits import duration_in_words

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
    parts |= {"providers": _providers, "rests": _rests}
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
    rows = (
        [
            ", ".join(f"`{each}`" for each in Settings.variables(name)),
            f"`{name}`",
            _shown_default(field.default),
            field.description or "",
        ]
        for name, field in Settings.model_fields.items()
    )
    return _table(("Variable", "In Python", "Default", "Meaning"), rows)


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
        pace = provider.rate_limit
        return [
            f"{provider.title} (`{provider.name}`)",
            ", ".join(f"`{Settings.variables(name)[0]}`" for name in provider.needs) or "nothing",
            ", ".join(provider.types),
            ", ".join(provider.filters),
            provider.paging + f", up to {provider.last_page}" * bool(provider.last_page),
            f"{provider.max_query_chars:,} characters, {provider.max_query_words} words",
            f"1 in {pace.interval:g} s" + f", {pace.burst} at once" * (pace.burst > 1) if pace else "none",
        ]

    header = "Provider", "Needs", "Types", "Its own filters", "Pages", "Longest query", "Rate limit"
    return _table(header, (row(provider_named(name)) for name in NAMES))


def _rests() -> str:
    rows = (
        [f"`{kind}`", duration_in_words(first), duration_in_words(longest), "no" if strict else "yes"]
        for kind, (first, longest, strict) in COOLDOWNS.items()
    )
    return _table(("Kind", "First cooldown", "Longest cooldown", "Asked as a last resort"), rows)


def _commands() -> str:
    rows = ["| Command | Does | Options |", "| --- | --- | --- |"]
    for name, command in citelode.commands.items():
        usage = " ".join([name, *command.collect_usage_pieces(click.Context(command))[1:]]).replace("|", "\\|")
        options = [each.opts[0] for each in command.params if isinstance(each, click.Option) and not each.hidden]
        rows.append(f"| `{usage}` | {command.help} | {', '.join(f'`{option}`' for option in options)} |")
    return "\n".join(rows)


if __name__ == "__main__":
    for page in Path(__file__).parent.glob("*.md"):
        page.write_text(regenerated(page.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
