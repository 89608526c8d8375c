"""Write the chosen blocks as one Markdown document."""

import bisect
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from citelode.convert.html import inline, tables
from citelode.convert.html.blocks import BULLET, DEFINITION, QUOTATION, Cell, Container, Layout, TextBlock
from citelode.convert.html.escape import code_span, escape, escape_line_starts
from citelode.core.markdown import fence_for
from citelode.core.text import inert

_BLANK_LINE = "\n\n"
_RULE = "\n\n---\n\n"
_CLOSING_HASHES = re.compile(r"(?<= )(?=#++$)")  # CommonMark would take them off the end of a heading


@dataclass(frozen=True, slots=True)
class Written:
    """Markdown, and where things are in it."""

    text: str
    spans: dict[TextBlock, tuple[int, int]]
    """Where each block starts and ends."""
    anchors: dict[str, int]
    """Where each `#fragment` points."""


class Writer:
    """Writes selections of one page's blocks. A block that is in several is rendered once."""

    def __init__(self, base: str | None, given: Mapping[TextBlock, str]) -> None:
        """Links get their targets if there is a `base` address. The `given` blocks come with their Markdown."""
        self._base = base
        self._rendered = dict(given)

    def write(self, layout: Layout, chosen: Sequence[int], rules: Collection[int] = ()) -> Written:
        """The blocks with these indexes, with a horizontal rule above those in `rules`."""
        output: list[str] = []
        length = 0
        spans: dict[TextBlock, tuple[int, int]] = {}
        starts: dict[int, int] = {}
        nesting = _Nesting()
        for index in chosen:
            block = layout.blocks[index]
            text = self._rendered.get(block)
            if text is None:
                text = self._rendered[block] = _render(block, self._base)
            if not text:
                continue
            separator, text = nesting.place(block, text)
            if not output:
                separator = ""
            elif index in rules:
                separator = _RULE
            output += (separator, text)
            start = length + len(separator)
            length = start + len(text)
            starts[index] = start
            spans[block] = (start, length)
        return Written("".join(output), spans, _anchor_offsets(layout, starts))


def _render(block: TextBlock, base: str | None) -> str:
    """One block, as if it stood alone."""
    if block.kind == "code":
        code = inert(block.text)
        fence = fence_for(code)
        return f"{fence}{block.language}\n{code}\n{fence}"
    if block.rows is not None:
        return _render_table(block.rows, base)
    if block.kind == "heading":
        text = inline.render(block.pieces, base, without=("strong", "emphasis", "image"))
        if not text:
            return ""
        text = text.replace("\n", " ")
        if text.endswith("#"):
            text = _CLOSING_HASHES.sub(r"\\", text)
        return "#" * block.level + " " + text
    if block.kind == "term":
        term = inline.render(block.pieces, base, without=("strong", "emphasis"))
        # Texinfo writes an empty category as a bare colon, which would be read as the mark of a definition.
        return escape_line_starts(term.removeprefix(DEFINITION))
    return escape_line_starts(inline.render(block.pieces, base))


def _render_table(rows: list[list[Cell]], base: str | None) -> str:
    header, *body = tables.grid(rows, lambda cell: _render_cell(cell, base))
    if not header:
        return ""
    delimiters = ["---"] * len(header)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, delimiters, *body))


def _render_cell(cell: Cell, base: str | None) -> str:
    has_text = any(block.text for block in cell.blocks)
    if cell.icon and not (cell.blocks and base):  # with links, a picture keeps its address
        return escape(cell.icon).replace("|", r"\|")
    parts = []
    for block in cell.blocks:
        if block.kind == "code":
            parts.append(code_span(inert(block.text).strip()))
        else:
            parts.append(inline.render(block.pieces, base, without=("strong", "image") if has_text else ()))
    text = " ".join(filter(None, parts))
    return text.replace("\n", " ").replace("|", r"\|")


class _Nesting:
    """Gives each block in turn the markers and indentation of the items, definitions and quotations around it."""

    def __init__(self) -> None:
        self._previous: TextBlock | None = None
        self._previous_containers: list[Container] = []
        self._begun: set[Container] = set()
        """The containers whose marker has been written."""
        self._termless: set[Container] = set()
        """Definitions that follow no term. They are only a way to indent, and get no marker."""

    def place(self, block: TextBlock, text: str) -> tuple[str, str]:
        """What parts the block from the one before, and its text with markers."""
        follows_label = self._previous is not None and self._previous.is_label
        if block.container is None and block.kind != "term" and not follows_label:
            containers, separator = [], _BLANK_LINE
        else:
            containers = self._containers_of(block)
            separator = self._separator(block, containers)
            text = self._indented(block, text, containers)
        self._previous, self._previous_containers = block, containers
        return separator, text

    def _containers_of(self, block: TextBlock) -> list[Container]:
        """The containers around a block that have a marker, outermost first."""
        containers = []
        container = block.container
        while container is not None:
            if container.marker == DEFINITION and container not in self._begun and not self._has_term(container):
                self._termless.add(container)
            if container.marker and container not in self._termless:
                containers.append(container)
            container = container.outer
        containers.reverse()
        return containers

    def _has_term(self, definition: Container) -> bool:
        """Whether what was written last is a term, or another definition in the same list."""
        if self._previous is not None and self._previous.kind == "term":
            return self._previous.container is definition.outer
        return any(
            container.marker == DEFINITION and container.group == definition.group
            for container in self._previous_containers
        )

    def _separator(self, block: TextBlock, containers: list[Container]) -> str:
        """The items of a list, and the terms of a definition, follow line by line. A blank line parts the rest."""
        previous = self._previous
        if previous is None:
            return ""
        opening = [container for container in containers if container not in self._begun]
        if previous.kind == "term":
            is_synonym = block.kind == "term" and block.group == previous.group and not opening
            if is_synonym or (opening and opening[0].marker == DEFINITION):
                return "\n"
        if (
            previous.is_label
            and block.kind == "text"
            and not block.is_label
            and containers == self._previous_containers
        ):
            return "\n"
        if opening and previous.kind != "table" and block.kind != "term" and self._continues_list(containers):
            return "\n"
        shared = "".join(_continuation(container) for container in containers if container in self._begun)
        return f"\n{shared.rstrip()}\n"

    def _continues_list(self, containers: list[Container]) -> bool:
        """Whether the innermost container is a new item of the previous block's list, or of one inside it."""
        innermost = containers[-1]
        if innermost.marker in (QUOTATION, DEFINITION):
            return False
        lists = [container.group for container in _within_definition(containers)]
        previous_lists = [container.group for container in _within_definition(self._previous_containers)]
        if not previous_lists or lists[0] != previous_lists[0]:
            return False
        # Only a list that starts at 1 can interrupt a paragraph.
        return len(lists) <= len(previous_lists) or innermost.marker in (BULLET, "1. ")

    def _indented(self, block: TextBlock, text: str, containers: list[Container]) -> str:
        opening = ""
        indent = ""
        for container in containers:
            indent += _continuation(container)
            if container in self._begun:
                opening += _continuation(container)
                continue
            opening += container.marker + container.label
            starts_with_text = container is containers[-1] and block.kind in ("text", "image")
            if (container.label or container.marker == DEFINITION) and not starts_with_text:
                # To CommonMark a label or a colon is mere text, so a fence, table or bullet must start its own line.
                opening = f"{opening.rstrip()}\n{indent.rstrip()}\n{indent}"
        self._begun.update(containers)
        if "\n" not in text:
            return opening + text
        first, *rest = text.split("\n")
        return "\n".join([opening + first, *(indent + line if line else indent.rstrip() for line in rest)])


def _within_definition(containers: list[Container]) -> list[Container]:
    """The containers inside the innermost definition, or all of them if there is none."""
    for place in reversed(range(len(containers))):
        if containers[place].marker == DEFINITION:
            return containers[place + 1 :]
    return containers


def _continuation(container: Container) -> str:
    """What stands before the later lines of a container."""
    return QUOTATION if container.marker == QUOTATION else " " * len(container.marker)


def _anchor_offsets(layout: Layout, starts: dict[int, int]) -> dict[str, int]:
    """Each anchor points at the first of its blocks that was written."""
    written = list(starts)
    offsets = {}
    for name, (first, after_last) in layout.anchors.items():
        place = bisect.bisect_left(written, first)
        if place < len(written) and written[place] < after_last:
            offsets[name] = starts[written[place]]
    return offsets
