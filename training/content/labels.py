"""Turn a page's labelled main text, or its snippets, into a label for each block."""

import re
from collections import Counter, defaultdict

import numpy as np
from numpy.typing import NDArray

WORD = re.compile(r"\w+")
SHINGLE = 4


def words_of(text: str) -> list[str]:
    return WORD.findall(text.lower())


def from_main_text(texts: list[str], main_text: str) -> NDArray[np.float64]:
    """The share of each block's words that lie in a run of words which the main text also has."""
    wanted = words_of(main_text)
    shingles = set(zip(*(wanted[skip:] for skip in range(SHINGLE)), strict=False))
    lines = Counter(tuple(words_of(line)) for line in main_text.split("\n"))
    blocks = [words_of(text) for text in texts]
    words = [word for block in blocks for word in block]
    found = np.array([tuple(words[at : at + SHINGLE]) in shingles for at in range(len(words))] + [False])
    covered = np.convolve(found, np.ones(SHINGLE)) > 0
    ends = np.cumsum([len(block) for block in blocks])
    labels = np.zeros(len(blocks))
    for index, (block, end) in enumerate(zip(blocks, ends, strict=True)):
        if block:
            labels[index] = 1.0 if tuple(block) in lines else covered[end - len(block) : end].mean()
    _settle_copies(labels, blocks, f" {' '.join(wanted)} ")
    return labels


def _settle_copies(labels: NDArray[np.float64], blocks: list[list[str]], wanted: str) -> None:
    """Where a text is on the page more often than in the main text, credit the copies that stand among content."""
    copies = defaultdict(list)
    for index, block in enumerate(blocks):
        if labels[index] > 0.5:
            copies[" ".join(block)].append(index)
    sure = labels * np.array(
        [min(len(block), 30) if len(copies.get(" ".join(block), ())) == 1 else 0 for block in blocks]
    )
    support = np.convolve(sure, [1, 2, 4, 8, 0, 4, 2, 1, 0.5])[4:-4]
    for text, places in copies.items():
        if len(places) > 1:
            places.sort(key=lambda index: -support[index])
            labels[places[max(wanted.count(f" {text} "), 1) :]] = 0
        if text.count(" ") < SHINGLE:  # a menu entry that happens to be a line of the main text
            labels[[index for index in places if support[index] == 0]] = 0


def from_snippets(texts: list[str], must_have: list[str], must_not_have: list[str]) -> NDArray[np.float64]:
    """1 or 0 for the blocks that hold a snippet, and NaN for the rest."""
    labels = np.full(len(texts), np.nan)
    blocks = [" ".join(words_of(text)) for text in texts]
    for label, snippets in ((0, must_not_have), (1, must_have)):
        for snippet in filter(None, (" ".join(words_of(snippet)) for snippet in snippets)):
            places = [index for index, block in enumerate(blocks) if snippet in block]
            if label == 0 or len(places) == 1:
                labels[places] = label
    return labels
