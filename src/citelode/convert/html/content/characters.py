"""Count the letters, digits and punctuation of many texts at once, in any script."""

import re
import unicodedata

import numpy as np

from citelode.convert.html.content.bags import BOUNDARY, Array


class CharacterClass:
    """Plain numbers, which numpy takes quicker than those of `enum`."""

    LETTER = 0
    UPPER = 1
    DIGIT = 2
    SPACE = 3
    COMMA = 4
    STOP = 5
    COLON = 6
    WIDE = 7
    SYMBOL = 8
    QUOTE = 9
    OTHER = 10


_CLASS_COUNT = CharacterClass.OTHER + 1
_BY_CATEGORY = {
    "Lu": CharacterClass.UPPER,
    "Nd": CharacterClass.DIGIT,
    **dict.fromkeys(("Ll", "Lo", "Mn", "Mc"), CharacterClass.LETTER),
}
_PUNCTUATION = {
    CharacterClass.SPACE: " \n",
    CharacterClass.COMMA: ",;，、،；",
    CharacterClass.STOP: ".!?。！？।؟",
    CharacterClass.COLON: ":：",
    CharacterClass.SYMBOL: "|©»›→·•/@$€£",
    CharacterClass.QUOTE: "\"“”„«’')」",
}
_TELLING_SIGNS = "©»›→|@$€£%"
_OTHER_SIGN = re.compile(rf"[^\0-\x7f{_TELLING_SIGNS}](?<=[\W\d])")
"""What is neither a letter nor a telling sign, beyond ASCII."""
_ASCII_SIGNS = bytes(code for code in range(1, 128) if not chr(code).isalpha() and chr(code) not in _TELLING_SIGNS)
_ASCII_SIGNS_TO_SPACES = bytes.maketrans(_ASCII_SIGNS, b" " * len(_ASCII_SIGNS))
_ALPHABETS = slice(0, 0x2000)
_KANA_AND_HAN = slice(0x3040, 0xA000)
_HANGUL = slice(0xAC00, 0xD7B0)


def _class_table() -> Array:
    """The class of each character of the Basic Multilingual Plane."""
    table = np.full(0x10000, CharacterClass.OTHER, np.uint8)
    categories = map(unicodedata.category, map(chr, range(_ALPHABETS.stop)))
    table[_ALPHABETS] = [_BY_CATEGORY.get(category, CharacterClass.OTHER) for category in categories]
    table[_KANA_AND_HAN] = CharacterClass.WIDE
    table[_HANGUL] = CharacterClass.WIDE
    for character_class, characters in _PUNCTUATION.items():
        table[list(map(ord, characters))] = character_class
    return table


_CLASS_TABLE = _class_table()


def count_characters(texts: list[str], lengths: Array) -> tuple[Array, Array]:
    """The counts, with a row for each class and a column for each text; and the class of each text's last character."""
    code_points = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32)
    classes = _CLASS_TABLE.take(code_points, mode="clip")
    cells = (np.arange(len(texts)) * _CLASS_COUNT).repeat(lengths)
    cells += classes  # in place, as it has a number for every character of the page
    counts = np.bincount(cells, minlength=len(texts) * _CLASS_COUNT).reshape(len(texts), -1)
    return counts.T, classes[lengths.cumsum() - 1]


def words_and_signs(lines: str) -> list[str]:
    """The runs of letters and the telling signs, with `BOUNDARY` before those of each line.

    Blanking the rest and splitting takes a third of the time of a pattern that finds them.
    """
    text = _OTHER_SIGN.sub(" ", BOUNDARY + lines.replace("\n", BOUNDARY))
    for sign in BOUNDARY + _TELLING_SIGNS:
        text = text.replace(sign, f" {sign} ")
    return text.encode().translate(_ASCII_SIGNS_TO_SPACES).decode().split()
