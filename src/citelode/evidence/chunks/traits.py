"""What can be said of each chunk without a question."""

import bisect
import re
from typing import NamedTuple

import numpy as np

from citelode.core.page import Page
from citelode.evidence.bm25 import Array
from citelode.evidence.chunks.document import ChunkedPage
from citelode.evidence.chunks.lists import is_numbered_list
from citelode.evidence.terms import is_release_notes

# A colon counts only at the end of a line, since menus have them too: "Next: Usage, Up: Top".
_SENTENCE_END = re.compile(r"""[.!](?<![\d.]\.)(?:[\s"”*)]|$)|:\**$|[。！؟।]""", re.MULTILINE)


class _Traits(NamedTuple):
    start: int
    chars: int
    opens_entry: bool
    """It is the first of a section or of a definition."""
    has_code: bool
    has_steps: bool
    no_sentence: bool
    """It is only labels, as in a menu or a table of contents, which name an answer but do not give it."""
    content: float
    """The mean of the content model's probability and the share of it that `scope=main` keeps."""
    in_release_notes: bool
    standing: int
    """In a thread: 1 in an accepted answer or a maintainer's post, and -1 where a post asks."""


def traits_of(document: ChunkedPage) -> dict[str, Array]:
    """A column for each trait, with a row for each chunk."""
    text = document.text
    content_map = document.page.content_map
    rows = []
    previous_section = None
    in_release_notes = False
    for start, end, leaf, _ in document.chunks:
        opens_section = leaf.section is not previous_section
        if opens_section:
            in_release_notes = any(map(is_release_notes, (document.title, *leaf.section.path)))
        has_code = leaf.kind == "code" or text.find("```", start, end) >= 0
        content = (content_map.probability(start, end) + content_map.kept_share(start, end)) / 2 if content_map else 1
        traits = _Traits(
            start=start,
            chars=end - start,
            opens_entry=opens_section or leaf.opens_entry,
            has_code=has_code,
            has_steps=any(map(is_numbered_list, leaf.parents)) or text.find("\n1. ", start, end) >= 0,
            no_sentence=not (has_code or leaf.kind in ("term", "table") or _SENTENCE_END.search(text, start, end)),
            content=content,
            in_release_notes=in_release_notes,
            standing=_standing(document.page, start, asks=not has_code and text.find("?", start, end) >= 0),
        )
        rows.append(traits)
        previous_section = leaf.section
    return dict(zip(_Traits._fields, np.array(rows, float).T, strict=True))


def _standing(page: Page, offset: int, *, asks: bool) -> int:
    """Only a site's API can say that a post is accepted, since any page can write that in a heading."""
    posts_begun = bisect.bisect_right(page.post_roles, offset, key=lambda post: post[0])
    if not posts_begun:
        return 0
    _, role = page.post_roles[posts_begun - 1]
    if role == "endorsed":
        return 1
    return -1 if asks or role == "question" else 0
