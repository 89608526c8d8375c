"""Read a labelled page set into training examples."""

import gzip
import json
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import labels
import numpy as np
from w3lib.encoding import html_to_unicode

from citelode.convert.html.content import features
from citelode.convert.html.content.bags import Array, BagsOfWords
from citelode.convert.html.content.stats import PageStats
from citelode.convert.html.content.vocabulary import is_specific
from citelode.convert.html.parsed import parse_page
from citelode.core.urls import site_of

FOLDS = 5
SNIPPET_WEIGHT = 15
ARTICLE_WEIGHT = 1.5
PAGE_WEIGHT = 100
SHORT_PAGE_SMOOTHING = 40
"""Without it, the few blocks of a page with next to no content would weigh as much as a whole article."""
MAX_BLOCK_WORDS = 400
DAMPING = 0.75
MIN_PARAGRAPH = 100


@dataclass
class Example:
    """One page, with a label and a weight for each block."""

    truth: dict[str, Any]
    site: str
    stats: PageStats
    features: Array
    labels: Array
    weights: Array
    name_rates: dict[str, float]
    """How much of what each word of a class name covers is main content."""
    word_rates: dict[str, float]

    @property
    def fold(self) -> int:
        return fold_of(self.truth)


def site_in(truth: dict[str, Any]) -> str:
    return site_of(truth["url"] or "") or truth["id"]


def fold_of(truth: dict[str, Any]) -> int:
    """All pages of a site share a fold."""
    return zlib.crc32(site_in(truth).encode()) % FOLDS


def pages(folder: Path) -> Iterator[tuple[dict[str, Any], str]]:
    """Each page's labels and HTML."""
    for line in (folder / "truth.jsonl").read_bytes().splitlines():
        truth = json.loads(line)
        data = gzip.decompress((folder / "pages" / f"{truth['id']}.html.gz").read_bytes())
        yield truth, html_to_unicode(None, data)[1]


def example_of(truth: dict[str, Any], html: str) -> Example | None:
    """None for a page that has no text, or none labelled."""
    page = parse_page(html, truth["url"] or "")
    if truth["main_text"] == "" or not any(block.text for block in page.layout.blocks):
        return None
    stats = PageStats(page)
    texts = [block.text for block in stats.blocks]
    if truth["main_text"] is None:
        wanted = labels.from_snippets(texts, truth["must_have"], truth["must_not_have"])
        weights = np.where(np.isnan(wanted), 0, SNIPPET_WEIGHT)
        wanted = np.nan_to_num(wanted)
    else:
        wanted = labels.from_main_text(texts, truth["main_text"])
        weights = _block_weights(stats, wanted, truth["page_type"])
    matrix = features.matrix(features.describe(stats, page), stats.count)
    return Example(truth, site_in(truth), stats, matrix, wanted, weights, *_rates(stats, wanted, weights > 0))


def _block_weights(stats: PageStats, wanted: Array, page_type: str | None) -> Array:
    """Every page counts about the same. Within it a block counts by its words, damped so that headings matter too."""
    words = np.array([len(labels.words_of(block.text)) for block in stats.blocks])
    weights = (np.minimum(words, MAX_BLOCK_WORDS) + 1) ** DAMPING
    weights *= PAGE_WEIGHT / (weights @ wanted + SHORT_PAGE_SMOOTHING)
    if page_type == "article":
        weights *= ARTICLE_WEIGHT
    if page_type == "documentation":  # long manuals were labelled only in part
        looks_like_content = ~stats.in_boilerplate & ((stats.content_prose > MIN_PARAGRAPH) | stats.is_code)
        weights[looks_like_content & (wanted < 0.5)] = 0
    return weights


def _rates(stats: PageStats, wanted: Array, known: Array) -> tuple[dict[str, float], dict[str, float]]:
    weight = np.sqrt(stats.size) * known
    sums = np.pad(np.cumsum([weight * wanted, weight], axis=1), ((0, 0), (1, 0)))
    box_wanted, box_weight = (sums[:, stats.end] - sums[:, stats.start]) * is_specific(stats)
    named = zip(_words_of_each(stats.names), [*box_wanted, *(weight * wanted)], [*box_weight, *weight], strict=True)
    return _by_word(named), _by_word(zip(_words_of_each(stats.opening_words), wanted * known, known, strict=True))


def _words_of_each(bags: BagsOfWords) -> list[list[str]]:
    """The words of each string that the bags were made from."""
    words = [bags.vocabulary[number] for number in bags.word_numbers]
    ends = [*bags.starts[1:], len(words)]
    return [words[bags.starts[bag] + 1 : ends[bag]] for bag in bags.bag_of_string]


def _by_word(sightings: Iterable[tuple[list[str], float, float]]) -> dict[str, float]:
    wanted: dict[str, float] = defaultdict(float)
    seen: dict[str, float] = defaultdict(float)
    for words, wanted_weight, weight in sightings:
        for word in set(words) if weight else ():
            wanted[word] += float(wanted_weight)
            seen[word] += float(weight)
    return {word: wanted[word] / seen[word] for word in seen}
