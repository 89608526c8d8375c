"""Carry through anydoc what it has no place for.

Before a file is parsed, hidden text is taken out of it, and raised, lowered or struck text is put between private-use
characters, which `typed` turns into `10^6` once the text has come out of the parser. Markdown of our own, such as a
chart's table, waits in `Additions` while a mark holds its place.
"""

import re

from citelode.convert import notation
from citelode.convert.options import ConvertOptions
from citelode.core.text import one_line

RAISED, LOWERED, END, STRUCK, _PLACE = "\uf8f0", "\uf8f1", "\uf8f2", "\uf8f3", "\uf8f4"
HIDDEN = "hidden"
HIDDEN_CELLS = "rows or columns that are filtered, collapsed or hidden in the file are included"
MIN_SHIFT = 4
"""In half points. Smaller shifts only line text up with its neighbours."""

_MAX_NAMES_CHARS = 80  # of the hidden slides or sheets that a note lists
_INSIDE = f"[^{RAISED}{LOWERED}{STRUCK}{END}]*+"
_EFFECT = re.compile(f"([{RAISED}{LOWERED}{STRUCK}])({_INSIDE}){END}")
_FRACTION = re.compile(rf"(\d?){RAISED}(\d++){END}[/⁄]{LOWERED}(\d++){END}")
_SPLIT_EXPONENT = re.compile(f"{RAISED}(?:{_INSIDE}{END}{RAISED})++")
_MARKS = dict.fromkeys(map(ord, (RAISED, LOWERED, STRUCK, END)))
_PLACEHOLDER = re.compile(rf"\*{{0,2}}{_PLACE}(\d++){_PLACE}\*{{0,2}}")  # anydoc makes a chart's title bold


class Additions:
    """What was found in a file beside what anydoc reads."""

    def __init__(self, options: ConvertOptions) -> None:
        self.options = options
        self.notes: list[str] = []
        self.text_boxes: dict[str, list[str]] = {}
        """The text that floats over each sheet, by the sheet's name."""
        self.marked_runs: dict[int, str] = {}
        """The text to write in the place of a run's own, by the run's `id`."""
        self._is_main = options.scope == "main"
        self._comments: list[str] = []
        self._hidden: dict[str, list[str]] = {}
        self._blocks: dict[str, str] = {}

    def placeholder_for(self, markdown: str) -> str:
        """Text to put into the file, in a paragraph of its own."""
        number = str(len(self._blocks))
        self._blocks[number] = markdown
        return f"{_PLACE}{number}{_PLACE}"

    def leaves_out(self, kind: str, name: str) -> bool:
        """Note a slide or sheet that its author hid, and return whether to leave it out, as `scope=main` does."""
        self._hidden.setdefault(kind, []).append(name)
        return self._is_main

    def add_comment(self, label: str, text: str) -> None:
        """`label` is its author or its cell."""
        if text:
            self._comments.append(one_line(f"{label}: {text}" if label else text))

    def added_to(self, markdown: str) -> str:
        """Comments are not what the document says, so `scope=main` only notes them."""
        if self._blocks:  # the pattern is slow on a long sheet
            markdown = _PLACEHOLDER.sub(lambda place: self._blocks.pop(place[1], ""), markdown)
        if self._comments and not self._is_main:
            return "\n- ".join([f"{markdown}\n\n## Comments\n", *self._comments])
        return markdown

    def notice(self) -> str:
        notes = list(dict.fromkeys(self.notes))
        fate = "are left out; scope=page has them" if self._is_main else "are included"
        for kind, names in self._hidden.items():
            notes.append(f"hidden {kind} ({one_line(', '.join(names), _MAX_NAMES_CHARS)}) {fate}")
        if self._comments and self._is_main:
            notes.append(f"its comments ({len(self._comments)}) {fate}")
        return one_line("; ".join(notes))


def marked(text: str, effect: str) -> str:
    if effect == HIDDEN:
        return ""
    return f"{effect}{text}{END}" if effect else text


def effect_of_position(position: str) -> str:
    """A position is a name, or a distance above the baseline."""
    if position in ("", "0", "0%", "baseline"):
        return ""
    return LOWERED if position.startswith(("sub", "-")) else RAISED


def typed(text: str) -> str:
    """Text from a marked file, with its effects as they are typed."""
    if END not in text:
        return text
    text = _FRACTION.sub(lambda parts: f"{parts[1]} {parts[2]}/{parts[3]}".lstrip(), text)
    # Editors split runs at will: the "-" and the "3" of one exponent may each have their own.
    joined = _SPLIT_EXPONENT.sub(lambda runs: runs[0].replace(END + RAISED, ""), text)
    return _EFFECT.sub(_typed_effect, joined).translate(_MARKS)


def _typed_effect(effect: re.Match[str]) -> str:
    words = effect[2].strip()
    if not words:
        return effect[2]
    if effect[1] == STRUCK:
        return effect[2].replace(words, f"~~{words}~~")
    if effect[1] == RAISED:
        return effect[2].replace(words, notation.superscript(words))
    before = effect.string[max(effect.start() - 1, 0) : effect.start()]
    return effect[2].replace(words, notation.subscript(words, before))
