"""Mend the runs of text of Word, PowerPoint and Excel files, which differ only in the names of their properties."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from citelode.convert.office import symbols
from citelode.convert.office.effects import HIDDEN, MIN_SHIFT, STRUCK, effect_of_position, marked
from citelode.convert.office.package import Element, every, find, is_on, name_of, value_of

HINT = rb"vanish|vertAlign|baseline=\"[^0]|:position |<strike|Symbol|[Ww][ei][bn]g?dings"
"""A part that does not match this has no run to mend, unless by a style."""


class Look(NamedTuple):
    """What a run's properties, or a style's, do to its text."""

    is_hidden: bool = False
    effect: str = ""
    font: str = ""

    def changed_by(self, properties: Element | None) -> "Look":
        look = self
        if properties is None:
            return look
        if "baseline" in properties.attrib:
            look = look._replace(effect=effect_of_position(properties.get("baseline", "")))
        for each in properties:
            name = name_of(each)
            if name == "vanish":
                look = look._replace(is_hidden=is_on(each))
            elif name == "vertAlign" or (name == "position" and _is_script(each, properties)):
                look = look._replace(effect=effect_of_position(value_of(each)))
            elif name == "strike" and "spreadsheetml" in str(each.tag) and is_on(each):  # anydoc knows the others
                look = look._replace(effect=STRUCK)
            elif name in ("rFonts", "rFont", "latin"):
                font = (value_of(each, "ascii") or value_of(each, "typeface") or value_of(each)).lower()
                look = look._replace(font=font if font in symbols.FONTS else "")
        return look


def mend_runs(root: Element, styles: Mapping[str, Look]) -> None:
    """`styles` holds the Word styles that do anything to text."""
    for run in every(root, "r"):
        properties = find(run, "rPr")
        if properties is None and not styles:
            continue
        look = _look_by_styles(run, styles).changed_by(properties)
        sign_font = value_of(find(run, "rPr/sym"), "typeface")  # PowerPoint's font for private-use characters
        if look == Look() and not sign_font:
            continue
        for text in run.iterchildren("{*}t"):
            shown = symbols.in_font(symbols.with_private_signs(text.text or "", sign_font), look.font)
            text.text = marked(shown, HIDDEN if look.is_hidden else look.effect)


def looks_of(styles: Iterable[Element]) -> dict[str, Look]:
    """The look of each of these styles that has one. Each is given with those that it is based on before it."""
    looks: dict[str, Look] = {}
    for style in styles:
        base = looks.get(value_of(find(style, "basedOn")), Look())
        look = base.changed_by(find(style, "rPr"))
        if look != Look():
            looks[value_of(style, "styleId")] = look
    return looks


def _look_by_styles(run: Element, styles: Mapping[str, Look]) -> Look:
    if not styles:
        return Look()
    paragraph = next(run.iterancestors("{*}p"), run)
    of_paragraph = styles.get(value_of(find(paragraph, "pPr/pStyle")), Look())
    return styles.get(value_of(find(run, "rPr/rStyle")), Look(is_hidden=of_paragraph.is_hidden))


def _is_script(position: Element, properties: Element) -> bool:
    """LibreOffice writes an exponent as text that is shifted and has a size of its own."""
    shift = value_of(position).lstrip("-")
    return shift.isdecimal() and int(shift) >= MIN_SHIFT and find(properties, "sz") is not None
