"""The lists of a page that could answer a request, each with how well it fits."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from citelode.evidence.answer import Answer
from citelode.evidence.bm25 import Array
from citelode.evidence.lists.entries import Listing, lists_in
from citelode.evidence.rank.lexical import PageTerms

_INSIDE_A_NAME = 0.4  # the count of `limit` in `LimitExcept`. A synonym has less
_MIN_NARROWED_ENTRIES = 12  # a shorter list is better given whole
_MIN_MATCHING_NAMES = 3  # with so many, a word chooses entries by their names alone

# What a term counts for, against one that is in every entry's name or in the list's own label.
_IN_BODIES = 0.6
_IN_BODIES_THAT_IT_CHOSE = 0.9
_FURTHER_UP = 0.7
_LABEL_BONUS = 0.3


class Candidate(NamedTuple):
    """A list, or the entries of one that have some word of the request."""

    listing: Listing
    coverage: float
    """The share of the request's terms that its entries and their surroundings hold."""
    likelihood: float
    """The probability that ranking gives to its text."""
    is_chosen_by_name: bool


def candidates_in(page: PageTerms, weights: Array, found: Answer, *, may_narrow: bool) -> Iterator[Candidate]:
    """`weights` has each term's share of the request."""
    listings = lists_in(page.document, across_sections=may_narrow)
    if not listings:
        return
    in_labels = page.in_texts([listing.label for listing in listings]) >= 1
    further_up = page.in_texts([" ".join(listing.place.headings) for listing in listings]) + page.in_name >= 1
    pieces = [(piece.start, share) for (document, piece), share in found.pieces.items() if document is page.document]
    piece_starts, probabilities = np.array(pieces).reshape(-1, 2).T

    for whole, in_label, above, held in zip(listings, in_labels, further_up, _held(page, listings), strict=True):
        around = np.maximum(in_label, _FURTHER_UP * above)
        choices = {"": np.ones(len(held), bool)}
        if may_narrow and len(held) >= _MIN_NARROWED_ENTRIES:
            for term in np.flatnonzero(weights * ~in_label).tolist():
                # Where several names have the word, an entry that only mentions it is not one of the kind.
                by_name = held[:, term] == 1
                choices[page.terms[term]] = by_name if by_name.sum() >= _MIN_MATCHING_NAMES else held[:, term] > 0

        for word, is_chosen in choices.items():
            entries = list(itertools.compress(whole.entries, is_chosen))
            if len(entries) < 2:
                continue
            edges = [edge for entry in entries for edge in (entry.start, entry.end)]
            if not word:  # ranking often points at the paragraph before
                edges[0] = page.document.leaves[max(entries[0].leaf.index - 1, 0)].start
            is_inside = np.searchsorted(edges, piece_starts, "right") % 2 == 1
            in_entries = held[is_chosen].mean(axis=0)
            is_word = page.mask([word])
            coverage = np.max([around, in_entries, _IN_BODIES_THAT_IT_CHOSE * is_word], axis=0)
            yield Candidate(
                whole._replace(entries=entries, having=word),
                (coverage + _LABEL_BONUS * in_label) @ weights,
                probabilities[is_inside].sum(),
                is_chosen_by_name=in_entries @ is_word == 1,
            )


def _held(page: PageTerms, listings: list[Listing]) -> list[Array]:
    """For each list, what each term counts for in each entry. They are all counted at once, which is far quicker."""
    entries = [entry for listing in listings for entry in listing.entries]
    in_names = page.in_texts([entry.name for entry in entries]) >= _INSIDE_A_NAME
    in_bodies = page.within([(entry.body_start, entry.end) for entry in entries]) >= 1
    ends = np.cumsum([len(listing.entries) for listing in listings])
    return np.split(np.maximum(in_names, _IN_BODIES * in_bodies), ends[:-1])
