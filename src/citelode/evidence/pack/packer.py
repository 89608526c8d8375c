"""From the scored pieces of each part of a request to the sources that are printed."""

import functools
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from citelode.core.urls import site_of
from citelode.evidence.chunks.document import ChunkedPage, PagePiece
from citelode.evidence.chunks.text import Span, merged
from citelode.evidence.chunks.units import Unit, Units
from citelode.evidence.findings import Finding
from citelode.evidence.lists.write import WrittenList, written
from citelode.evidence.pack.knapsack import AnswerHypothesis, Knapsack, source_cost
from citelode.evidence.pack.length import enough_for, extents_for, is_worth_quoting, min_rate
from citelode.evidence.pack.options import PackOptions
from citelode.evidence.pack.quote import Quoter
from citelode.evidence.pack.redundancy import Redundancy
from citelode.evidence.question import Intent
from citelode.evidence.result import Passage, Source

_UNIT_OVERHEAD_CHARS = 110  # a heading line, fences, and the line that says what is left out
_LIST_OVERHEAD_CHARS = 260  # a heading line, and the line that counts the entries
_MIN_PIECES = 80  # those further down have next to no probability
_CHARS_PER_PIECE = 60  # a larger budget looks at more pieces
_MAX_UNASKED_STEPS_CHARS = 1800  # longer steps come in outline, unless the question is after them
_UNCUT_PARAGRAPH_CHARS = 450  # cutting a shorter one saves too little to risk its sense


class Packed(NamedTuple):
    """What is quoted."""

    sources: dict[ChunkedPage, Source]
    quoted_for: list[set[ChunkedPage]]
    """For each finding, the pages that it quotes."""


def packed(
    findings: Sequence[Finding], whole_pages: Mapping[ChunkedPage, Unit], chars: int, options: PackOptions
) -> Packed:
    """The findings take turns: the one that has had the least goes next. What two of them choose is printed once."""
    pickers = [_Picker(finding, chars, len(findings), options) for finding in findings]
    output = _Output(pickers, chars, options)
    for document, content in whole_pages.items():
        output.try_to_add(document, content, output.room)

    active = list(pickers)
    while active:
        picker = min(active, key=lambda picker: (bool(picker.quoted), picker.chars_used))
        # Until each has had something, none may take more than an even share of what is left.
        waiting = sum(each.is_entitled and not each.quoted for each in active)
        room = output.room // max(waiting, 1)
        if picker.quoted and not options.fill:
            room = min(room, picker.enough_chars - picker.chars_used)
        if not picker.add_next(output, room):
            active.remove(picker)

    def place(document: ChunkedPage) -> tuple[int, float]:
        first_choices = [number for number, picker in enumerate(pickers) if picker.quoted[:1] == [document]]
        in_order_of_parts = min(first_choices, default=len(pickers)) if len(pickers) > 1 else 0
        return in_order_of_parts, -output.sources[document].passages[0].score

    best_score = max((source.passages[0].score for source in output.sources.values()), default=0) or 1
    sources = {each: _rescored(output.sources[each], best_score) for each in sorted(output.sources, key=place)}
    return Packed(sources, [set(picker.quoted) for picker in pickers])


class _Picker:
    """Chooses the text for one finding: its list if it has one, and then one unit after another."""

    def __init__(self, finding: Finding, chars: int, finding_count: int, options: PackOptions) -> None:
        self.is_entitled = is_worth_quoting(finding, fill=options.fill)
        """Whether it gets any unit. It then gets its best, whatever that adds."""
        self.pieces = finding.answer.pieces if self.is_entitled else {}
        self.wants_list = finding.query.intent == "list" and not finding.listing
        self.enough_chars = enough_for(finding)
        self.quoted: list[ChunkedPage] = []
        self.chars_used = 0
        self._min_rate = min_rate(finding, options.max_chars)
        share = chars // finding_count
        self._list: WrittenList | None = None
        if finding.listing:
            list_room = share - source_cost(finding.listing.document) - _LIST_OVERHEAD_CHARS
            self._list = written(finding.listing, list_room, fill=options.fill)
        best_pieces = dict(Counter(self.pieces).most_common(max(_MIN_PIECES, share // _CHARS_PER_PIECE)))
        # Without a set budget, most parts leave some of their share.
        room = share if options.fill else min(2 * share, chars)
        hypotheses = _hypotheses(best_pieces, finding.query.intent, room, fill=options.fill)
        unlisted = [each for each in hypotheses if not (self._list and self._list.overlaps(each.document, each.unit))]
        self._knapsack = Knapsack(unlisted) if unlisted else None
        self._redundancy = Redundancy(list(best_pieces), finding.query.language)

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
            if choice.rate < self._min_rate and self.quoted:
                return None
            if not output.try_to_add(choice.document, choice.unit, room):
                self._knapsack.reject(choice)
                continue
            self._knapsack.take(choice)
            self._redundancy.note(choice.document, choice.unit)
            return choice.document
        return None


def _hypotheses(
    pieces: Mapping[PagePiece, float], intent: Intent, chars: int, *, fill: bool
) -> Iterator[AnswerHypothesis]:
    extents = extents_for(intent, fill=fill)
    wants_all_steps = fill or intent in ("list", "method")
    max_steps_chars = chars if wants_all_steps else _MAX_UNASKED_STEPS_CHARS
    uncut_chars = 0 if fill else _UNCUT_PARAGRAPH_CHARS

    @functools.cache
    def units_of(document: ChunkedPage) -> Units:
        room = chars - source_cost(document) - _UNIT_OVERHEAD_CHARS
        return Units(document, room, max_steps_chars=max_steps_chars, uncut_chars=uncut_chars)

    for number, ((document, piece), probability) in enumerate(pieces.items()):
        for extent, unit in units_of(document).around(piece).items():
            yield AnswerHypothesis(document, piece.leaf.section, unit, number, probability * extents[extent])


class _Output:
    """The sources so far, and exactly how long they print."""

    def __init__(self, pickers: Sequence[_Picker], chars: int, options: PackOptions) -> None:
        self.sources: dict[ChunkedPage, Source] = {}
        self.room = chars
        self._options = options
        self._spans: dict[ChunkedPage, Unit] = defaultdict(tuple)
        self._lists: dict[ChunkedPage, tuple[Passage, ...]] = defaultdict(tuple)
        self._sizes: Counter[ChunkedPage] = Counter()
        self._probabilities: dict[ChunkedPage, dict[Span, float]] = defaultdict(lambda: defaultdict(float))
        for picker in pickers:
            for (document, piece), probability in picker.pieces.items():
                self._probabilities[document][piece.span] += probability / len(pickers)
        wants_list = any(picker.wants_list for picker in pickers)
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
        size = len(source.printed(len(sources), offsets=self._options.offsets)) + len("\n\n")
        growth = size - self._sizes[document]
        if growth > room or not self._within_counts(sources, document):
            return False
        self.room -= growth
        self.sources = sources
        self._spans[document], self._lists[document], self._sizes[document] = spans, lists, size
        return True

    def _within_counts(self, sources: Mapping[ChunkedPage, Source], added: ChunkedPage) -> bool:
        in_all, per_site = self._options.max_excerpts, self._options.per_site
        if in_all and sum(len(source.passages) for source in sources.values()) > in_all:
            return False
        on_site = (len(source.passages) for document, source in sources.items() if _site(document) == _site(added))
        return per_site is None or sum(on_site) <= per_site


def _rescored(source: Source, best_score: float) -> Source:
    passages = (replace(passage, score=round(passage.score / best_score, 3)) for passage in source.passages)
    return replace(source, passages=tuple(passages))


def _site(document: ChunkedPage) -> Hashable:
    """A local file, or a page with no address, is a site of its own."""
    return site_of(document.page.url) or document
