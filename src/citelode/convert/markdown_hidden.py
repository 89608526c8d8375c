"""Remove the comments and hidden HTML elements from Markdown."""

import functools
import re
from collections import defaultdict

CODE_SPAN = r"(?<!`)(?P<ticks>`{1,20}+)(?!`)[^\n]{1,1000}?(?P=ticks)"
"""A pattern for inline code, in which nothing is markup."""

_COMMENT_OR_TAG = re.compile(
    rf"{CODE_SPAN}|(?P<comment><!--|-->)|(?<!\\)<(?P<slash>/?)(?P<name>[a-zA-Z][\w-]*+)(?P<attributes>[^<>]*+)>"
)
_MAY_HIDE = re.compile(r"hidden|\bstyle\s*+=", re.IGNORECASE)
_NEVER_SHOWN = ("script", "style", "template")
_MAX_ATTRIBUTE_CHARS = 1000  # more is an inline picture
_BOUNDARY = "\0"  # between two pieces; inert text has none


def without_hidden(pieces: list[str]) -> list[str]:
    """`pieces` are prose and code by turns, and so is the result. What is never closed is taken for text."""
    text = _BOUNDARY.join(pieces)
    kept = []
    done = 0
    for start, end in _hidden_spans(pieces):
        kept += [text[done:start], _BOUNDARY * text.count(_BOUNDARY, max(start, done), end)]
        done = max(done, end)
    return "".join([*kept, text[done:]]).split(_BOUNDARY)


def _hidden_spans(pieces: list[str]) -> list[tuple[int, int]]:
    """Offsets in the joined text, in order. An element may have code blocks inside it, and spans may nest."""
    spans = []
    open_elements: dict[str, list[int | None]] = defaultdict(list)  # by name; where each starts, if it hides
    offset = 0
    for number, piece in enumerate(pieces):
        is_prose = number % 2 == 0
        comment_start = None
        for token in _COMMENT_OR_TAG.finditer(piece if is_prose else ""):
            start, end = offset + token.start(), offset + token.end()
            if token["comment"] == "<!--":
                comment_start = start
            elif comment_start is not None and token[0].endswith("-->"):
                spans.append((comment_start, end))
                comment_start = None
            elif token["name"]:
                opened = open_elements[token["name"].lower()]
                if not token["slash"]:
                    opened.append(start if _hides(token) else None)
                elif opened and (hidden_from := opened.pop()) is not None:
                    spans.append((hidden_from, end))
        offset += len(piece) + 1
    return sorted(spans)


def _hides(tag: re.Match[str]) -> bool:
    if tag["name"].lower() in _NEVER_SHOWN:
        # In the middle of a sentence, it is far more often the name of the tag than the tag.
        return tag.start() == 0 or tag.string[tag.start() - 1] == "\n"
    return bool(_MAY_HIDE.search(tag["attributes"])) and _attributes_hide(tag["attributes"][:_MAX_ATTRIBUTE_CHARS])


@functools.lru_cache(maxsize=256)
def _attributes_hide(attributes: str) -> bool:
    """Ask the HTML converter, so that the same things count as hidden in both formats."""
    from citelode.convert.html.page import fragment_to_markdown

    return not fragment_to_markdown(f"<div {attributes}>text</div>")
