"""Mend the runs of text of Word, PowerPoint and Excel files, which differ only in the names of their properties."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from citelode.convert.office import symbols
from citelode.convert.office.effects import HIDDEN, MIN_SHIFT, STRUCK, effect_of_position, marked
from citelode.convert.office.package import Element, at, every, is_on, name_of, value_of


class Look(NamedTuple):
    """What a run's properties, or a style's, do to its text."""

    is_hidden: bool = False
    effect: str = ""
    font: str = ""
    sign_font: str = ""
    """PowerPoint's font for private-use characters."""

    def applied_to(self, text: str) -> str:
        shown = symbols.in_font(symbols.with_private_signs(text, self.sign_font), self.font)
        return marked(shown, HIDDEN if self.is_hidden else self.effect)


PLAIN = Look()


def look_of(layers: Iterable[Element], base: Look = PLAIN) -> Look:
    """Each of `layers` is an `rPr` element, whose properties override those before it."""
    is_hidden, effect, font, sign_font = base
    for properties in layers:
        if position := properties.get("baseline"):
            effect = effect_of_position(position)
        for each in properties:
            name = name_of(each)
            if name == "vanish":
                is_hidden = is_on(each)
            elif name == "vertAlign" or (name == "position" and _is_script(each, properties)):
                effect = effect_of_position(value_of(each))
            elif name == "strike" and "spreadsheetml" in str(each.tag) and is_on(each):  # anydoc knows the others
                effect = STRUCK
            elif name in ("rFonts", "rFont", "latin"):
                font = value_of(each, "ascii", "typeface", "val").lower()
            elif name == "sym":
                sign_font = value_of(each, "typeface")
    return Look(is_hidden, effect, font if font in symbols.FONTS else "", sign_font)


def mend_runs(root: Element, by_style: Mapping[Element, Look]) -> None:
    """`by_style` holds the runs to which a Word style does anything."""
    for run in every(root, "r"):
        look = look_of(run.iterchildren("{*}rPr"), by_style.get(run, PLAIN))
        if look != PLAIN:
            for text in at(run, "t"):
                text.text = look.applied_to(text.text or "")


def _is_script(position: Element, properties: Element) -> bool:
    """LibreOffice writes an exponent as text that is shifted and has a size of its own."""
    shift = value_of(position).lstrip("-")
    return shift.isdecimal() and int(shift) >= MIN_SHIFT and bool(at(properties, "sz"))
