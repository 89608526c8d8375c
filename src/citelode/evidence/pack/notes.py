"""Fit the notes into their share of the budget."""

import functools
from collections.abc import Sequence

from citelode.core.budget import largest_fitting
from citelode.core.text import one_line
from citelode.evidence.result import note_line

_SHARE = 0.15  # of the budget
_SMALL_BUDGET_SHARE = 1 / 3  # up to one whole note
_MAX_NOTE_CHARS = 200
_MIN_NOTE_CHARS = 100  # rather than cut every note further, the last ones are only counted
_MIN_LONE_NOTE_CHARS = 24


def fitted_notes(notes: Sequence[str], max_chars: int) -> list[str]:
    """As many of the first notes as fit, shortened if that lets more in, and a count of the others."""
    room = int(max(max_chars * _SHARE, min(max_chars * _SMALL_BUDGET_SHARE, _MAX_NOTE_CHARS)))
    lines = list(dict.fromkeys(filter(None, (one_line(note, _MAX_NOTE_CHARS) for note in notes))))
    if not lines:
        return []

    def first(count: int, length: int = _MIN_NOTE_CHARS) -> list[str]:
        kept = [one_line(line, length) for line in lines[:count]]
        if count < len(lines):
            kept.append(f"and {len(lines) - count} more")
        return kept

    count = largest_fitting(int, len(lines), room, write=lambda count: _written(first(count)))
    if count is None:
        return [one_line(lines[0], max(room - len(_written([""])), _MIN_LONE_NOTE_CHARS))]
    return largest_fitting(functools.partial(first, count), _MAX_NOTE_CHARS, room, write=_written) or []


def _written(notes: Sequence[str]) -> str:
    return "".join(f"{note_line(note)}\n" for note in notes)
