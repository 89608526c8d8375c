"""Put spans into lines by where they stand, whatever their order in the file."""

import bisect
import dataclasses
import math
import re
from collections import Counter
from collections.abc import Iterable
from operator import attrgetter

from citelode.convert import notation
from citelode.convert.pdf.model import WIDE_GAP, Line, TextSpan

BULLETS = "•◦▪▫‣●○■□◆♦➢►▶∙·\uf0b7\uf0a7\uf0d8\uf076\uf0fc\uf06e\uf0a8\uf02d"
"""The private-use ones are those of Symbol and Wingdings."""

# In ems.
_SAME_BASELINE = 0.3  # the cells of a row may be a little out of line
_SAME_SCRIPT_BASELINE = 0.08  # a subscript may be only a little lower
_MAX_RISE = 0.7  # higher is the line above
_MAX_DROP = 0.45  # lower is the line below
_MAX_SCRIPT_GAP = 0.3  # a script touches its word
_SPACE = 0.16  # the narrowest space of a justified line
_MAX_OVERLAP = 1.0  # as in a ligature; text that overlaps by more is printed over other text
_MAX_FIELD_OFFSET = 0.8  # further is the next line's label
_MAX_BULLET_GAP = 4.0  # a dot further off is a cell
_MAX_DROP_CAP_GAP = 1.2  # a letter further off heads a part of an index
_CAP_HEIGHT = 0.75  # of a capital above its baseline

_MAX_SCRIPT_SIZE = 0.92  # of the size of the text that it is attached to
_MIN_DROP_CAP_SIZE = 1.9  # times that of its paragraph, for two lines
_MIN_DROP_CAP_POINTS = 16  # two lines of small text
_MAX_DROP_CAPS = 40  # on a page, since each is compared with every span
_MAX_NEAR_ROWS = 4  # a chart may have hundreds of baselines within one em
_PREFIXES = frozenset(["$", "€", "£", "¥", "US$", "($", "$(", "$ (", "(", "<", ">"])
_SUFFIXES = frozenset(["%", ")", ")%", "%)", "*", "**"])
_STARTS_FIGURE = re.compile(r"[\d(.—–−-]")
_WORD = re.compile(r"\w++")
_LEADER = re.compile(r"(?:[.…] ?){4,}+|_{4,}+|…{2,}+")

_left = attrgetter("left")
_baseline = attrgetter("baseline")


def assemble(spans: list[TextSpan]) -> list[Line]:
    """A page's lines, from the top down. Spans that touch are joined, superscripts included."""
    spans = _with_drop_caps_joined(spans)
    _attach_scripts(spans)
    _align_fields(spans)
    return [Line(row) for row in map(_joined, _rows(spans, _SAME_BASELINE)) if row]


def lines_of(spans: Iterable[TextSpan]) -> list[Line]:
    """The lines of a part of a page, whose spans `assemble` has joined."""
    return [Line(row) for row in _rows(spans, _SAME_BASELINE)]


def _rows(spans: Iterable[TextSpan], tolerance: float) -> list[list[TextSpan]]:
    """Spans by baseline, each row from left to right. `tolerance` is in ems of a row's highest span."""
    rows: list[list[TextSpan]] = []
    limit = -math.inf
    for span in sorted(spans, key=_baseline):
        if span.baseline > limit:
            rows.append([span])
            limit = span.baseline + tolerance * span.size
        else:
            rows[-1].append(span)
    for row in rows:
        row.sort(key=_left)
    return rows


def _with_drop_caps_joined(spans: list[TextSpan]) -> list[TextSpan]:
    """A drop cap stands beside the first lines of its paragraph, on the baseline of the last. It begins the first."""
    for cap in [span for span in spans if len(span.text) < 3 and span.size > _MIN_DROP_CAP_POINTS][:_MAX_DROP_CAPS]:
        beside = [
            span
            for span in spans
            if _MIN_DROP_CAP_SIZE * span.size < cap.size
            and abs(span.left - cap.right) < _MAX_DROP_CAP_GAP * span.size
            and -span.size < cap.baseline - span.baseline < _CAP_HEIGHT * cap.size
        ]
        first = min(beside, key=_baseline, default=cap)
        if cap.text[-1].isupper() and cap.baseline - first.baseline > first.size / 2:
            first.text = cap.text + (" " if _is_word(cap.text[-1], first.text, spans) else "") + first.text
            first.left = cap.left
            spans = [span for span in spans if span is not cap]
    return spans


def _is_word(initial: str, rest: str, spans: list[TextSpan]) -> bool:
    """Whether a drop cap is the word "A" or "I". The gap after it does not tell, so the page's words decide."""
    words = Counter(_WORD.findall(" ".join([span.text for span in spans]).lower()))
    following = "".join(_WORD.findall(rest.lower())[:1])
    return initial in "AI" and not words[initial.lower() + following] and words[following] > 1 and len(following) > 1


def _attach_scripts(spans: list[TextSpan]) -> None:
    """Move each superscript and subscript to the baseline of the text that it touches, and note its rise."""
    rows = _rows(spans, _SAME_SCRIPT_BASELINE)
    baselines = [row[0].baseline for row in rows]
    sizes = [[span.size for span in row] for row in rows]
    smallest = list(map(min, sizes))
    for host, size in enumerate(map(max, sizes)):
        first = max(bisect.bisect(baselines, baselines[host] - _MAX_RISE * size), host - _MAX_NEAR_ROWS)
        end = min(bisect.bisect(baselines, baselines[host] + _MAX_DROP * size), host + _MAX_NEAR_ROWS + 1)
        for index in range(first, end):
            if index != host and smallest[index] < _MAX_SCRIPT_SIZE * size:
                _attach_row(rows[index], rows[host])


def _attach_row(row: list[TextSpan], hosts: list[TextSpan]) -> None:
    for span in row:
        if span.rise:
            continue
        place = bisect.bisect(hosts, span.left, key=_left)
        for host in hosts[max(place - 1, 0) : place + 1]:
            reach = _MAX_SCRIPT_GAP * host.size
            follows = abs(span.left - host.right) < reach
            precedes = abs(host.left - span.right) < 2 * reach and span.baseline < host.baseline
            if span.size < _MAX_SCRIPT_SIZE * host.size and not host.rise and (follows or precedes):
                is_large_sign = len(host.text) == 1 and host.size > 2 * span.size  # such as a large bracket
                if not is_large_sign and span.text not in BULLETS:
                    span.rise = host.baseline - span.baseline
                    span.baseline = host.baseline
                break


def _align_fields(spans: list[TextSpan]) -> None:
    """Put the value of a form field on the line of its label."""
    fields = [span for span in spans if span.is_field]
    baselines = sorted(span.baseline for span in spans if not span.is_field) if fields else []
    for field in fields:
        place = bisect.bisect(baselines, field.baseline)
        near = baselines[max(place - 1, 0) : place + 1]
        nearest = min(near, key=lambda baseline: abs(baseline - field.baseline), default=math.inf)
        if abs(nearest - field.baseline) < _MAX_FIELD_OFFSET * field.size:
            field.baseline = nearest


def _joined(row: list[TextSpan]) -> list[TextSpan]:
    """One span for each stretch of a row without a wide gap."""
    if len(row) == 1 and not row[0].rise and not _has_leader(row[0].text):  # as most lines of text are
        return row
    groups = [[row[0]]]
    right = row[0].right
    for span in row[1:]:
        previous = groups[-1][-1]
        gap = (span.left - right) / max(span.size, previous.size)
        if span.after_rule or (gap > WIDE_GAP and not _belong_together(groups[-1], span, gap)):
            groups.append([span])
        elif span.text != previous.text or span.left - previous.left > _SPACE * span.size:  # else drawn twice, for bold
            groups[-1].append(span)
        right = max(right, span.right)
    joined = []
    for group in groups:
        span = group[0] if len(group) == 1 and not group[0].rise else _merged(group)
        if not span.monospaced and _has_leader(span.text):
            joined += _split_at_leader(span)
        else:
            joined.append(span)
    return _with_prefixes_moved(joined)


def _has_leader(text: str) -> bool:
    may_have = ".." in text or ". ." in text or "__" in text or "…" in text  # quicker than the pattern
    return may_have and _LEADER.search(text) is not None


def _belong_together(group: list[TextSpan], span: TextSpan, gap: float) -> bool:
    """A bullet and its item, or a figure and the sign that accounts set apart from it."""
    if len(group) == 1 and group[0].text in BULLETS:
        return gap < _MAX_BULLET_GAP
    return span.text in _SUFFIXES and group[-1].text[-1].isdigit() and gap < 2 * WIDE_GAP


def _with_prefixes_moved(spans: list[TextSpan]) -> list[TextSpan]:
    """Accounts set a currency sign at the far left of its cell, where it may touch the figure of the cell before."""
    moved = spans[:1]
    for span in spans[1:]:
        previous = moved[-1]
        if span.after_rule or not _STARTS_FIGURE.match(span.text):
            moved.append(span)
        elif previous.text in _PREFIXES:
            span.text = previous.text + span.text
            moved[-1] = span
        else:
            words, _, last_word = previous.text.rpartition(" ")
            if last_word in _PREFIXES:
                previous.text = words
                previous.right -= previous.size
                span.text = last_word + span.text
            moved.append(span)
    return moved


def _level_fractions(group: list[TextSpan]) -> None:
    """A raised figure, a slash and a small figure are a fraction, and no exponent: 2 1/4."""
    for above, slash, below in zip(group, group[1:], group[2:], strict=False):
        is_lowered = below.size < _MAX_SCRIPT_SIZE * slash.size
        if slash.text in ("/", "⁄") and above.rise > 0 and is_lowered and below.text.isdecimal():
            above.rise = below.rise = 0.0
            above.after_space = True
            slash.after_space = below.after_space = False


def _merged(group: list[TextSpan]) -> TextSpan:
    """One span for several that touch. Neighbouring scripts on one side of the baseline are written as one."""
    _level_fractions(group)
    on_baseline = [span for span in group if not span.rise] or group
    longest = max(on_baseline, key=lambda span: len(span.text))
    pieces: list[str] = []
    script = ""
    for before, span, following in zip([None, *group], group, [*group[1:], None], strict=False):
        space = _space_between(before, span) if before else ""
        if not span.rise:
            pieces += [space, span.text]
            continue
        if not script:
            pieces.append(space)
        script += span.text
        if following is None or following.rise * span.rise <= 0:
            pieces.append(
                notation.superscript(script) if span.rise > 0 else notation.subscript(script, "".join(pieces[-2:]))
            )
            script = ""
    first = group[0]
    return TextSpan(
        "".join(pieces).rstrip(),
        first.left,
        max(span.right for span in group),
        longest.baseline,
        longest.size,
        bold=all(span.bold for span in on_baseline),
        monospaced=all(span.monospaced for span in on_baseline),
        after_rule=first.after_rule,
    )


def _space_between(previous: TextSpan, span: TextSpan) -> str:
    gap = (span.left - previous.right) / max(span.size, previous.size)
    if span.rise or previous.rise:  # PDFium takes a change of baseline for white space
        is_apart = gap > _SPACE or (not span.rise and span.text[0].isalnum() and previous.rise > 0)
    else:
        is_apart = not -_MAX_OVERLAP < gap <= _SPACE or span.after_space
    return " " if is_apart else ""


def _split_at_leader(span: TextSpan) -> list[TextSpan]:
    """Dots that lead the eye to a page number or a figure are a gap. So is a blank to fill in."""
    before, after = map(str.strip, _LEADER.split(span.text, maxsplit=1))
    after = _LEADER.sub("…", after)
    character_width = span.size / 2
    middle = span.left + min(len(before) * character_width, span.width - len(after) * character_width - 2)
    left = max(span.right - len(after) * character_width, span.left)
    label = dataclasses.replace(span, text=before, right=max(middle, span.left), has_leader="_" not in span.text)
    value = dataclasses.replace(span, text=after, left=left, after_rule=False)
    return [part for part in (label, value) if part.text]
