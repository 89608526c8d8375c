"""The files of the folders that the caller named. Of many, a cheap pass over their bytes picks those to convert."""

import functools
import gzip
import re
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from citelode.core.page import Page
from citelode.errors import ReadError
from citelode.evidence.bm25 import Array, bm25, idf, in_turn, matched_weight, shares_of_best, window_counts
from citelode.evidence.terms import fold, search_prefixes
from citelode.fetch.results import PageCopy
from citelode.operations.deep_search.source import Account, Batch, Call, Candidate, Progress, Source
from citelode.operations.explore.terms import Emphasis, Terms

_SMALL_FOLDER_FILES = 40  # all of which are converted
_BATCH_FILES = {"quick": 12, "normal": 24, "wide": 60}  # files are cheaper to read than pages
_MAX_BATCHES = 2
# A huge file is mostly an index or a changelog, which has every word and costs more than all the others together. So it
# waits for the second batch, unless it is among the first picks of a turn, as a one-page reference with the answer is.
_HUGE_BYTES = 1_000_000
_LEADERS = 2
_FILES_COUNTED_AT_ONCE = 100  # between which a call can be cancelled
_MAX_BYTES = 5_000_000  # of each file
_SNIFFED_BYTES = 1024
_CLOSE_LOOKS = 120  # files that are read again, for their best window
_WINDOW_BYTES = 1200
_WHOLE_FILE_WEIGHT = 0.5  # against the best window, both as shares of the best file's score
_PACKED = (b"%PDF", b"PK\x03\x04", b"\x1f\x8b", b"{\\rtf")  # PDF, ZIP, gzip and RTF, whose bytes are not their words
_TAG = re.compile(rb"<[^<>]*+>")


class FolderSource(Source):
    """A small folder is read whole. Of a large one's text files, the most promising are read until one answers."""

    def __init__(self, call: Call, paths: Sequence[Path]) -> None:
        self._call = call
        self._paths = paths
        self._ordered: list[Path] = []
        self._batches = 0
        self._batch_files = _BATCH_FILES[call.request.depth]

    async def more(self, progress: Progress) -> Batch | None:
        paths: list[Path] = []
        if not self._batches:
            paths, self._ordered = await self._sort()
        elif progress.answered or self._batches == _MAX_BATCHES:
            return None
        paths += self._ordered[self._batches * self._batch_files :][: self._batch_files]
        self._batches += 1
        return Batch([Candidate(path, functools.partial(self._read, path)) for path in paths]) if paths else None

    def account(self, progress: Progress) -> Account:
        taken = self._batches * self._batch_files
        if self._batches < _MAX_BATCHES or taken >= len(self._ordered):
            return Account()
        return Account(notes=[f"Of {len(self._ordered):,} text files, only the {taken} likeliest were read"])

    async def _sort(self) -> tuple[list[Path], list[Path]]:
        """The files that are read in any case, and the others in order of promise."""
        if len(self._paths) <= _SMALL_FOLDER_FILES:
            return list(self._paths), []
        ranking = self._call.ranking
        terms = self._call.terms
        needles = Needles.of(terms)
        counted: list[FileCounts] = []
        for first in range(0, len(self._paths), _FILES_COUNTED_AT_ONCE):
            paths = self._paths[first : first + _FILES_COUNTED_AT_ONCE]
            counted += await ranking.run(functools.partial(count_in_files, paths, needles))
        emphases = terms.emphases(self._call.parts)
        ordered = await ranking.run(functools.partial(best_first, counted, needles, emphases))
        huge = {file.path for file in counted if file.size > _HUGE_BYTES}
        deferred = [path for path in ordered[_LEADERS * len(emphases) : 2 * self._batch_files] if path in huge]
        ordered = [path for path in ordered if path not in deferred]
        ordered[self._batch_files : self._batch_files] = deferred
        return [file.path for file in counted if file.counts is None], ordered

    async def _read(self, path: Path) -> Page | PageCopy | None:
        try:
            return await self._call.reading(path, self._call.access, ocr_seconds=0)()
        except ReadError as error:
            if error.kind == "unsupported":  # folders hold images
                return None
            raise


class FileCounts(NamedTuple):
    """What the cheap pass finds in one file."""

    path: Path
    size: int
    counts: list[int] | None
    """Of each needle; None if the bytes are not plain text, so that only conversion can tell what the file says."""


class Needles(NamedTuple):
    """What to look for: the start of each of the request's terms, in lower case and without accents."""

    texts: Sequence[bytes]
    ascii_will_do: bool
    """Whether the files need only their ASCII letters in lower case, which is far quicker than folding all."""

    @classmethod
    def of(cls, terms: Terms) -> "Needles":
        is_plain = "".join(terms.words).isascii() and terms.language == "en"
        return cls([prefix.encode() for prefix in search_prefixes(terms.words, terms.language)], is_plain)


def count_in_files(paths: Sequence[Path], needles: Needles) -> list[FileCounts]:
    counted = []
    for path in paths:
        text = _folded_text(path, needles)
        counts = None if text is None else [text.count(needle) for needle in needles.texts]
        counted.append(FileCounts(path, len(text or b""), counts))
    return counted


def best_first(files: Sequence[FileCounts], needles: Needles, emphases: Sequence[Emphasis]) -> list[Path]:
    """The text files in order of promise, as the emphases pick them in turn.

    A file's score is BM25 of its best stretch without markup, and of the whole of it.
    """
    texts = [file for file in files if file.counts is not None]
    if not texts:
        return []
    counts = np.array([file.counts for file in texts], float)
    sizes = np.array([file.size for file in texts], float)
    weights = idf(counts) * emphases
    whole = np.array([shares_of_best(bm25(counts, sizes, each, k1=1.2, b=0.75)) for each in weights])
    # BM25 counts its length against a long reference page, which may still have the one right entry.
    promise = whole + [shares_of_best(matched_weight(counts, each)) for each in weights]
    looked_at = in_turn(promise)[:_CLOSE_LOOKS]

    windows = [_window_counts(texts[row].path, needles) for row in looked_at]
    scores = _WHOLE_FILE_WEIGHT * whole
    for turn, window_weights in enumerate(idf(np.concatenate(windows)) * emphases):
        best_windows = [bm25(each, np.ones(len(each)), window_weights).max() for each in windows]
        scores[turn, looked_at] += shares_of_best(np.array(best_windows))
    return [texts[row].path for row in in_turn(scores)]


def _window_counts(path: Path, needles: Needles) -> Array:
    """The count of each needle in each stretch of a file. Stretches overlap by half."""
    text = _TAG.sub(b"", _folded_text(path, needles) or b"")
    step = _WINDOW_BYTES // 2
    halves = window_counts(text, needles.texts, step * np.arange(len(text) // step + 3))
    return np.asarray(halves[:-1] + halves[1:])


def _folded_text(path: Path, needles: Needles) -> bytes | None:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            start = file.read(_SNIFFED_BYTES)
            if start.startswith(_PACKED) or b"\0" in start:  # the latter also marks UTF-16
                return None
            data = start + file.read(_MAX_BYTES)
        return data.lower() if needles.ascii_will_do else fold(data.decode()).encode()
    except (OSError, EOFError, zlib.error, UnicodeDecodeError):  # conversion will read it, or say why not
        return None
