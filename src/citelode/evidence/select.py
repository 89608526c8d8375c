"""`citelode.select`, and the choice of the models that a question needs."""

import dataclasses
import datetime
import threading
from collections.abc import Iterable, Sequence
from typing import Any

from citelode.arguments import kinds
from citelode.core.page import Page
from citelode.core.text import one_line
from citelode.errors import UsageError
from citelode.evidence.findings import Assessment
from citelode.evidence.pack.options import Order, PackOptions
from citelode.evidence.question import RankingQuery
from citelode.evidence.rank.scorers import Scorers
from citelode.evidence.result import Evidence
from citelode.evidence.selection import Selection, pool_size_for
from citelode.inference.loader import ModelLoader
from citelode.inference.models import Models
from citelode.settings import Settings

_NOT_PAGES = "pages must be a list of Page objects, such as citelode.extract returns."


def select(
    question: str,
    pages: Sequence[Page],
    max_chars: int | None = None,
    *,
    expect: str = "",
    parts: Sequence[str] = (),
    order: Order = "relevance",
    settings: Settings | None = None,
) -> Evidence:
    """The passages of `pages`, given in search order, that answer `question`.

    `expect` is one sentence as a page would put the answer. It steers the ranking, and is never evidence. `parts`
    are self-contained questions that together make the request. Without `max_chars`, the text is as long as the
    evidence needs. The first call in a process waits for the models, and the first on a machine downloads them.
    """
    _check_arguments(question, expect, max_chars, order)
    checked_pages = _checked_pages(pages)
    settings = settings or Settings.from_environment()
    selection = Selection(question, expect=expect, parts=_checked_parts(parts))
    models = Models(settings)
    loaders = loaders_for(selection.queries, models) if checked_pages else []
    for loader in loaders:
        loader.start()
    for search_rank, page in enumerate(checked_pages):
        selection.add(page, search_rank)
    for loader in loaders:
        loader.wait()
    assessment = selection.assess(scorers_of(models), pool_size_for(max_chars))
    options = PackOptions(
        max_chars=max_chars,
        order=order,
        per_site=settings.per_site,
        max_excerpts=settings.max_excerpts,
        notes=model_notes(assessment, loaders, "the model failed", has_expect=bool(expect)),
    )
    return selection.pack(assessment, options)


def loaders_for(queries: Sequence[RankingQuery], models: Models) -> list[ModelLoader]:
    """The loaders of the models that these queries need. The multilingual one is large, so it loads only if used."""
    return models.loaders(english=all(query.language == "en" for query in queries))


def scorers_of(models: Models, cancelled: threading.Event | None = None) -> Scorers:
    """The models that are loaded by now."""
    return Scorers(models.reranker(cancelled), models.embedder(cancelled))


def model_notes(assessment: Assessment, loaders: Sequence[ModelLoader], cause: str, *, has_expect: bool) -> list[str]:
    """Say so if the question was ranked without a model that the settings call for.

    `cause` is given as the reason if nothing is wrong with the model.
    """
    if assessment.is_reranked or assessment.best_page is None or not loaders:
        return []
    # The last loader is that of the question's language.
    note = f"ranked by keywords only: {loaders[-1].problem or cause}"
    # With it, keywords find the answer about as often as the reranker does.
    return [note if has_expect else f"{note.removesuffix('.')}. Give `expect` to make up for that"]


def _check_arguments(question: object, expect: object, max_chars: object, order: object) -> None:
    if not isinstance(question, str) or not one_line(question):
        raise UsageError("The question must be text, and not empty.")
    if not isinstance(expect, str):
        raise UsageError("expect must be text.")
    if max_chars is not None and (isinstance(max_chars, bool) or not isinstance(max_chars, int) or max_chars < 1):
        raise UsageError(f"max_chars must be a whole number of at least 1, not {max_chars!r}.")
    if order not in ("relevance", "newest"):
        raise UsageError(f"order must be relevance or newest, not {order!r}.")


def _checked_parts(parts: object) -> tuple[str, ...]:
    try:
        return tuple(kinds.PARTS.read(parts))
    except ValueError as error:
        raise UsageError(f"parts must be {error}.") from None


def _checked_pages(pages: object) -> list[Page]:
    if isinstance(pages, str) or not isinstance(pages, Iterable):
        raise UsageError(_NOT_PAGES)
    checked = []
    for number, page in enumerate(pages):
        if not isinstance(page, Page):
            raise UsageError(_NOT_PAGES)
        checked.append(_checked_page(page, f"pages[{number}]"))
    return checked


def _checked_page(page: Page, name: str) -> Page:
    """A caller may have built the page from a record with null fields."""
    texts: dict[str, Any] = {field: getattr(page, field) or "" for field in ("url", "title", "markdown", "language")}
    for field, value in texts.items():
        if not isinstance(value, str):
            raise UsageError(f"{name}.{field} must be a str.")
    if page.date and not isinstance(page.date, datetime.date):
        raise UsageError(f"{name}.date must be a datetime.date or None.")
    return dataclasses.replace(page, **texts)
