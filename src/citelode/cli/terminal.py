"""Results and progress for a person at a terminal. Page text is never read as markup."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from rich.console import Console
from rich.style import Style
from rich.text import Text

from citelode.arguments.declare import Request
from citelode.arguments.requests import DeepSearchRequest, Progress, ReadRequest, SearchRequest, StatusRequest
from citelode.cli.shell import shell_line, stays_text
from citelode.core.output import Result
from citelode.evidence.result import Evidence, Passage, Source
from citelode.evidence.terms import highlights
from citelode.operations.read_page.phrases import PhraseFinder
from citelode.settings import Settings

_MATCH = "bold yellow"
_BAR = "  │ "
_ADDRESS = re.compile(r"https?://[^\s\]|]+")
_TITLE_LINE = r"(?m)^(\[Source: .*|#{1,6} .*|\d+\. .*(?=\n +https?://))$"
_REMARK_LINE = r"(?m)^(\[Citelode: |Note: |\(offset \d+).*$"
_NARROWEST_COLUMN = 20
_FIRST_STATUS: dict[type[Request], str] = {
    DeepSearchRequest: "Starting",
    SearchRequest: "Searching",
    ReadRequest: "Reading",
    StatusRequest: "Asking",
}


@contextlib.contextmanager
def spinner(request: Request, settings: Settings) -> Iterator[Progress]:
    """Show on stderr what is going on, and leave no trace."""
    if isinstance(request, DeepSearchRequest | ReadRequest) and request.query:
        _download_models(request.query, settings)
    with Console(stderr=True).status(_FIRST_STATUS[type(request)]) as status:
        status.update(spinner="dots")  # naming the spinner draws it now, and not at the first tick

        async def progress(message: str, done: int, total: int) -> None:
            status.update(Text(message))

        yield progress


def show(result: Result, *, find: str = "") -> None:
    """Print a result, with the matches of its question or of `find` highlighted."""
    console = Console(highlight=False, markup=False, emoji=False)
    evidence = getattr(result, "evidence", None) or result
    if isinstance(evidence, Evidence):
        _show_evidence(console, evidence)
    else:
        _show_text(console, str(result), find)


def _download_models(question: str, settings: Settings) -> None:
    """A download draws a bar of its own, so it must be over before the spinner starts."""
    from citelode.evidence.select import loaders_for
    from citelode.evidence.selection import Selection
    from citelode.inference.models import Models

    models = Models(settings)
    for loader in loaders_for(Selection(question).queries, models):
        if not loader.on_disk:
            loader.wait()


def _show_text(console: Console, plain: str, find: str) -> None:
    text = Text(plain)
    text.highlight_regex(_TITLE_LINE, "bold")
    text.highlight_regex(_REMARK_LINE, "dim")
    for address in _ADDRESS.finditer(text.plain):
        text.stylize(_link(address[0], "cyan"), *address.span())
    if find:
        for start, end in PhraseFinder(text.plain, find).find_all():
            text.stylize(_MATCH, start, end)
    console.print(text, soft_wrap=True)


def _show_evidence(console: Console, evidence: Evidence) -> None:
    if evidence.verdict_line:
        console.print(Text(evidence.verdict_line, "bold yellow"))
    for number, source in enumerate(evidence.sources, 1):
        _show_source_heading(console, number, source)
        for passage in source.passages:
            _show_passage(console, evidence, source, passage)
        console.print()
    for note in evidence.notes:
        console.print(Text(f"Note: {note}", "yellow"))
    console.print(Text(evidence.report, "dim"))


def _show_source_heading(console: Console, number: int, source: Source) -> None:
    heading = Text()
    heading.append(f"[{number}] {source.title or source.url}", "bold")
    if source.date:
        heading.append(f" · {source.date}", "dim")
    if source.snippet:
        heading.append(" · provider's copy" if source.provider_copy else " · snippet only", "dim")
    console.print(heading)
    console.print(Text(source.url, _link(_target(source, source.passages[0]), "cyan")), soft_wrap=True)


def _show_passage(console: Console, evidence: Evidence, source: Source, passage: Passage) -> None:
    label = passage.place or "open here"
    if evidence.offsets:
        label += f" · offset {passage.start}"
    console.print(Text.assemble("  ", (f"↗ {label}", _link(_target(source, passage), "dim"))))
    text = Text(passage.text)
    for span in highlights(evidence.question, passage.text):
        text.stylize(_MATCH, *span)
    for line in text.wrap(console, max(console.width - len(_BAR), _NARROWEST_COLUMN)):
        line.rstrip()
        console.print(Text.assemble((_BAR, "dim"), line), soft_wrap=True)
    if passage.listed and not passage.omitted:
        console.print(Text(f"  Listed: {passage.listed}.", "dim"))
    if passage.omitted:
        remark = f"  Left out: {passage.omitted}."
        if not source.snippet:
            remark += f" Get it with: {_read_command(source, passage)}"
        console.print(Text(remark, "yellow"), soft_wrap=True)


def _read_command(source: Source, passage: Passage) -> str:
    words = ["citelode", "read", source.url if stays_text(source.url) else "ADDRESS"]
    if passage.section and stays_text(passage.section):
        words += ["--section", passage.section]
    else:
        words += ["--offset", str(passage.start)]
    if passage.scope != "main":
        words += ["--scope", passage.scope]
    return shell_line(words)


def _target(source: Source, passage: Passage) -> str:
    if "://" in source.url:
        return passage.link or source.url
    fragment = passage.link.removeprefix(source.url) if passage.link.startswith(f"{source.url}#") else ""
    return Path(source.url).absolute().as_uri() + fragment


def _link(target: str, style: str) -> Style:
    return Style.parse(style) + Style(link=quote(target, safe="%/:?#&=,~+@;-"))
