"""Choose units by greedy knapsack: always the one that adds the most probability of a whole answer per character."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from citelode.evidence.bm25 import Array
from citelode.evidence.chunks.document import ChunkedPage
from citelode.evidence.chunks.leaves import Section
from citelode.evidence.chunks.text import Span
from citelode.evidence.chunks.units import Unit

# Costs in characters, beyond the quoted text.
_SOURCE_COST = 50  # the marks of the source line, and the line that tells how to read on
_STEP_COST = 150  # a reader's effort for one more stretch of text, which keeps scraps out
_NEW_SOURCE_COST = 70  # and for turning to one more page
_MAX_TITLE_COST = 90
_MAX_HEADING_COST = 60
_MAX_MEASURED_CHARS = 20_000  # a longer segment is mostly the gap between two units, which is never paid


class AnswerHypothesis(NamedTuple):
    """The hypothesis that the answer is at `piece` and takes exactly `unit`."""

    document: ChunkedPage
    section: Section
    unit: Unit
    piece: int
    """The number of the piece that it was made from."""
    probability: float


class Choice(NamedTuple):
    """The unit to take next."""

    number: int
    document: ChunkedPage
    unit: Unit
    rate: float
    """The probability that it adds, per character."""


class Knapsack:
    """What each unit would add and what it would cost, given those that are taken.

    Units overlap, so the text is divided into segments at the ends of every span, and a unit is a set of segments. A
    unit gains the probability of every hypothesis that it contains, and costs only its segments that are not yet taken.
    """

    def __init__(self, hypotheses: Sequence[AnswerHypothesis]) -> None:
        numbers: dict[tuple[ChunkedPage, Section, Unit], int] = {}
        self._unit_of_hypothesis = np.array([numbers.setdefault(each[:3], len(numbers)) for each in hypotheses])
        self._piece_of_hypothesis = np.array([hypothesis.piece for hypothesis in hypotheses])
        self._probabilities = np.array([hypothesis.probability for hypothesis in hypotheses])
        self._units = list(numbers)
        by_section: dict[tuple[ChunkedPage, Section], dict[int, Unit]] = defaultdict(dict)
        for number, (document, section, unit) in enumerate(self._units):
            by_section[document, section][number] = unit

        # A page's source line is a segment of all its units, and so is a section's heading.
        documents = list(dict.fromkeys(document for document, _ in by_section))
        costs = [source_cost(document) + _NEW_SOURCE_COST for document in documents]
        self._segments: dict[int, set[int]] = {}
        containments: list[tuple[int, int]] = []
        for (document, section), units in by_section.items():
            edges = sorted({edge for unit in units.values() for span in unit for edge in span})
            segment_at = {edge: position for position, edge in enumerate(edges, len(costs))}
            costs += [_text_cost(document, span) for span in itertools.pairwise(edges)]
            for number, unit in units.items():
                texts = [segment for start, end in unit for segment in range(segment_at[start], segment_at[end])]
                self._segments[number] = {documents.index(document), len(costs), *texts}
            costs.append(_heading_cost(document, section))
            pairs = itertools.product(units, repeat=2)
            containments += [(outer, inner) for outer, inner in pairs if self._segments[inner] <= self._segments[outer]]
        self._outer, self._inner = np.array(containments).T

        entries = [(number, segment) for number, segments in self._segments.items() for segment in segments]
        self._unit_of_entry, self._segment_of_entry = np.array(entries).T
        self._remaining_costs = np.array(costs, float)
        self._available = np.ones(len(self._units), bool)

    def best(self, room: int, novelty: Array) -> Choice | None:
        """The unit with the best rate among those that may fit in `room`. `novelty` scales each piece's probability."""
        costs = np.bincount(self._unit_of_entry, self._remaining_costs[self._segment_of_entry])
        probabilities = self._probabilities * novelty[self._piece_of_hypothesis]
        own_gains = np.bincount(self._unit_of_hypothesis, probabilities) * (costs > 0)
        gains = np.bincount(self._outer, own_gains[self._inner])
        # The costs are estimates, so the caller measures a unit before it is taken.
        eligible = self._available & (own_gains > 0) & (costs <= room + _SOURCE_COST + _NEW_SOURCE_COST)
        rates = np.where(eligible, gains / (costs + _STEP_COST), 0)
        number = int(rates.argmax())
        if not eligible[number]:
            return None
        document, _, unit = self._units[number]
        return Choice(number, document, unit, float(rates[number]))

    def take(self, choice: Choice) -> None:
        self._remaining_costs[list(self._segments[choice.number])] = 0

    def reject(self, choice: Choice) -> None:
        self._available[choice.number] = False


def source_cost(document: ChunkedPage) -> int:
    return len(document.page.url) + min(len(document.title), _MAX_TITLE_COST) + _SOURCE_COST


def _heading_cost(document: ChunkedPage, section: Section) -> int:
    return sum(min(len(heading), _MAX_HEADING_COST) + len("> # ") for heading in document.headings(section)[-2:])


def _text_cost(document: ChunkedPage, span: Span) -> int:
    """At most what a span prints as: its blank lines and runs of spaces may go."""
    start, end = span
    if end - start > _MAX_MEASURED_CHARS:
        return end - start
    return len(" ".join(document.text[start:end].split()))
