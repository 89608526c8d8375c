"""The numbers of lettered and Roman lists, and of a book's front matter."""

from string import ascii_lowercase

_ROMAN_DIGITS = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40,
                 "x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}  # fmt: skip
_MAX_SPELLED = 3999  # the last Roman numeral; and a list may start at any number, so letters need a limit too


def roman(number: int) -> str:
    """In lower case."""
    numeral = ""
    for digit, value in _ROMAN_DIGITS.items():
        count, number = divmod(number, value)
        numeral += digit * count
    return numeral


def item_label(number: int, style: str) -> str:
    """An item's number, in the list whose first is `style`: "a", "A", "i" or "I". After "z" come "aa" and "bb"."""
    if not 0 < number <= _MAX_SPELLED:
        return str(number)
    rounds, letter = divmod(number - 1, len(ascii_lowercase))
    label = roman(number) if style in "iI" else ascii_lowercase[letter] * (rounds + 1)
    return label.upper() if style.isupper() else label
