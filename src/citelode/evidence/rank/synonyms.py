"""English synonyms, so that a chunk about a "directory" reaches the models when the question says "folder"."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from importlib import resources

from citelode.evidence.languages import stemmer_for

_MAX_SYNONYMS = 40  # each is one more pass over every page


def synonyms_of(terms: Sequence[str]) -> list[tuple[str, int]]:
    """Each synonym, with the number of the term that it stands for."""
    stem = stemmer_for("en")
    found = []
    for number, term in enumerate(terms):
        found += [(word, number) for word in _by_stem().get(stem(term), ()) if stem(word) != stem(term)]
    return found[:_MAX_SYNONYMS]


@functools.cache
def _by_stem() -> dict[str, list[str]]:
    stem = stemmer_for("en")
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for line in resources.files(__package__).joinpath("synonyms.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            words = {stem(word): word for word in line.split()}
            for word_stem in words:
                groups[word_stem] |= words
    return {word_stem: list(words.values()) for word_stem, words in groups.items()}
