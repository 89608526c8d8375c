"""How much to quote: how far an answer usually reaches, and when more text is no longer worth reading."""

from collections.abc import Mapping, Sequence

import numpy as np

from citelode.evidence.chunks.units import Extent
from citelode.evidence.question import Intent
from citelode.evidence.verdict import Judgement

DEFAULT_MAX_CHARS = 6000
_CHARS_PER_FURTHER_PART = 500
_MAX_UNASKED_CHARS = 10_000
_UNCERTAIN_MAX_CHARS = 4000  # in doubt, a hard question is still answered more often than not
_HOPELESS_MAX_CHARS = 1000
_HOPELESS_CONFIDENCE = 0.25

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
_MISSING_TERMS_FACTOR = 2.5
_MIN_GAIN_OF_BUDGET = 0.005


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
    if judgement.turns_on_missing and judgement.confidence < _HOPELESS_CONFIDENCE:
        return _HOPELESS_MAX_CHARS
    return _UNCERTAIN_MAX_CHARS


def min_rate(judgement: Judgement, max_chars: int | None) -> float:
    """The least probability of a whole answer that one more character must add."""
    if max_chars is not None:
        return _MIN_GAIN_OF_BUDGET / max_chars
    factor = float(np.interp(judgement.confidence, _CONFIDENCES, _RATE_FACTORS))
    if judgement.turns_on_missing:
        factor *= _MISSING_TERMS_FACTOR
    return _MIN_RATE * factor
