"""From scored pieces to the sources that are printed."""

import functools
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

from citelode.core.urls import site_of
from citelode.evidence.chunks.document import ChunkedPage
from citelode.evidence.chunks.pieces import Piece
from citelode.evidence.chunks.text import Span, merged
from citelode.evidence.chunks.units import Extent, Unit, Units
from citelode.evidence.pack.knapsack import AnswerHypothesis, Knapsack, source_cost
from citelode.evidence.pack.quote import Quoter
from citelode.evidence.pack.redundancy import Redundancy
from citelode.evidence.question import RankingQuery
from citelode.evidence.result import Source

ScoredPieces = Mapping[tuple[ChunkedPage, Piece], float]
"""The probability that the answer is at each piece."""

_UNIT_OVERHEAD_CHARS = 110  # a heading line, fences, and the line that says what is left out
_MIN_PIECES = 80
_CHARS_PER_PIECE = 60  # a larger budget looks at more pieces
_MAX_UNASKED_STEPS_CHARS = 1800
_UNCUT_PARAGRAPH_CHARS = 450


@dataclass(frozen=True, slots=True)
class PackLimits:
    chars: int
    min_rate: float
    """Packing stops when the best unit would add less probability than this per character."""
    fill: bool = False
    """Whether the caller set the budget, and so would rather have more than less."""
    per_site: int | None = None
    excerpts: int | None = None
    offsets: bool = False


def packed(
    pieces: ScoredPieces, query: RankingQuery, extents: Mapping[Extent, float], limits: PackLimits
) -> list[Source]:
    """The sources to print, the best first. `extents` has the probability that an answer reaches that far."""
    if not pieces or limits.chars < 1:
        return []
    best_pieces = sorted(pieces, key=lambda key: -pieces[key])[: max(_MIN_PIECES, limits.chars // _CHARS_PER_PIECE)]
    knapsack = Knapsack(_candidates(best_pieces, pieces, query, extents, limits))
    redundancy = Redundancy(best_pieces)
    output = _Output(pieces, query, limits)

    while True:
        choice = knapsack.best(output.room, redundancy.novelty)
        if choice is None or (output.sources and choice.rate < limits.min_rate):
            return output.finished()
        if not output.try_to_add(choice.document, choice.unit):
            knapsack.reject(choice)
            continue
        knapsack.take(choice)
        redundancy.note_source(choice.document, query.language)
        for start, end in choice.unit:
            for leaf in choice.document.leaves_in(start, end):
                redundancy.note_text(choice.document, max(start, leaf.start), min(end, leaf.end))


def _candidates(
    best_pieces: Sequence[tuple[ChunkedPage, Piece]],
    probabilities: ScoredPieces,
    query: RankingQuery,
    extents: Mapping[Extent, float],
    limits: PackLimits,
) -> list[AnswerHypothesis]:
    wants_all_steps = limits.fill or query.intent in ("list", "method")
    max_steps_chars = limits.chars if wants_all_steps else _MAX_UNASKED_STEPS_CHARS
    uncut_chars = 0 if limits.fill else _UNCUT_PARAGRAPH_CHARS

    @functools.cache
    def units_of(document: ChunkedPage) -> Units:
        room = limits.chars - source_cost(document) - _UNIT_OVERHEAD_CHARS
        return Units(document, room, max_steps_chars=max_steps_chars, uncut_chars=uncut_chars)

    candidates = []
    for number, (document, piece) in enumerate(best_pieces):
        for extent, unit in units_of(document).around(piece).items():
            probability = probabilities[document, piece] * extents[extent]
            candidates.append(AnswerHypothesis(document, piece.leaf.section, unit, number, probability))
    return candidates


class _Output:
    """The sources so far, and exactly how long they print."""

    def __init__(self, pieces: ScoredPieces, query: RankingQuery, limits: PackLimits) -> None:
        self.sources: dict[ChunkedPage, Source] = {}
        self.room = limits.chars
        self._limits = limits
        self._spans: dict[ChunkedPage, Unit] = {}
        self._sizes: Counter[ChunkedPage] = Counter()
        self._probabilities: dict[ChunkedPage, dict[Span, float]] = defaultdict(dict)
        for (document, piece), probability in pieces.items():
            self._probabilities[document][piece.span] = probability
        wants_list = query.intent == "list"
        self._quoters = {document: Quoter(document, wants_list=wants_list) for document in self._probabilities}

    def try_to_add(self, document: ChunkedPage, unit: Unit) -> bool:
        """Add a unit unless that breaks a limit."""
        spans = merged([*self._spans.get(document, ()), *unit])
        source = self._quoters[document].source(spans, self._probabilities[document])
        sources = self.sources | {document: source}
        # Sources are numbered last, so each is measured with the widest number so far.
        size = len(source.printed(len(sources), offsets=self._limits.offsets)) + len("\n\n")
        growth = size - self._sizes[document]
        if growth > self.room or not self._within_counts(sources, document):
            return False
        self.room -= growth
        self.sources = sources
        self._spans[document] = spans
        self._sizes[document] = size
        return True

    def finished(self) -> list[Source]:
        """The sources, best first, with their passages scored against the best of all."""
        sources = sorted(self.sources.values(), key=lambda source: -source.passages[0].score)
        finished = []
        for source in sources:
            best_score = sources[0].passages[0].score
            passages = tuple(replace(each, score=round(each.score / best_score, 3)) for each in source.passages)
            finished.append(replace(source, passages=passages))
        return finished

    def _within_counts(self, sources: Mapping[ChunkedPage, Source], added: ChunkedPage) -> bool:
        limits = self._limits
        if limits.excerpts and sum(len(source.passages) for source in sources.values()) > limits.excerpts:
            return False
        if limits.per_site is None:
            return True
        on_site = [source for document, source in sources.items() if _site(document) == _site(added)]
        return sum(len(source.passages) for source in on_site) <= limits.per_site


def _site(document: ChunkedPage) -> Hashable:
    """A local file, or a page with no address, is a site of its own."""
    return site_of(document.page.url) or document
