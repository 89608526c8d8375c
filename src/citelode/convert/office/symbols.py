"""The characters of the Symbol and Wingdings fonts, which draw Greek letters and signs in the places of others."""

import re

_PRIVATE_START = 0xF000  # Office stores such a font's character 0x6D as U+F06D, or as a plain "m"
_PRIVATE = re.compile("[\uf020-\uf0ff]")
_UNKNOWN = "\ufffd"

_SYMBOL = dict(
    enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼", 0x20)
) | dict(enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑", 0xA0))
_SYMBOL |= {0xF1: "⟩", 0xF2: "∫"}
# Those that carry a meaning in forms and lists. The rest are ornaments.
_WINGDINGS = {0x20: " ", 0x28: "☎", 0x2A: "✉", 0x4A: "☺", 0x4C: "☹", 0x6C: "●", 0x6E: "■", 0x6F: "☐", 0x70: "☐"}
_WINGDINGS |= {0x71: "☐", 0x72: "☐", 0x78: "☒", 0xA1: "○", 0xA7: "▪", 0xA8: "☐", 0xAB: "★", 0xD8: "➢", 0xDF: "←"}
_WINGDINGS |= {0xE0: "→", 0xE1: "↑", 0xE2: "↓", 0xE8: "→", 0xF0: "⇨", 0xFB: "✗", 0xFC: "✓", 0xFD: "☒", 0xFE: "☑"}
_WINGDINGS_2 = {0x20: " ", 0x4F: "✗", 0x50: "✓", 0x51: "☒", 0x52: "☑", 0x53: "☒", 0x54: "☒", 0xA3: "☐"}
FONTS = {"symbol": _SYMBOL, "wingdings": _WINGDINGS, "wingdings 2": _WINGDINGS_2, "wingdings 3": {}, "webdings": {}}


def in_font(text: str, font: str) -> str:
    """What text in this font shows. A sign that is not known becomes U+FFFD, so that it leaves a trace."""
    characters = FONTS.get(font.lower())
    if characters is None:
        return text
    return "".join(_shown(character, characters) for character in text)


def with_private_signs(text: str, font: str = "symbol") -> str:
    """The text with only its private-use characters read in `font`. Where a file does not tell, Symbol is likeliest."""
    if text.isascii():  # as nearly every cell of a sheet is
        return text
    return _PRIVATE.sub(lambda sign: in_font(sign[0], font), text)


def _shown(character: str, characters: dict[int, str]) -> str:
    code = ord(character) - _PRIVATE_START if _PRIVATE.match(character) else ord(character)
    return characters.get(code, _UNKNOWN) if code <= 0xFF else character
