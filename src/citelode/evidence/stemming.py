"""Snowball's stemmers: compiled, or in pure Python where PyStemmer has no wheel."""

import sys
from collections.abc import Callable

if sys.version_info < (3, 15):
    from Stemmer import Stemmer
else:
    from snowballstemmer import stemmer as Stemmer

# Snowball's name for each language, since the pure Python package knows no codes.
_NAMES = """
ar:arabic ca:catalan da:danish de:german el:greek en:english eo:esperanto es:spanish et:estonian eu:basque fi:finnish
fr:french ga:irish hi:hindi hu:hungarian hy:armenian id:indonesian it:italian lt:lithuanian ne:nepali nl:dutch
no:norwegian nb:norwegian pt:portuguese ro:romanian ru:russian sr:serbian sv:swedish ta:tamil tr:turkish yi:yiddish
cs:czech fa:persian pl:polish
"""
_ALGORITHMS = dict(pair.split(":") for pair in _NAMES.split())


def stemmer_for(language: str) -> Callable[[str], str] | None:
    """A new stemmer, since one must not be shared between threads; None if the language has none."""
    try:
        stem: Callable[[str], str] = Stemmer(_ALGORITHMS[language]).stemWord
    except KeyError:
        return None
    return stem
