"""The parts of a request: those that the caller gives, or else its several questions, names and attributes.

The caller knows best, so the fallback is small. It reads English, and only punctuation and conjunctions.
"""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from citelode.arguments.kinds import MAX_PARTS
from citelode.evidence.languages import COMMON_WORDS
from citelode.evidence.terms import identifiers_in, terms_of

_ASKS = r"(?:how|what|which|who|why|when|where|(?:in|since|from|for|to|under) (?:which|what|when))\b"
_NEXT_SENTENCE = re.compile(r"(?<=[?？]) (?=\w)|(?<=\w\w\.) (?=[A-Z])(?<!vs\. )")
# Only where what follows is a question of its own.
_NEXT_CLAUSE = re.compile(
    rf"(?:[,;:] (?:and |also )?| and )(?={_ASKS})|(?:[,;] and|;) (?=(?:is|are|does|do|can) )", re.IGNORECASE
)
_QUESTION = re.compile(rf"{_ASKS}|(?:is|are|does|do|can) ", re.IGNORECASE)
_INSTRUCTION = re.compile(
    r"^(?:please )?(?:(?:answer|respond|reply) (?:in|with|briefly)|round (?:your|the answer)"
    r"|be (?:brief|concise)|cite|you are an?) [^?]*$"
    r"|, then (?:please )?(?:state|say) ",
    re.IGNORECASE,
)
_COMPARING = re.compile(
    r"\b(?:compare|comparing|comparison(?: of| between)?|differences? between|respectively)\b ?", re.IGNORECASE
)
# A series, from the end of its first item to the start of its last. What is longer between two commas is a clause.
_ITEM = r"(?!(?:and|or|vs\.?|versus) )[^\s,]*[^\s,:]"
_SERIES = re.compile(
    rf"(?:(?: vs\.?| versus)(?: {_ITEM}){{1,4}})*(?: vs\.?| versus) "
    rf"|(?:,(?: {_ITEM}){{1,4}})*,? (?:and|or) "
    rf"|(?:,(?: {_ITEM}){{1,4}})+, ",
    re.IGNORECASE,
)
_VERSUS = re.compile(" v", re.IGNORECASE)
_SEPARATOR = re.compile(r",? (?:and|or|vs\.?|versus) |, ", re.IGNORECASE)
_REFERS_BACK = re.compile(r"\b(?:it|its|they|them|their|each|one|that)\b", re.IGNORECASE)
_EACH_PAGE = re.compile(
    r"\b(?:(?:(?:each|any|which|both) of )?(?:these|those) \w+s\b|(?:each|any|which|both) of (?:these|those|them)"
    r"|(?:each|every) (?:page|site|document|file)|(?:of|for|in) each\W*$)",
    re.IGNORECASE,
)
_MIN_CLAUSE_TERMS = 2  # "Why?" and "what does each do" ask nothing of their own
_MAX_ITEM_WORDS = 4  # of one item of a series


class Part(NamedTuple):
    question: str
    """It can be asked alone."""
    label: str
    """What to call it when it has no answer."""


def parts_of(request: str, given: Sequence[str] = ()) -> list[Part]:
    """Nothing if the request is a single question."""
    if given:
        return [Part(question, question) for question in given]
    questions = _questions_in(request)
    # A part that was left out would pass for answered, so a request with too many is divided less finely.
    for series_count in (2, 1, 0):
        parts = [part for question in questions for part in _expanded(question, series_count)]
        distinct = {frozenset(terms_of(part.question)): part for part in parts}
        if len(distinct) <= MAX_PARTS:
            return list(distinct.values()) if len(distinct) > 1 else []
    return []


def for_each_page(request: str) -> str:
    """What a request asks of every page that the caller named, or "" if it does not say "each of these" or the like."""
    question, count = _EACH_PAGE.subn("", request)
    return question if count else ""


def without_instructions(request: str) -> str:
    """An agent may pass on its user's whole prompt. What that says about the reply is in no page."""
    sentences = [sentence for sentence in _NEXT_SENTENCE.split(request) if not _INSTRUCTION.search(sentence)]
    return " ".join(sentences) or request


def _names_in(text: str) -> list[str]:
    """The words that are spelled as names. The first word's capital does not count."""
    first, *others = [word.strip("?,.:;()`'\"") for word in text.split()] or [""]
    return [word for word in [first[:1].lower() + first[1:], *others] if _is_name(word)]


def _has_name(words: str) -> bool:
    return any(map(_is_name, words.split()))


def _is_name(word: str) -> bool:
    is_numbered = word[:1].isalpha() and word[-1].isdigit()
    return len(word) > 1 and (word != word.lower() or is_numbered or bool(identifiers_in(word)))


def _questions_in(request: str) -> list[Part]:
    """Each question, with the topic that it leaves unsaid. A sentence that asks nothing only gives context."""
    sentences = _NEXT_SENTENCE.split(request)
    asking = [sentence for sentence in sentences if sentence.endswith(("?", "？")) or _QUESTION.match(sentence)]
    first, *others = [clause for sentence in asking or sentences[:1] for clause in _NEXT_CLAUSE.split(sentence)]
    if others and not _QUESTION.match(first):  # a topic, as in "In HAProxy, what is ..."
        return [Part(f"{first}: {other}", other if others[1:] else "") for other in others]
    others = [other for other in others if _is_own_question(other)]
    questions = [Part(first, first if others else "")]
    for other in others:
        names = _names_in(first)
        if not _REFERS_BACK.search(other):  # then only the product's name carries over
            names = [name for name in names if name not in identifiers_in(first)]
        questions.append(Part(" ".join([*(name for name in names if name not in other), other]), other))
    return questions


def _is_own_question(clause: str) -> bool:
    return len(set(terms_of(_REFERS_BACK.sub("", clause))) - COMMON_WORDS["en"]) >= _MIN_CLAUSE_TERMS


def _expanded(part: Part, series_count: int) -> list[Part]:
    """A part once for each item of a series in it, such as "A vs B" or "size, weight and price"."""
    text, compares = _COMPARING.subn("", part.question)
    expanded = []
    for words, items in _readings(text.split(), series_count, compares=bool(compares)):
        label = items if any(item in part.label for item in items) else [*items, part.label]
        expanded.append(Part(" ".join(words), ": ".join(filter(None, label))))
    return expanded


def _readings(words: list[str], series_count: int, *, compares: bool) -> list[tuple[list[str], list[str]]]:
    """The words with one item alone in the place of each series, and those items."""
    text = " ".join(words)
    for series in _SERIES.finditer(text) if series_count else ():
        before, after = text[: series.start()].split(), text[series.end() :].split()
        middle = [item.split() for item in _SEPARATOR.split(series[0])[1:-1]]
        is_bracketed = text.count("(", 0, series.start()) > text.count(")", 0, series.start())
        if is_bracketed or not before or not after or not all(middle):
            continue
        first_width, last_width = _widths(before, middle, after)
        if middle and not _VERSUS.match(series[0]) and not any(map(_is_name, [after[0], *middle[0]])):
            last_width = _phrase_width(after) or last_width
        items = [" ".join(item).strip("?,.:") for item in (before[-first_width:], *middle, after[:last_width])]
        # Two ordinary words with "and" between them are more often one idea, as in "drag and drop".
        are_names = identifiers_in(items[-1]) or all(map(_has_name, items))
        if not (compares or are_names or _VERSUS.match(series[0]) or (middle and not series[0].endswith(" or "))):
            continue

        rest, further = after[last_width:], []
        if rest[:1] == ["and"] and after[last_width - 1].endswith(","):  # "A vs B, and the C"
            rest, further = [], [(rest[1:], [" ".join(rest[1:])])]
        endings = _readings(rest, series_count - 1, compares=False)
        opening = before[:-first_width]
        return [([*opening, item, *ending], [item, *more]) for item in items for ending, more in endings] + further
    return [(words, [])]


def _phrase_width(words: list[str]) -> int:
    """How far an attribute such as "battery life" runs: to a common word or the end, if that comes soon."""
    width = len(list(itertools.takewhile(lambda word: word not in COMMON_WORDS["en"], words)))
    return width if width < _MAX_ITEM_WORDS else 0


def _widths(before: list[str], middle: list[list[str]], after: list[str]) -> tuple[int, int]:
    """How many words the first and the last item have. Nothing marks that, but the items of a series are alike."""
    second = (middle or [after])[0]
    backwards = before[: -_MAX_ITEM_WORDS - 1 : -1]
    are_names = list(map(_is_name, backwards))
    if second[0] in backwards:  # "timeout queue, timeout tarpit"
        width = backwards.index(second[0]) + 1
    elif middle:
        # A name before attributes is what they all belong to: "Path.walk signature, version added".
        has_owner = any(are_names[1:]) and not are_names[0] and not any(map(_is_name, second))
        width = min(len(second), are_names.index(True)) if has_owner else len(second)
    elif after[1:2] == backwards[:1]:  # "read lock vs write lock"
        width = 2
    elif identifiers_in(after[0]) and any(map(identifiers_in, backwards)):  # "get() when empty and put() when full"
        width = list(map(bool, map(identifiers_in, backwards))).index(True) + 1
    else:  # "Sony WH-1000XM5 vs Bose QC45"
        pairs = zip(are_names, after, strict=False)
        width = len(list(itertools.takewhile(lambda pair: pair[0] and _is_name(pair[1]), pairs))) or 1
    return width, min(max([width, *map(len, middle)]), len(after))
