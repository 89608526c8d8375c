"""The entries of a document: every part of it that has a name, whether a heading gives it or something else does."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from citelode.core.blocks import Block
from citelode.core.markdown import Heading, headings, plain_title

EntryKind = Literal["heading", "term", "label", "item"]

_MAX_LABEL_CHARS = 300  # a longer paragraph is text, however it opens
_MAX_TITLE_CHARS = 3000
"""A signature may have dozens of parameters. The rest of a longer term is not needed to name it."""
_LABEL = re.compile(r"\*\*\*?+[^*\n]++\*\*.*+|`[^\n]*`$|`[^`\n]++` ?\(.*+", re.DOTALL)
# These are set in bold too, but belong to the entry that they are in.
_NO_LABEL = re.compile(r"\W*+(?:notes?|warning|tip|hint|caution|important|examples?|see also|default)\b", re.IGNORECASE)
_SENTENCE_ENDS = tuple(".!?:。！？：")
_ITEM_NAME = re.compile(r"(?:(?:\*\*[^*\n]{1,100}+\*\*|`[^`\n]{1,100}+`)(?:, | / | ?\| ?)?)++")
_LINE_START = re.compile(r"\n[ >]*+")


@dataclass(frozen=True, slots=True)
class Entry:
    """A named part of a document, such as a section, a function or an option. `text[start:end]` is all of it.

    A `heading` reaches to the next of its level. A `term` has a definition. A `label` is a line in bold or in code
    that stands for a heading. An `item` of a list opens with a name in bold or in code.
    """

    kind: EntryKind
    titles: tuple[str, ...]
    """In plain text. There are several if it has several names or signatures, each on a line of its own."""
    start: int
    end: int
    parents: tuple[str, ...]
    """The titles of the entries around it, outermost first."""
    nesting: int = 0
    """How many definitions and list items are around it."""
    heading: Heading | None = None
    """The heading that it is, if it is one."""

    @property
    def title(self) -> str:
        return "; ".join(self.titles)


def entries_of(text: str, blocks: Sequence[Block]) -> list[Entry]:
    """The entries in reading order, each before those inside it."""
    by_start = {heading.start: heading for heading in headings(text, blocks)}
    entries: list[Entry] = []
    path: tuple[str, ...] = ()
    section: list[Block] = []
    for block in blocks:
        heading = by_start.get(block.start)
        if heading is None:
            section.append(block)
            continue
        entries += _entries_among(text, section, path, nesting=0)
        path, section = heading.path, []
        entries.append(Entry("heading", path[-1:], heading.start, heading.end, path[:-1], heading=heading))
    entries += _entries_among(text, section, path, nesting=0)
    return entries


def is_run_in_heading(line: str) -> bool:
    """Whether a line in bold or in code stands for a heading, and is no sentence, field or callout."""
    if len(line) > _MAX_LABEL_CHARS or not _LABEL.match(line):
        return False
    is_statement = line.rstrip("*").endswith(_SENTENCE_ENDS) or ":** " in line or "**: " in line
    return not is_statement and not _NO_LABEL.match(line)


def _entries_among(text: str, blocks: Sequence[Block], parents: tuple[str, ...], nesting: int) -> Iterator[Entry]:
    """The entries in a run of sibling blocks. The parser bounds their nesting, and so this recursion."""
    for labels, body in _split_at_labels(text, blocks):
        inner_parents = parents
        if labels:
            titles = tuple(title for label in labels for title in _titles(text, label))
            yield Entry("label", titles, labels[0].start, (body or labels)[-1].end, parents, nesting)
            inner_parents += titles[:1]
        for block in body:
            if block.children:
                yield from _entries_in(text, block, inner_parents, nesting)


def _entries_in(text: str, block: Block, parents: tuple[str, ...], nesting: int) -> Iterator[Entry]:
    first, *rest = block.children
    name = _ITEM_NAME.match(text, first.start, first.end) if block.kind == "item" else None
    if block.kind == "definition":
        entry = Entry("term", _titles(text, first), block.start, block.end, parents, nesting)
    elif name and first.kind == "paragraph":
        entry = Entry("item", (plain_title(name[0]).rstrip(":"),), block.start, block.end, parents, nesting)
    else:
        yield from _entries_among(text, block.children, parents, nesting)
        return
    yield entry
    yield from _entries_among(text, rest, parents + entry.titles[:1], nesting + 1)


def _split_at_labels(text: str, blocks: Sequence[Block]) -> list[tuple[list[Block], list[Block]]]:
    """Runs of labels, each with the blocks below it. Labels in a row are names of one thing."""
    runs: list[tuple[list[Block], list[Block]]] = [([], [])]
    for block in blocks:
        labels, body = runs[-1]
        if not _is_label(text, block):
            body.append(block)
        elif body:
            runs.append(([block], []))
        else:
            labels.append(block)
    return runs


def _is_label(text: str, block: Block) -> bool:
    return block.kind == "paragraph" and is_run_in_heading(text[block.start : block.end])


def _titles(text: str, block: Block) -> tuple[str, ...]:
    lines = _LINE_START.split(text[block.start : min(block.end, block.start + _MAX_TITLE_CHARS)])
    return tuple(map(plain_title, lines))
