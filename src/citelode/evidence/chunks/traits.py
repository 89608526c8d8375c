"""What can be said of each chunk without a question."""

import functools
import re

import numpy as np

from citelode.core.page import ContentMap
from citelode.evidence.bm25 import Array
from citelode.evidence.chunks.document import ChunkedPage
from citelode.evidence.chunks.lists import is_numbered_list
from citelode.evidence.terms import is_release_notes

# A colon counts only at the end of a line, since menus have them too: "Next: Usage, Up: Top".
_SENTENCE_END = re.compile(
    r"""[.!:。！؟।]  # the pattern opens with a plain set, which `re` skips ahead to
    (?: (?<=[.!]) (?<![\d.]\.) (?:[\s"”*)]|$) | (?<=:) \**$ | (?<![.!:]) )""",
    re.MULTILINE | re.VERBOSE,
)

_FLAGS = (
    "opens_entry",  # it is the first of a section or of a definition
    "in_release_notes",
    "has_code",
    "has_steps",
    "no_sentence",  # it is only labels, as in a menu or a table of contents, which name an answer but do not give it
    "asks",
)


def traits_of(document: ChunkedPage) -> dict[str, Array]:
    """A column for each trait, with a row for each chunk."""
    text = document.text
    names_release_notes = functools.cache(is_release_notes)  # a heading is in the path of all its subsections
    rows = []
    section = None
    in_release_notes = False
    for chunk in document.chunks:
        start, end, leaf = chunk.start, chunk.end, chunk.leaf
        opens_entry = leaf.opens_entry
        if leaf.section is not section:
            section, opens_entry = leaf.section, True
            in_release_notes = any(map(names_release_notes, (document.title, *section.path)))
        body = text[start:end]
        has_code = leaf.kind == "code" or "```" in body
        has_steps = any(map(is_numbered_list, leaf.parents)) or "\n1. " in body
        no_sentence = not (has_code or leaf.kind in ("term", "table") or _SENTENCE_END.search(text, start, end))
        asks = "?" in body and not has_code
        rows.append((start, end, opens_entry, in_release_notes, has_code, has_steps, no_sentence, asks))

    starts, ends, *flags = np.array(rows, float).T
    traits = dict(zip(_FLAGS, flags, strict=True))
    return traits | {
        "start": starts,
        "chars": ends - starts,
        "content": _content(document, starts, ends),
        "standing": _standing(document, starts, traits["asks"]),
    }


def _content(document: ChunkedPage, starts: Array, ends: Array) -> Array:
    """How far each span is main content: the mean of the model's probability and the share that `scope=main` keeps."""
    content_map = document.page.content_map
    if content_map is None:
        return np.ones_like(starts)
    percents = np.add(content_map.percents, 100 * np.not_equal(content_map.main_starts, ContentMap.NOT_IN_MAIN)) / 2
    edges = [*content_map.starts, len(document.text)]
    # The sum over all the characters before an offset, which rises evenly within each block.
    before_start, before_end = np.interp([starts, ends], edges, np.append(0, np.cumsum(percents * np.diff(edges))))
    return np.asarray((before_end - before_start) / (ends - starts) / 100)


def _standing(document: ChunkedPage, starts: Array, asks: Array) -> Array:
    """In a thread: 1 in an accepted answer or a maintainer's post, and -1 where a post asks.

    Only a site's API can say that a post is accepted, since any page can write that in a heading.
    """
    posts = document.page.post_roles
    posts_begun = np.searchsorted([start for start, _ in posts], starts, "right")
    roles = np.array(["", *(role for _, role in posts)])[posts_begun]
    return np.select([roles == "endorsed", roles == "question", roles == "other"], [1, -1, -asks])
