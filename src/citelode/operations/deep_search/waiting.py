"""When to stop waiting for the slow pages of a batch: the surer the verdict, the sooner."""

from collections.abc import Iterable, Sequence

import numpy as np

from citelode.evidence.findings import Assessment
from citelode.evidence.terms import highlights
from citelode.operations.deep_search.source import Candidate

FIRST_LOOK_SECONDS = 1.0
"""Most pages arrive sooner, so until then the evidence is not even looked at."""
LULL_SECONDS = 0.4
"""While pages keep arriving, the rest are probably on their way."""

_UNANSWERED_SECONDS = 4.6  # nearly every page that arrives at all has done so by then
# Without the page that answers, the others seldom reach the first of these. With it, they mostly reach the second.
_CONFIDENCES = (0.62, 0.73)
_SNIPPET_CHARS = 300
_FEW_MISSING_SHARE = 1 / 3
_SLOW_NETWORK_FACTOR = 3  # when many pages are late, the cause is more likely the network than a dead site


def seconds_to_wait(confidence: float, missing_share: float) -> float:
    """How long after the first request the missing pages are given up."""
    seconds = np.interp(confidence, _CONFIDENCES, (_UNANSWERED_SECONDS, FIRST_LOOK_SECONDS))
    if missing_share > _FEW_MISSING_SHARE:
        seconds *= _SLOW_NETWORK_FACTOR
    return float(seconds)


def confidence_in_hand(
    assessment: Assessment, question: str, read: Iterable[Candidate], missing: Sequence[Candidate]
) -> float:
    """The verdict's confidence, or none while the likeliest page is among those that may yet arrive."""
    best = assessment.best_page
    if best is None:
        return 0.0
    if best.kind == "snippet" and any(best.url == str(candidate.location) for candidate in missing):
        return 0.0
    if _most_words_shown(question, missing) > _most_words_shown(question, read):
        return 0.0
    return assessment.judgement.confidence


def _most_words_shown(question: str, candidates: Iterable[Candidate]) -> int:
    """The most of the question's words that any of these search results showed."""
    counts = []
    for candidate in candidates:
        shown = f"{candidate.preview.title} {candidate.preview.markdown[:_SNIPPET_CHARS]}"
        counts.append(len({shown[start:end].casefold() for start, end in highlights(question, shown)}))
    return max(counts, default=0)
