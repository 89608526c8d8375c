"""Labelled questions with their pages, and whether a text holds their answers."""

import datetime
import functools
import gzip
import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import citelode
from citelode import Page

_OWN_QUESTIONS = Path(__file__).parent.parent / "questions"
_WIKI_WEIGHT = 0.3  # its pages are one paragraph each, which few real ones are
_PUBLIC_WEIGHT = 0.5
_KEY_WORDS = 8  # a longer answer may be divided among sentences, so either end of it counts
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f]")
_NOT_WORD = re.compile(r"[\W_]+")


@dataclass(frozen=True, eq=False)
class LabelledQuestion:
    text: str
    group: str
    """Its manual or data set. Cross-validation keeps a group in one fold."""
    pages: list[Page]
    answers: list[str]
    """Any of these is part of an answer. An unanswerable question has none."""
    weight: float
    wording: str = ""
    """A guess at how the page puts the answer, written without seeing it."""
    stale: str = ""
    """A guess with a false value or an old name."""

    @functools.cached_property
    def keys(self) -> list[str]:
        keys = []
        for answer in self.answers:
            words = normalized(answer).split()
            for end in {" ".join(words[:_KEY_WORDS]), " ".join(words[-_KEY_WORDS:])}:
                keys.append(end if _UNSPACED.search(end) else f" {end} ")
        return keys

    def is_answered_in(self, text: str) -> bool:
        padded = normalized(text)
        return any(key in padded for key in self.keys)


@functools.lru_cache(maxsize=200_000)
def normalized(text: str) -> str:
    """Lower-case words with a space around each, less the articles."""
    words = _NOT_WORD.sub(" ", unicodedata.normalize("NFKC", text).casefold()).split()
    return f" {' '.join(word for word in words if word not in ('a', 'an', 'the'))} "


def load(
    manuals: Path, web: Path | None, more: list[Path] | None, wiki: Path | None, public: Path | None
) -> list[LabelledQuestion]:
    """Of the last two sets only every second question is used, which leaves the rest for checking."""
    questions = list(questions_over_files(read_lines(_OWN_QUESTIONS / "questions.jsonl"), manuals, weight=1))
    if web:
        questions += questions_over_files(read_lines(_OWN_QUESTIONS / "web.jsonl"), web, weight=1)
    if more:
        questions += questions_over_files(read_lines(more[0]), more[1], weight=1)
    if wiki:
        rows = [row for row in read_lines(wiki) if row["kind"] in ("wiki", "unanswerable")]
        questions += questions_over_files(rows[::2], wiki.parent, _WIKI_WEIGHT)
    if public:
        questions += questions_over_texts(read_lines(public)[::2], public.with_name("docs.jsonl.gz"), _PUBLIC_WEIGHT)
    return questions


def questions_over_files(rows: list[dict[str, Any]], folder: Path, weight: float) -> Iterator[LabelledQuestion]:
    """Rows in the format of training/questions."""
    for row in rows:
        pages = [_converted(folder, name) for name in row["files"]]
        answers = [answer for alternatives in row["needs"] for answer in alternatives]
        group = row.get("site") or row.get("front", "wiki").partition("/")[0]
        guesses = row.get("wording", ""), row.get("stale", "")
        yield LabelledQuestion(row["question"], group, pages, answers, weight, *guesses)


def questions_over_texts(rows: list[dict[str, Any]], documents: Path, weight: float) -> Iterator[LabelledQuestion]:
    """Rows with `question`, `source`, `answers` and `doc_ids`, into documents with `id`, `title`, `date` and `text`."""
    pages = {}
    for document in read_lines(documents):
        date = datetime.date.fromisoformat(document["date"]) if document["date"] else None
        url = f"https://{document['id']}.org/"
        pages[document["id"]] = Page(url=url, title=document["title"], date=date, markdown=document["text"])
    for row in rows:
        found = [pages[name] for name in row["doc_ids"]]
        question = LabelledQuestion(row["question"], row["source"], found, row["answers"], weight)
        yield question
        # These sets have no unanswerable questions, and no other set has any in other languages.
        if row["language"] != "en":
            others = [page for page in found if not question.is_answered_in(page.markdown)]
            if others:
                yield LabelledQuestion(row["question"], row["source"], others, [], weight)


def read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in _unpacked(path).splitlines()]


@functools.cache
def _converted(folder: Path, name: str) -> Page:
    return citelode.extract(_unpacked(folder / name), url=name.removesuffix(".gz"), scope="page")


def _unpacked(path: Path) -> bytes:
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
