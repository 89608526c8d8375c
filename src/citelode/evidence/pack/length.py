"""How much to quote: how far an answer usually reaches, and when more text is no longer worth reading."""

from collections.abc import Mapping, Sequence

import numpy as np

from citelode.evidence.chunks.units import Extent
from citelode.evidence.findings import Finding
from citelode.evidence.lists.choose import asks_for_all, wants_overview
from citelode.evidence.question import Intent
from citelode.evidence.verdict import HOPELESS_CONFIDENCE, Judgement

DEFAULT_MAX_CHARS = 6000
_CHARS_PER_FURTHER_PART = 500
_MAX_UNASKED_CHARS = 10_000
_UNCERTAIN_MAX_CHARS = 4000  # in doubt, a hard question is still answered more often than not
_HOPELESS_MAX_CHARS = 1000

_EXTENT_PROBABILITIES: Mapping[Intent, Mapping[Extent, float]] = {
    "fact": {"piece": 0.61, "paragraph": 0.19, "onward": 0.07, "entry": 0.06, "list": 0.03, "section": 0.04},
    "other": {"piece": 0.45, "paragraph": 0.16, "onward": 0.14, "entry": 0.09, "list": 0.04, "section": 0.12},
    "method": {"piece": 0.40, "paragraph": 0.13, "onward": 0.20, "entry": 0.09, "list": 0.02, "section": 0.16},
    "explanation": {"piece": 0.30, "paragraph": 0.30, "onward": 0.14, "entry": 0.08, "list": 0.04, "section": 0.14},
    # An error's remedy comes after the place that names its message.
    "error": {"piece": 0.25, "paragraph": 0.20, "onward": 0.20, "entry": 0.10, "list": 0.01, "section": 0.24},
    "list": {"piece": 0.07, "paragraph": 0.08, "onward": 0.07, "entry": 0.13, "list": 0.50, "section": 0.15},
}
"""For each kind of question, the probability that a whole answer takes just that extent around its best piece."""

# Within a set budget, a fact's surroundings would displace other sentences that may hold it.
_FACT_WITHIN_BUDGET: Mapping[Extent, float] = {
    "piece": 0.88,
    "paragraph": 0.07,
    "onward": 0.02,
    "entry": 0.02,
    "list": 0.005,
    "section": 0.005,
}

_MIN_RATE = 6e-5  # a passage of 500 characters is worth reading if it makes a whole answer 3% more probable
# More text is worth least where the answer is surely in hand or probably not there at all, and most in between.
_CONFIDENCES = (0.03, 0.12, 0.3, 0.8, 0.95)
_RATE_FACTORS = (2.5, 1.5, 0.65, 0.65, 1.1)
_MISSING_TERMS_FACTOR = 2.5  # without the question's subject, further text is about something else
_MIN_GAIN_OF_BUDGET = 0.005  # what text that took all of a set budget would have to add
# With no guess to go by, the answer is more often further down the ranking. On manuals, half the rate makes six more
# answers in a hundred whole, for 30% more text.
_UNGUIDED_FACTOR = 0.5
_TRUSTED_GUESS = 0.5
_SURE_FACT = 0.85  # the confidence from which a plain fact stays short all the same
_SUPPLEMENT_FACTOR = 4  # text beside a list, or beside the parts, must be this many times as promising
# A request is whole only if every part is, so a part takes less promising text than a single question, up to a point.
_PART_MIN_RATE = 1.5e-5
_ENOUGH_FOR_PART = 1800
_ENOUGH_FOR_OPEN_PART = 900


def extents_for(intent: Intent, *, fill: bool) -> Mapping[Extent, float]:
    if intent == "fact" and fill:
        return _FACT_WITHIN_BUDGET
    return _EXTENT_PROBABILITIES[intent]


def ceiling_for(parts: Sequence[Judgement], ceiling: int | None) -> int:
    """The most to print when the caller has set no budget."""
    chars = max(map(_ceiling_of_one, parts)) + _CHARS_PER_FURTHER_PART * (len(parts) - 1)
    return min(chars, ceiling or chars, _MAX_UNASKED_CHARS)


def _ceiling_of_one(judgement: Judgement) -> int:
    if judgement.verdict == "answered":
        return DEFAULT_MAX_CHARS
    if judgement.turns_on_missing and judgement.confidence < HOPELESS_CONFIDENCE:
        return _HOPELESS_MAX_CHARS
    return _UNCERTAIN_MAX_CHARS


def is_worth_quoting(finding: Finding, *, fill: bool) -> bool:
    """A caller who sets a budget asks for more, and so gets the nearest passages even if none bears on the question."""
    if finding.is_required:
        return fill or finding.judgement.verdict != "not_found"
    return finding.judgement.confidence >= HOPELESS_CONFIDENCE


def min_rate(finding: Finding, max_chars: int | None) -> float:
    """The least probability of a whole answer that one more character must add."""
    judgement = finding.judgement
    if max_chars:
        rate = _MIN_GAIN_OF_BUDGET / max_chars
    else:
        factor = float(np.interp(judgement.confidence, _CONFIDENCES, _RATE_FACTORS))
        rate = _MIN_RATE * factor * (_MISSING_TERMS_FACTOR if judgement.turns_on_missing else 1)
    if _is_supplement(finding):
        return rate * _SUPPLEMENT_FACTOR
    if finding.part.label:
        return min(rate, _PART_MIN_RATE)
    return rate * _UNGUIDED_FACTOR if not max_chars and _lacks_guidance(finding) else rate


def enough_for(finding: Finding) -> int:
    """Without a set budget: after its best unit, a finding takes none that would bring it above this length."""
    if _is_supplement(finding) or not finding.part.label:
        return _MAX_UNASKED_CHARS
    return _ENOUGH_FOR_PART if finding.judgement.verdict == "answered" else _ENOUGH_FOR_OPEN_PART


def _is_supplement(finding: Finding) -> bool:
    """Whether its passages only stand beside the answer, which is a list or the other findings."""
    is_list_asked = asks_for_all(finding.query) or wants_overview(finding.part.question)
    return bool(finding.listing and is_list_asked) or not finding.is_required


def _lacks_guidance(finding: Finding) -> bool:
    """A library's entries are short and whole, so more of them add next to nothing, with or without a guess."""
    is_of_library = any(document.page.library for document, _ in finding.answer.pieces)
    is_sure_fact = finding.query.intent == "fact" and finding.judgement.confidence >= _SURE_FACT
    return finding.answer.trust < _TRUSTED_GUESS and not is_sure_fact and not is_of_library
