"""Parts of web pages, for the tests of extraction."""

import re

import numpy as np
import pytest

from citelode.convert.html.page import convert

PROSE = [
    "The ferry company will run two more crossings a day from May, after a winter in which the morning boat was full.",
    "Islanders had asked for the change for years, saying that hospital visits on the mainland cost them a night away.",
    "The timetable was agreed on Tuesday, when the council voted to pay for a second crew until the end of next year.",
    "Fares will stay as they are, although the company warned that the price of fuel may force a review in the autumn.",
    "A new ramp at the north pier, which lets lorries board at low water, should be finished before the season starts.",
    "Hoteliers welcomed the news, but some residents fear that the single road across the moor cannot take more cars.",
]
BODY = "".join(f"<p>{paragraph}</p>" for paragraph in PROSE)
MENU = "<nav><ul>" + "".join(f'<li><a href="/{n}">Section {n}</a></li>' for n in range(12)) + "</ul></nav>"
FOOTER = '<footer><p>All rights reserved by the Island Courier.</p><a href="/privacy">Privacy</a></footer>'
TEMPLATE = f'<footer class="{" ".join(f"x{a}{b}" for a in "abcdef" for b in "abcdef")}">Courier</footer>'
"""So many class names that the page is not taken for one without a template."""


class StatedOpinion:
    """Stands in for the content model, so that a rule can be tested at any probability.

    A block that holds `p15` gets 0.15. Of the others, those that start like one of `PROSE` are sure, and the rest out.
    """

    def predict(self, stats, page):
        return np.array([self._of(block.text) for block in stats.blocks], np.float32)

    def _of(self, text):
        stated = re.search(r"\bp(\d\d)\b", text)
        if stated:
            return int(stated[1]) / 100
        return 1.0 if any(text.lower().startswith(prose[:20].lower()) for prose in PROSE) else 0.0


def chosen(html, url=""):
    """The main content, as the rules make it of a `StatedOpinion`."""
    return convert(html + TEMPLATE, url=url, model=StatedOpinion()).page.markdown


def either_side(holds, fails):
    """Run a test on a `size` for which its claim holds, and on one just across the border."""
    return pytest.mark.parametrize(("size", "holds"), [(holds, True), (fails, False)])


def words(length, word="tide"):
    """Running text of exactly this length."""
    return (f"{word} " * length)[: length - 1] + "s"


def links(count, wrapper="<li>{}</li>", text="Pier"):
    return "".join(wrapper.format(f'<a href="/{n}">{text} {n}</a>') for n in range(count))
