"""One question's work, from the first page that arrives to the evidence."""

import datetime
import threading
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np

from citelode.errors import UsageError
from citelode.evidence.document import Document
from citelode.evidence.languages import main_script
from citelode.evidence.lexical import Counts
from citelode.evidence.model.loader import ModelLoader, shared_loader
from citelode.evidence.pack import Limits, packed
from citelode.evidence.ranking import Candidate, ranked
from citelode.evidence.result import Evidence, note_line, report
from citelode.evidence.terms import terms_of
from citelode.models import Page
from citelode.settings import Settings
from citelode.text import one_line

Order = Literal["relevance", "newest"]

_LONGEST_QUESTION = 2000
_NOTES_SHARE = 0.15


def select(
    question: str,
    pages: Sequence[Page],
    max_chars: int = 6000,
    *,
    order: Order = "relevance",
    settings: Settings | None = None,
) -> Evidence:
    """The passages of `pages`, given in search order, that answer `question`, within `max_chars` of text.

    The first call in a process waits for the reranker, and the first on a machine downloads it.
    """
    _check(max_chars, order)
    listed = list(pages) if isinstance(pages, Iterable) and not isinstance(pages, str) else None
    if listed is None or not all(isinstance(page, Page) for page in listed):
        raise UsageError("pages must be a list of Page objects, such as citelode.extract returns.")
    settings = settings or Settings.from_environment()
    loader = shared_loader(settings)
    selection = Selection(question, loader)
    if listed:
        loader.start()
    for rank, page in enumerate(listed):
        selection.add(page, rank)
    if listed:
        loader.wait()
    return selection.pack(max_chars, order=order, per_site=settings.per_site, max_excerpts=settings.max_excerpts)


class Selection:
    """Collects pages for a question, from any threads, and packs the best of them. `also` holds other wordings."""

    def __init__(self, question: str, loader: ModelLoader, *, also: Sequence[str] = ()) -> None:
        if not isinstance(question, str) or not one_line(question):
            raise UsageError("The question must be text, and not empty.")
        self._question = one_line(question, _LONGEST_QUESTION)
        self._loader = loader
        self._terms = terms_of(" ".join([self._question, *also]))
        self._pages: list[Counts] = []
        self._pages_read = self._chars_read = 0
        self._logits: dict[tuple[str, str], float] = {}
        self._adding, self._ranking = threading.Lock(), threading.Lock()

    def add(self, page: Page, rank: int) -> None:
        """Read a page whose place in the search results is `rank`, from 0."""
        document = Document(page, rank)
        counts = [Counts(document, self._terms)] if document.chunks and self._terms else []
        with self._adding:
            self._pages += counts
            self._pages_read += 1
            self._chars_read += len(page.markdown)

    def strong(self) -> bool:
        """Whether the pages so far answer the question so well that the others need not be waited for."""
        return any((candidate.logit or 0) > 8 for candidate in self._candidates())

    def pack(
        self,
        max_chars: int,
        *,
        order: Order = "relevance",
        per_site: int | None = None,
        max_excerpts: int | None = None,
        notes: Sequence[str] = (),
        provider: str = "",
        offsets: bool = False,
    ) -> Evidence:
        """The evidence in the pages so far. `offsets` prints where each passage starts in its page."""
        _check(max_chars, order)
        problem, provider = self._loader.problem, one_line(provider, 80)
        candidates = self._candidates()
        notes = _fitted([*([f"ranked by keywords only: {problem}"] if problem else []), *notes], max_chars)
        last_line = report(max_chars, max_chars, self._chars_read, self._pages_read, provider)
        room = max_chars - len(last_line) - sum(len(note_line(note)) for note in notes)
        sources = packed(candidates, Limits(room, per_site, max_excerpts, offsets))
        if order == "newest":
            sources.sort(key=lambda source: (source.date or datetime.date.min).toordinal(), reverse=True)
        if not sources:
            notes.insert(0, "no passage fits in max_chars" if candidates else "no passage bears on the question")
        return Evidence(
            question=self._question,
            sources=tuple(sources),
            notes=tuple(notes),
            pages_read=self._pages_read,
            chars_read=self._chars_read,
            max_chars=max_chars,
            provider=provider,
            reranked=any(candidate.logit is not None for candidate in candidates),
            offsets=offsets,
        )

    def _candidates(self) -> list[Candidate]:
        with self._ranking:
            with self._adding:
                pages = sorted(self._pages, key=lambda page: (page.document.rank, page.document.page.url))
            encoder = self._loader.encoder
            usable = encoder and not (encoder.english_only and main_script(self._question))
            asked = np.ones(len(self._terms))
            return ranked(self._question, asked, pages, self._score if usable else None) if pages else []

    def _score(self, question: str, texts: Sequence[str]) -> list[float]:
        assert self._loader.encoder
        new = [text for text in dict.fromkeys(texts) if (question, text) not in self._logits]
        for text, logit in zip(new, self._loader.encoder.score(question, new), strict=True):
            self._logits[question, text] = logit
        return [self._logits[question, text] for text in texts]


def _check(max_chars: object, order: object) -> None:
    if isinstance(max_chars, bool) or not isinstance(max_chars, int) or max_chars < 1:
        raise UsageError(f"max_chars must be a whole number of at least 1, not {max_chars!r}.")
    if order not in ("relevance", "newest"):
        raise UsageError(f"order must be relevance or newest, not {order!r}.")


def _fitted(notes: Sequence[str], max_chars: int) -> list[str]:
    """The first notes, as far as their share of the budget goes, and a count of the others."""
    room = max(int(max_chars * _NOTES_SHARE), min(max_chars // 3, 200))
    lines = list(dict.fromkeys(filter(None, (one_line(note, 200) for note in notes))))
    for kept in range(min(len(lines), room // 10), 0, -1):
        rest = [f"and {len(lines) - kept} more"] * (kept < len(lines))
        for limit in (200, 140, 100):
            trial = [one_line(line, limit) for line in lines[:kept]] + rest
            if sum(len(note_line(note)) for note in trial) <= room:
                return trial
    return [one_line(line, max(room - 8, 24)) for line in lines[:1]]
