"""Write a formula's fractions and roots on one line, as they are typed: 1 3/4, (a + b)/(2c), √(x + 1).

Each is known by its bar. A table's rules and underlines differ from a bar in that text does not fill them, is not
centred on them, or shares its line with the rest of a row.
"""

import bisect
import re
from operator import attrgetter

from citelode.convert.pdf.lines import assemble
from citelode.convert.pdf.model import Rule, Sheet, TextSpan

# In ems. The first four are from a bar to a baseline.
_MIN_CLEARANCE = 0.15  # an underline is nearer
_MAX_CLEARANCE = 0.95  # the line above is further
_MAX_SCRIPT_CLEARANCE = 1.15  # of an exponent in the numerator
_MAX_DEPTH = 1.5  # of a denominator, or what is under a root
_AXIS = 0.26  # how far above the baseline of its formula a bar stands
_SAME_BASELINE = 0.12
_OVERHANG = 0.25  # of a bar past its text, or of its text past the bar
_MAX_NEIGHBOUR_GAP = 1.0  # text further off is another cell

_SMALLER = 0.92  # times the size of the text around it
_REACH = 30.0  # points above and below a bar, in which its text is looked for
_TOUCHING = 1.5  # points
_MAX_PAIRS = 200_000  # of bars and the spans near them that are compared, on one page
_ROOT_SIGNS = frozenset("√pqrs")  # TeX's larger signs come out as these letters
_ONE_TERM = re.compile(r"\d++(?:[.,]\d++)*+|[^\W\d](?:_\w)?|[^\W\d_]{4,}+|√\S++")
_WORD = re.compile(r"[^\W\d_]{4}")

_baseline = attrgetter("baseline")


def with_formulas_joined(sheet: Sheet) -> list[TextSpan]:
    """The sheet's spans, with one in the place of the parts of each fraction or root."""
    spans = sorted(sheet.spans, key=_baseline)
    pairs = 0
    for bar in sorted(sheet.bars, key=attrgetter("length")):  # an inner fraction has the shorter bar
        first = bisect.bisect(spans, bar.position - _REACH, key=_baseline)
        end = bisect.bisect(spans, bar.position + _REACH, key=_baseline)
        pairs += end - first
        if pairs > _MAX_PAIRS:
            break
        near = spans[first:end]
        found = _root(bar, near) or _fraction(bar, near)
        if found:
            whole, parts = found
            spans[first:end] = [span for span in near if span not in parts]
            bisect.insort(spans, whole, key=_baseline)
    return spans


def _fraction(bar: Rule, near: list[TextSpan]) -> tuple[TextSpan, list[TextSpan]] | None:
    """The span for a fraction, and those that it replaces."""
    within = _within(bar, near)
    resting = [span for span in within if 0 < bar.position - span.baseline < _MAX_CLEARANCE * span.size]
    if not resting:
        return None
    main = max(resting, key=attrgetter("size"))
    size = main.size
    above = [span for span in within if 0 < bar.position - span.baseline < _MAX_SCRIPT_CLEARANCE * size]
    below = [span for span in within if 0 < span.baseline - bar.position < _MAX_DEPTH * size]
    parts = above + below
    if not below or bar.position - main.baseline < _MIN_CLEARANCE * size:
        return None
    is_stacked = _is_centred(above, bar, size) and _is_centred(below, bar, size) and _fills(parts, bar, size)
    if not is_stacked:
        return None

    others = [span for span in near if span not in parts]
    on_axis = [span for span in others if _is_on(span, bar.position + _AXIS * span.size)]
    neighbours = [span for span in on_axis if _gap(span, bar) < _MAX_NEIGHBOUR_GAP * span.size]
    # With nothing beside it, it is a table's cell in small type, or is displayed by itself.
    hosts = neighbours or [span for span in on_axis if size < _SMALLER * span.size]
    if not neighbours and any(_WORD.search(span.text) for span in parts):
        return None
    if not hosts and any(_is_on(span, part.baseline) for span in others for part in parts):
        return None

    host = min(hosts, key=lambda span: _gap(span, bar), default=None)
    baseline = host.baseline if host else bar.position + _AXIS * size
    for span in neighbours:  # or 1/2 would run into a figure after it
        span.after_space |= span.left > bar.start and span.text[0].isalnum()
    text = f"{_term(above)}/{_term(below)}"
    return TextSpan(text, bar.start, bar.end, baseline, host.size if host else size, after_space=True), parts


def _root(bar: Rule, near: list[TextSpan]) -> tuple[TextSpan, list[TextSpan]] | None:
    """The span for a root, and those that it replaces. TeX hangs the sign from the bar, off the line of its text."""
    signs = (span for span in near if span.text in _ROOT_SIGNS and abs(span.right - bar.start) < _TOUCHING)
    sign = next((span for span in signs if _is_on(span, bar.position)), None)
    if sign is None:
        return None
    under = [span for span in near if 0 < span.baseline - bar.position < _MAX_DEPTH * sign.size and span is not sign]
    opening = [span for span in under if abs(span.left - bar.start) < _OVERHANG * sign.size]
    if not opening:
        return None
    baseline = opening[0].baseline
    covered = _within(bar, under)
    if covered and _fills(covered, bar, sign.size):
        return TextSpan(f"√{_term(covered)}", sign.left, bar.end, baseline, sign.size), [sign, *covered]
    # The span under the bar runs on past it, so where the root ends is not known.
    opening[0].after_space = False
    return TextSpan("√", sign.left, sign.right, baseline, sign.size, after_space=True), [sign]


def _term(spans: list[TextSpan]) -> str:
    text = " ".join(line.text for line in assemble(spans))
    return text if _ONE_TERM.fullmatch(text) else f"({text})"


def _within(bar: Rule, spans: list[TextSpan]) -> list[TextSpan]:
    return [
        span
        for span in spans
        if span.left > bar.start - _OVERHANG * span.size and span.right < bar.end + _OVERHANG * span.size
    ]


def _margins(spans: list[TextSpan], bar: Rule) -> tuple[float, float]:
    return min(span.left for span in spans) - bar.start, bar.end - max(span.right for span in spans)


def _is_centred(spans: list[TextSpan], bar: Rule, size: float) -> bool:
    left, right = _margins(spans, bar)
    return abs(left - right) < _OVERHANG * size


def _fills(spans: list[TextSpan], bar: Rule, size: float) -> bool:
    return max(_margins(spans, bar)) < _OVERHANG * size


def _is_on(span: TextSpan, baseline: float) -> bool:
    return abs(span.baseline - baseline) < _SAME_BASELINE * span.size


def _gap(span: TextSpan, bar: Rule) -> float:
    return max(span.left - bar.end, bar.start - span.right)
