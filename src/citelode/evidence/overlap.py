"""How far pieces repeat each other."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from citelode.evidence.lexical import Array
from citelode.evidence.terms import words_of

_FEWEST_WORDS = 4
_FIGURE_WEIGHT = 4


def overlaps(texts: Sequence[str], pages: NDArray[np.int_]) -> Array:
    """At [a, b], the share of what text `a` says that text `b` says too. `pages` numbers the page of each text.

    Rare words count for more, and figures for most: sources that disagree on a figure are both worth reading. On one
    page only a copy counts, since its rows and options often differ in a single word.
    """
    words = [words_of(text) for text in texts]
    counts = Counter(word for text in words for word in text)
    weight = {
        word: (_FIGURE_WEIGHT if word[0].isdigit() else 1) * np.log1p(len(texts) / count)
        for word, count in counts.items()
    }
    shared = {word: column for column, word in enumerate(sorted(word for word in counts if counts[word] > 1))}
    holds = np.zeros((len(texts), len(shared)), np.float32)
    for row, text in enumerate(words):
        holds[row, [shared[word] for word in text if word in shared]] = 1
    totals = np.array([sum(sorted(map(weight.__getitem__, text))) or 1 for text in words])
    shares = (holds * np.array([weight[word] for word in shared], np.float32)) @ holds.T / totals[:, None]
    first = {text: at for at, text in enumerate(texts)}
    copies = np.array([first[text] for text in texts])
    shares = np.where(pages[:, None] == pages, copies[:, None] == copies, np.minimum(shares, 1))
    return np.asarray(shares * np.array([len(text) >= _FEWEST_WORDS for text in words])[:, None])
