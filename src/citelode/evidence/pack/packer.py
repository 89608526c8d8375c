"""From the scored pieces of each part of a request to the sources that are printed."""

import functools
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from citelode.core.urls import site_of
from citelode.evidence.chunks.document import ChunkedPage, PagePiece
from citelode.evidence.chunks.text import Span, merged
from citelode.evidence.chunks.units import Unit, Units
from citelode.evidence.lists.entries import Listing
from citelode.evidence.lists.write import WrittenList, written
from citelode.evidence.pack.knapsack import AnswerHypothesis, Knapsack, source_cost
from citelode.evidence.pack.length import extents_for
from citelode.evidence.pack.quote import Quoter
from citelode.evidence.pack.redundancy import Redundancy
from citelode.evidence.question import RankingQuery
from citelode.evidence.result import Passage, Source

ScoredPieces = Mapping[PagePiece, float]
"""The probability that the answer is at each piece."""

_UNIT_OVERHEAD_CHARS = 110  # a heading line, fences, and the line that says what is left out
_LIST_OVERHEAD_CHARS = 260  # a heading line, and the line that counts the entries
_MIN_PIECES = 80
_CHARS_PER_PIECE = 60  # a larger budget looks at more pieces
_MAX_UNASKED_STEPS_CHARS = 1800
_UNCUT_PARAGRAPH_CHARS = 450


@dataclass(frozen=True, slots=True)
class PackLimits:
    chars: int
    fill: bool = False
    """Whether the caller set the budget, and so would rather have more than less."""
    per_site: int | None = None
    excerpts: int | None = None
    offsets: bool = False


@dataclass(frozen=True, slots=True)
class Claim:
    """What one question would like to have quoted."""

    query: RankingQuery
    pieces: ScoredPieces
    min_rate: float
    """It stops when its best unit would add less probability than this per character."""
    enough_chars: int
    """After its best unit, it takes none that would bring it above this."""
    listing: Listing | None = None
    is_entitled: bool = True
    """Whether it gets its best unit whatever the rate."""


class Packed(NamedTuple):
    sources: list[Source]
    documents: list[ChunkedPage]
    """The page of each source."""
    quoted_for: list[set[ChunkedPage]]
    """For each claim, the pages that it quotes."""


def packed(claims: Sequence[Claim], whole_pages: Mapping[ChunkedPage, Unit], limits: PackLimits) -> Packed:
    """The claims take turns: the one that has had the least goes next. What two of them choose is printed once."""
    output = _Output(claims, limits)
    for document, content in whole_pages.items():
        output.try_to_add(document, content, output.room)

    pickers = [_Picker(claim, limits, len(claims)) for claim in claims]
    active = list(pickers)
    while active:
        picker = min(active, key=lambda picker: (bool(picker.quoted), picker.chars_used))
        # Until each has had something, none may take more than an even share of what is left.
        waiting = sum(each.claim.is_entitled and not each.quoted for each in active)
        room = output.room // max(waiting, 1)
        if picker.quoted:
            room = min(room, picker.claim.enough_chars - picker.chars_used)
        if not picker.add_next(output, room):
            active.remove(picker)

    def place(document: ChunkedPage) -> tuple[int, float]:
        first_choices = [number for number, picker in enumerate(pickers) if picker.quoted[:1] == [document]]
        in_order_of_parts = min(first_choices, default=len(pickers)) if len(pickers) > 1 else 0
        return in_order_of_parts, -output.sources[document].passages[0].score

    documents = sorted(output.sources, key=place)
    best_score = max((source.passages[0].score for source in output.sources.values()), default=0) or 1
    sources = [_rescored(output.sources[document], best_score) for document in documents]
    return Packed(sources, documents, [set(picker.quoted) for picker in pickers])


class _Picker:
    """Chooses the text for one claim: its list if it has one, and then one unit after another."""

    def __init__(self, claim: Claim, limits: PackLimits, claim_count: int) -> None:
        self.claim = claim
        self.quoted: list[ChunkedPage] = []
        self.chars_used = 0
        share = limits.chars // claim_count
        # Without a set budget, most parts leave some of their share.
        room = share if limits.fill else min(2 * share, limits.chars)
        self._list: WrittenList | None = None
        if claim.listing:
            list_room = share - source_cost(claim.listing.document) - _LIST_OVERHEAD_CHARS
            self._list = written(claim.listing, list_room, fill=limits.fill)
        piece_count = max(_MIN_PIECES, share // _CHARS_PER_PIECE)
        best_pieces = sorted(claim.pieces, key=lambda key: -claim.pieces[key])[:piece_count]
        candidates = _candidates(best_pieces, claim, room, fill=limits.fill)
        candidates = [each for each in candidates if not (self._list and self._list.overlaps(each.document, each.unit))]
        self._knapsack = Knapsack(candidates) if candidates else None
        self._redundancy = Redundancy(best_pieces)

    def add_next(self, output: "_Output", room: int) -> bool:
        """Whether there was anything worth adding within `room`."""
        room_before = output.room
        listed, self._list = self._list, None
        is_listed = listed and listed.spans and output.try_to_list(listed, room)
        document = listed.listing.document if listed and is_listed else self._add_unit(output, room)
        if document:
            self.quoted.append(document)
            # A list is beside the share, since it may not be the one that was meant.
            self.chars_used += 0 if is_listed else room_before - output.room
        return bool(document)

    def _add_unit(self, output: "_Output", room: int) -> ChunkedPage | None:
        while self._knapsack and (choice := self._knapsack.best(room, self._redundancy.novelty)):
            if choice.rate < self.claim.min_rate and (self.quoted or not self.claim.is_entitled):
                return None
            if not output.try_to_add(choice.document, choice.unit, room):
                self._knapsack.reject(choice)
                continue
            self._knapsack.take(choice)
            self._redundancy.note_source(choice.document, self.claim.query.language)
            for start, end in choice.unit:
                for leaf in choice.document.leaves_in(start, end):
                    self._redundancy.note_text(choice.document, max(start, leaf.start), min(end, leaf.end))
            return choice.document
        return None


def _candidates(best_pieces: Sequence[PagePiece], claim: Claim, chars: int, *, fill: bool) -> list[AnswerHypothesis]:
    extents = extents_for(claim.query.intent, fill=fill)
    wants_all_steps = fill or claim.query.intent in ("list", "method")
    max_steps_chars = chars if wants_all_steps else _MAX_UNASKED_STEPS_CHARS
    uncut_chars = 0 if fill else _UNCUT_PARAGRAPH_CHARS

    @functools.cache
    def units_of(document: ChunkedPage) -> Units:
        room = chars - source_cost(document) - _UNIT_OVERHEAD_CHARS
        return Units(document, room, max_steps_chars=max_steps_chars, uncut_chars=uncut_chars)

    candidates = []
    for number, (document, piece) in enumerate(best_pieces):
        for extent, unit in units_of(document).around(piece).items():
            probability = claim.pieces[document, piece] * extents[extent]
            candidates.append(AnswerHypothesis(document, piece.leaf.section, unit, number, probability))
    return candidates


class _Output:
    """The sources so far, and exactly how long they print."""

    def __init__(self, claims: Sequence[Claim], limits: PackLimits) -> None:
        self.sources: dict[ChunkedPage, Source] = {}
        self.room = limits.chars
        self._limits = limits
        self._spans: dict[ChunkedPage, Unit] = defaultdict(tuple)
        self._lists: dict[ChunkedPage, tuple[Passage, ...]] = defaultdict(tuple)
        self._sizes: Counter[ChunkedPage] = Counter()
        self._probabilities: dict[ChunkedPage, dict[Span, float]] = defaultdict(lambda: defaultdict(float))
        for claim in claims:
            for (document, piece), probability in claim.pieces.items():
                self._probabilities[document][piece.span] += probability / len(claims)
        wants_list = any(claim.query.intent == "list" and not claim.listing for claim in claims)
        self._quoter = functools.cache(lambda document: Quoter(document, wants_list=wants_list))

    def try_to_add(self, document: ChunkedPage, unit: Unit, room: int) -> bool:
        """Add a unit unless that breaks a limit."""
        return self._try(document, merged([*self._spans[document], *unit]), self._lists[document], room)

    def try_to_list(self, listed: WrittenList, room: int) -> bool:
        document = listed.listing.document
        passage = self._quoter(document).listed(listed)
        is_printed = any(other.start == passage.start for other in self._lists[document])
        return is_printed or self._try(document, self._spans[document], (*self._lists[document], passage), room)

    def _try(self, document: ChunkedPage, spans: Unit, lists: tuple[Passage, ...], room: int) -> bool:
        source = self._quoter(document).source(spans, self._probabilities[document], lists)
        sources = self.sources | {document: source}
        # Sources are numbered last, so each is measured with the widest number so far.
        size = len(source.printed(len(sources), offsets=self._limits.offsets)) + len("\n\n")
        growth = size - self._sizes[document]
        if growth > room or not self._within_counts(sources, document):
            return False
        self.room -= growth
        self.sources = sources
        self._spans[document], self._lists[document], self._sizes[document] = spans, lists, size
        return True

    def _within_counts(self, sources: Mapping[ChunkedPage, Source], added: ChunkedPage) -> bool:
        limits = self._limits
        if limits.excerpts and sum(len(source.passages) for source in sources.values()) > limits.excerpts:
            return False
        if limits.per_site is None:
            return True
        on_site = [source for document, source in sources.items() if _site(document) == _site(added)]
        return sum(len(source.passages) for source in on_site) <= limits.per_site


def _rescored(source: Source, best_score: float) -> Source:
    passages = (replace(passage, score=round(passage.score / best_score, 3)) for passage in source.passages)
    return replace(source, passages=tuple(passages))


def _site(document: ChunkedPage) -> Hashable:
    """A local file, or a page with no address, is a site of its own."""
    return site_of(document.page.url) or document
