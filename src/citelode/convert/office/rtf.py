"""Mend an RTF file before it is parsed: its raised, lowered and hidden text, its form fields, headers and footers.

A control word holds until another undoes it or its group ends. Word writes `{\\super 6}`, and WordPad and TextEdit
write `\\super 6\\nosupersub`.
"""

import re
from typing import NamedTuple

from citelode.convert.office.effects import END, LOWERED, MIN_SHIFT, RAISED

_CONTROL = (
    rb"(?P<is_script>\{\\\*\\updnprop\d++\})?"  # LibreOffice's sign that a shift, however small, is a script
    rb"\\(?P<word>%s)(?![a-z])(?P<number>-?\d{1,10})? ?"
)
_HEEDED_WORDS = rb"super|sub|nosupersub|up|dn|v|plain|pict|fldinst|bin"
_TEXT = rb"(?:[^\\{}]|\\'[0-9a-fA-F]{2}|\\[\\{}~_-]|\\(?:u-?\d++|endash|emdash) ?)++"
# Most of a file has no effect on it, and there the other words and the text need not be looked at.
_STRUCTURE = re.compile(_CONTROL % _HEEDED_WORDS + rb"|[{}]|\\[\\{}*]")
_TOKEN = re.compile(rb"(?P<text>%s)|" % _TEXT + _CONTROL % rb"[a-z]++" + rb"|[{}]|\\.", re.DOTALL)
_ANY_EFFECT = re.compile(rb"\\(?:super|sub|up|dn|v)(?![a-z])")
_HEADER_OR_FOOTER = re.compile(rb"\{\\(?:header|footer)[rf]?(?![a-z]) ?")
_FORM_FIELD = re.compile(
    rb"\{\\field(?![a-z])(?:(?!\\field).){0,600}?FORM(?P<kind>CHECKBOX|DROPDOWN)(?:(?!\\field|\\fldrslt).){0,5000}+",
    re.DOTALL,
)
_FORM_NUMBER = re.compile(rb"\\ff(res|defres)(\d{1,4})")
_FORM_ENTRY = re.compile(rb"\{\\\*\\ffl ([^{}]*+)\}")
_UNSET = b"25"  # the field has its default
_POSITIONS = {b"super": RAISED, b"up": RAISED, b"sub": LOWERED, b"dn": LOWERED}
_DEFAULT_NUMBER = 6  # half points, for a shift that names none. For a switch, any but 0 means on.


class _State(NamedTuple):
    """The properties that hold at one place in the file."""

    position: str = ""
    is_hidden: bool = False
    is_data: bool = False
    """The group holds a picture or an instruction, and no text."""

    @property
    def has_effect(self) -> bool:
        return (bool(self.position) or self.is_hidden) and not self.is_data


def mended(data: bytes) -> bytes:
    data = _HEADER_OR_FOOTER.sub(rb"{", data)  # which leaves a plain group, read where its section starts
    return _with_effects_marked(_FORM_FIELD.sub(_with_its_value, data))


def _with_its_value(field: re.Match[bytes]) -> bytes:
    """A tick box or a drop-down list keeps its state in its instruction, and has no text."""
    numbers = dict(_FORM_NUMBER.findall(field[0]))
    state = numbers.get(b"res", _UNSET)
    chosen = int(numbers.get(b"defres", b"0") if state == _UNSET else state)
    if field["kind"] == b"CHECKBOX" and b"\\formfield" not in field[0]:  # LibreOffice does not save the state
        return b"{[?]}" + field[0]
    if field["kind"] == b"CHECKBOX":
        return (b"{[x]}" if chosen else b"{[ ]}") + field[0]
    return b"{%s}" % b"".join(_FORM_ENTRY.findall(field[0])[chosen : chosen + 1]) + field[0]


def _with_effects_marked(data: bytes) -> bytes:
    if not _ANY_EFFECT.search(data):
        return data
    states = [_State()]
    pieces: list[bytes] = []
    copied = position = 0
    while True:
        state = states[-1]
        token = (_TOKEN if state.has_effect else _STRUCTURE).search(data, position)
        if token is None:
            return b"".join([*pieces, data[copied:]])
        position = token.end()
        if token[0] == b"{":
            states.append(state)
        elif token[0] == b"}":
            if len(states) > 1:  # a damaged file may close more groups than it opens
                states.pop()
        elif token[0] == b"\\*" or token["word"] in (b"pict", b"fldinst"):
            states[-1] = state._replace(is_data=True)
        elif token["word"] == b"bin":
            position += max(int(token["number"] or 0), 0)
        elif token["word"]:
            states[-1] = _after(token, state)
        elif token.lastgroup == "text":
            pieces += [data[copied : token.start()], _marked(token[0], state)]
            copied = position


def _after(control: re.Match[bytes], state: _State) -> _State:
    """The state after a control word. With the number 0, it turns its property off."""
    word = control["word"]
    number = int(control["number"] or _DEFAULT_NUMBER)
    if word == b"plain":
        return _State(is_data=state.is_data)
    if word == b"v":
        return state._replace(is_hidden=number != 0)
    if word == b"nosupersub":
        return state._replace(position="")
    position = _POSITIONS.get(word)
    if not position:
        return state
    is_plain_shift = word in (b"up", b"dn") and not control["is_script"]
    if number >= (MIN_SHIFT if is_plain_shift else 1):
        return state._replace(position=position)
    return state._replace(position="") if state.position == position else state


def _marked(text: bytes, state: _State) -> bytes:
    if state.is_hidden:
        return b"{}"  # which still ends the control word before it
    if not text.strip():
        return text
    return _character(state.position) + text + _character(END)


def _character(character: str) -> bytes:
    """RTF writes a character as a signed 16-bit number."""
    return b"{\\uc0\\u%d }" % (ord(character) - 0x10000)
