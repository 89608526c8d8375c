"""Pictures, which are read by their descriptions."""

import re

from selectolax.lexbor import LexborNode

from citelode.convert.html.blocks import Mark
from citelode.convert.html.walk import maths
from citelode.convert.html.walk.builder import Builder
from citelode.convert.html.walk.nodes import Attributes

_FILE_SUFFIXES = (".jpg", ".jpeg", ".png", ".gif", ".webp", ".svg", ".avif")
_EMPTY_DESCRIPTION = re.compile(
    r"""
      [^\s_\d]*+[_\d][!-~]*+                                                # a file's name
    | image|img|photo|picture|thumbnail|(?:\S++[ ])?(?:icon|logo|avatar)    # only that there is a picture
    | prev|previous|next|up|home|top|index|contents|back|forward            # an arrow of a row of navigation
    | \[?(?:note|tip|warning|caution|important)]?                           # the icon of an admonition
    | \W++
    """,
    re.ASCII | re.VERBOSE,
)
_TEX = re.compile(r"(?<![:\w\\])\\[a-zA-Z]{2}|[_^]\{|^\$.*\$$")  # but not a Windows path
_FORMULA_NAME = re.compile(r"latex|mathtex|codecogs|equation|formula(?:Inl|Dsp)|^math\b")
_CALLOUT_NUMBER = re.compile(r"\(?(\d{1,2})\)?")


def enter_image(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> None:
    description = (attributes.get("alt") or "").strip()
    classes = attributes.get("class") or ""
    if not description or "mwe-math-fallback" in classes:  # MediaWiki has the formula as MathML too
        return
    address = attributes.get("data-src") or attributes.get("src") or ""
    if _is_formula(description, classes, address):
        maths.add_formula(builder, description)
    elif _is_emoji(description):
        builder.pieces.append(description)
    elif "callout" in address and (number := _CALLOUT_NUMBER.fullmatch(description)):
        builder.pieces.append(f"({number[1]})")
    elif not _says_nothing(description.lower()):
        builder.pieces.append(Mark("image", target=address, label=description))


def _is_formula(description: str, classes: str, address: str) -> bool:
    if "latex" in address and ("=" in description or "^" in description):
        return True
    may_be_tex = "\\" in description or "{" in description or description.startswith("$")
    return bool(_FORMULA_NAME.search(classes) or (may_be_tex and _TEX.search(description)))


def _is_emoji(text: str) -> bool:
    return len(text) <= 2 and not text.isascii() and not text.isalpha()


def _says_nothing(description: str) -> bool:
    if description.endswith(_FILE_SUFFIXES):
        return True
    return description.isascii() and bool(_EMPTY_DESCRIPTION.fullmatch(description))
