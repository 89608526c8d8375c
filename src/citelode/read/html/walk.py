"""Walk a document's tree once, without recursion, and cut what a reader sees into blocks."""

import re
from collections.abc import Callable, Collection

from selectolax.lexbor import LexborHTMLParser, LexborNode

from citelode.read.html import tables, verbatim
from citelode.read.html.blocks import BREAK, END, Block, Box, Cell, Kind, Layout, Mark, Nest, Style
from citelode.read.html.visibility import Attributes, Visibility

Leave = Callable[[], None]
"""What to do at an element's end."""

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BOXES = frozenset(
    "address article aside body caption center details dialog dir div dl fieldset figcaption figure footer form header "
    "hgroup legend main menu nav noscript p search section summary tbody tfoot thead ul".split()
)
_NO_TEXT = frozenset(
    "-comment audio canvas datalist embed head iframe input link map meta meter noembed noframes object progress rp rt "
    "select source style svg template textarea title video".split()
)
_MARKS: dict[str, Mark] = {
    **dict.fromkeys(("b", "strong"), Mark("strong")),
    **dict.fromkeys(("i", "em"), Mark("emphasis")),
    **dict.fromkeys(("s", "del", "strike"), Mark("strike")),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), Mark("code")),
    "sup": Mark("sup"),
    "sub": Mark("sub"),
}
_MAX_NESTING = 10
_MAX_ITEM_BLOCKS = 12
_NUMBER = re.compile(r"\s*(\d{1,9})")
_FILE_NAME = re.compile(
    r"\.(?:jpe?g|png|gif|webp|svg|avif)\b|^\S*[_\d]\S*$|^(?:image|img|photo|picture|icon|logo)$", re.I
)


def walk(tree: LexborHTMLParser, reveal: Collection[int] = ()) -> tuple[Layout, list[LexborNode]]:
    """The visible blocks, and the hidden elements that were passed over. `reveal` has the `mem_id` of some to enter."""
    walker = _Walker(Visibility(tree), reveal)
    if tree.body is not None:
        walker.run(tree.body)
    return walker.layout, walker.hidden


def _nothing() -> None:
    pass


def _number(text: str | None, default: int) -> int:
    match = _NUMBER.match(text) if text else None
    return int(match[1]) if match else default


class _Walker:
    """Each `_enter_*` method returns what to do at the element's end, or None to pass over its children."""

    def __init__(self, visibility: Visibility, reveal: Collection[int]) -> None:
        self.layout = Layout(boxes=[Box(0, "html", "", 0, 0)])
        self.hidden: list[LexborNode] = []
        self._visibility, self._reveal = visibility, reveal
        self._blocks, self._boxes = self.layout.blocks, self.layout.boxes
        # Where the walk is.
        self._box = 0
        self._nest: Nest | None = None
        self._marks: list[Mark] = []
        self._in_link = False
        self._kind: Kind = "text"
        self._level = 0
        self._counters: dict[int, tuple[int, int]] = {}  # box of a numbered list -> next number, step
        self._tables: list[list[list[Cell]]] = []
        self._ids: dict[int, str] = {}  # of the open boxes
        # The block being gathered.
        self._pieces: list[str] = []
        self._linked = self._links = 0
        self._names = ""
        self._has_image = False

    def run(self, body: LexborNode) -> None:
        stack: list[tuple[LexborNode, Leave]] = [(body, self._enter_box(body, "body", body.attributes))]
        node = body.first_child
        pieces = self._pieces
        while stack:
            if node is None:
                node, leave = stack.pop()
                leave()
            elif (text := node.text_content) is not None:
                if pieces or not text.isspace():
                    pieces.append(text)
                    if self._in_link:
                        self._linked += len(text.strip())
            elif (tag := node.tag or "-comment") not in _NO_TEXT and (entered := self._enter(node, tag)):
                stack.append((node, entered))
                node = node.first_child
                continue
            node = node.next
        self._boxes[0].end = len(self._blocks)

    def _enter(self, node: LexborNode, tag: str) -> Leave | None:
        attributes = node.attributes
        unseen = tag == "noscript" or (attributes and self._visibility.hides(node, attributes))
        if unseen and node.mem_id not in self._reveal:
            return self._pass_hidden(node)
        if tag in _BOXES:
            return self._enter_box(node, tag, attributes)
        if "id" in attributes:
            self._anchor(attributes["id"])
        return _HANDLERS.get(tag, _Walker._enter_inline)(self, node, tag, attributes)

    def _pass_hidden(self, node: LexborNode) -> Leave | None:
        child = node.first_child
        if child is not None and child.tag == "math":  # the accessible twin of a formula that is shown as a picture
            return _nothing
        self.hidden.append(node)
        return None

    def _anchor(self, name: str | None) -> None:
        if name:
            self.layout.anchors.setdefault(name, (len(self._blocks), len(self._blocks) + 1))

    # Blocks and boxes

    def _flush(self) -> None:
        """End the block being gathered. Marks that are still open carry over to the next."""
        pieces = self._pieces
        text = " ".join("".join(pieces).split())
        if len(text) < 4 and not text.strip("\u200b\u200c\u200d\u2060\ufeff "):
            text = ""
        if text or self._has_image:
            kind = self._kind if text else "image"
            linked = min(self._linked, len(text))
            links = self._links or int(linked > 0)
            level = self._level if text else 0
            self._blocks.append(Block(kind, text, pieces[:], self._box, self._nest, level, linked, links, self._names))
        pieces[:] = self._marks
        self._linked = self._links = 0
        self._names, self._has_image = "", False

    def _enter_box(self, node: LexborNode, tag: str, attributes: Attributes) -> Leave:
        if self._pieces:
            self._flush()
        names = ""
        if attributes:
            names = attributes.get("class") or ""
            if len(attributes) > 1 or not names:
                for key in ("id", "role", "itemprop", "data-testid"):
                    if key in attributes:
                        names = f"{names} {attributes[key]}"
                if attributes.get("aria-hidden") == "true":
                    names += " ariahidden"
                if name := attributes.get("id"):
                    self._ids[len(self._boxes)] = name
        boxes = self._boxes
        boxes.append(Box(self._box, tag, names, boxes[self._box].depth + 1, len(self._blocks)))
        self._box, self._names = len(boxes) - 1, ""
        return self._leave_box

    def _leave_box(self) -> None:
        if self._pieces:
            self._flush()
        box = self._boxes[self._box]
        box.end = len(self._blocks)
        if self._box in self._ids:
            self.layout.anchors.setdefault(self._ids.pop(self._box), (box.start, max(box.end, box.start + 1)))
        if box.end == box.start:
            self._boxes.pop()
        self._box = box.parent

    def _enter_titled(self, node: LexborNode, tag: str, attributes: Attributes) -> Leave:
        """A heading, or the term of a definition."""
        self._enter_box(node, tag, attributes)
        before, start = (self._kind, self._level), len(self._blocks)
        self._kind, self._level = ("heading", _HEADINGS[tag]) if tag in _HEADINGS else ("term", 0)

        def leave() -> None:
            self._leave_box()
            self._kind, self._level = before
            if len(self._blocks) - start > 4:  # a tag that was left open, not a heading
                for block in self._blocks[start + 1 : start + 1000]:
                    if block.kind in ("heading", "term") and self._boxes[block.box].tag not in _HEADINGS:
                        block.kind, block.level = "text", 0

        return leave

    def _enter_rule(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        self._flush()

    # Lists and quotations

    def _enter_numbered(self, node: LexborNode, tag: str, attributes: Attributes) -> Leave:
        self._enter_box(node, tag, attributes)
        first, step = (sum(child.tag == "li" for child in node.iter()), -1) if "reversed" in attributes else (1, 1)
        box = self._box
        self._counters[box] = (_number(attributes.get("start"), first), step)

        def leave() -> None:
            self._leave_box()
            del self._counters[box]

        return leave

    def _enter_nest(self, node: LexborNode, tag: str, attributes: Attributes) -> Leave:
        group, outer = self._box, self._nest
        self._enter_box(node, tag, attributes)
        depth = outer.depth + 1 if outer else 1
        if depth > _MAX_NESTING:
            return self._leave_box
        marker = {"li": "- ", "dd": ": ", "blockquote": "> "}[tag]
        if tag == "li" and group in self._counters:
            number, step = self._counters[group]
            number = _number(attributes.get("value"), max(number, 0))
            marker, self._counters[group] = f"{number}. ", (number + step, step)
        nest = self._nest = Nest(outer, marker, depth, group)
        start = len(self._blocks)

        def leave() -> None:
            self._leave_box()
            self._nest = outer
            if tag == "li" and len(self._blocks) > start + 1 and _is_card(nest, self._blocks[start:]):
                nest.marker = ""

        return leave

    # Tables

    def _enter_table(self, node: LexborNode, tag: str, attributes: Attributes) -> Leave:
        self._enter_box(node, tag, attributes)
        rows: list[list[Cell]] = []
        self._tables.append(rows)
        index, start = self._box, len(self._blocks)

        def leave() -> None:
            self._flush()
            self._tables.pop()
            if attributes.get("role") not in ("presentation", "none") and tables.is_data(rows):
                self._merge_table(rows, index, start)
            self._leave_box()

        return leave

    def _merge_table(self, rows: list[list[Cell]], box: int, start: int) -> None:
        """Put one block in place of those of the cells. A caption stays a block of its own."""
        inside = [block for row in rows for cell in row for block in cell.blocks]
        merged = {id(block) for block in inside}
        captions = [block for block in self._blocks[start:] if id(block) not in merged]
        for caption in captions:
            caption.box = box
        table = Block("table", " ".join(block.text for block in inside), [], box, self._nest, rows=rows)
        table.linked, table.links = sum(block.linked for block in inside), sum(block.links for block in inside)
        self._blocks[start:] = [*captions, table]
        del self._boxes[box + 1 :]
        anchors = self.layout.anchors
        for name in reversed(anchors):
            if anchors[name][0] < start:
                break
            anchors[name] = (start, len(self._blocks))

    def _enter_row(self, node: LexborNode, tag: str, attributes: Attributes) -> Leave:
        if self._tables:
            self._tables[-1].append([])
        return self._enter_box(node, tag, attributes)

    def _enter_cell(self, node: LexborNode, tag: str, attributes: Attributes) -> Leave:
        if not (self._tables and self._tables[-1]):
            return self._enter_box(node, tag, attributes)
        cell = Cell([], tag == "th" or self._boxes[self._boxes[self._box].parent].tag == "thead")
        if attributes:
            cell.columns, cell.rows = _number(attributes.get("colspan"), 1) or 1, _number(attributes.get("rowspan"), 1)
        self._tables[-1][-1].append(cell)
        self._enter_box(node, tag, attributes)
        start = len(self._blocks)

        def leave() -> None:
            self._leave_box()
            cell.blocks = self._blocks[start : start + tables.MAX_CELL_BLOCKS + 1]

        return leave

    # Code and mathematics

    def _enter_listing(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        self._enter_box(node, "pre", attributes)
        if code := verbatim.code_of(node, self._visibility):
            self._blocks.append(Block("code", code, [], self._box, self._nest, names=verbatim.language_of(node)))
        self._leave_box()

    def _enter_maths(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        kind = attributes.get("type") or ""
        if tag == "script" and not kind.startswith("math/tex"):
            return
        if tex := verbatim.tex_of(node) if tag == "math" else " ".join(node.text().split()):
            fence = "$$" if attributes.get("display") == "block" or "display" in kind else "$"
            self._pieces.append(Mark("maths", tex, label=fence))

    # Inline elements

    def _enter_inline(self, node: LexborNode, tag: str, attributes: Attributes) -> Leave:
        if "-" in tag and not self._marks and not "".join(self._pieces[-3:]).strip() and _holds_elements(node):
            return self._enter_box(node, tag, attributes)  # a custom element that is not part of a sentence
        if len(self._names) < 200 and (classes := attributes.get("class")):
            self._names += " " + classes
        if self._pieces:
            self._part_from_sibling(node)
        return _nothing

    def _part_from_sibling(self, node: LexborNode) -> None:
        """Styles often set labels apart that touch in the source: `<span>Price</span><span>Free</span>`."""
        before = node.prev
        if before is None or before.tag not in ("span", "a", "time", "label", "small", "strong", "b", "button"):
            return
        last, inner = "".join(self._pieces[-3:])[-2:], node.first_child
        while inner is not None and inner.text_content is None:
            inner = inner.first_child
        first = (inner and inner.text_content) or ""
        if len(last) < 2 or last[-1].isspace() or not first or any(mark.style == "code" for mark in self._marks):
            return
        if (first[0].isupper() and (last[-1].islower() or last[-1] in "0123456789:.!?)%")) or (
            first[0] in "0123456789$€£" and (last.isalpha() or last[-1] == ":")
        ):
            self._pieces.append(" ")

    def _open(self, mark: Mark) -> Leave:
        style: Style = mark.style
        for outer in self._marks:
            if outer.style == style:
                return _nothing
        self._marks.append(mark)
        self._pieces.append(mark)
        return self._close

    def _close(self) -> None:
        if self._marks.pop().style == "link":
            self._in_link = False
        self._pieces.append(END)

    def _enter_mark(self, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
        if node.first_child is None:
            return None
        if tag == "code" and not self._pieces and verbatim.is_listing(node, attributes):
            self._enter_listing(node, tag, attributes)
            return None
        self._enter_inline(node, tag, attributes)
        return self._open(_MARKS[tag])

    def _enter_link(self, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
        if "name" in attributes:
            self._anchor(attributes["name"])
        target = attributes.get("href")
        if target is None:
            return self._enter_inline(node, tag, attributes)
        if "#" in target and (self._level or target[0] == "#") and _is_permalink(node):
            return None
        self._enter_inline(node, tag, attributes)
        self._links += 1
        self._in_link = True
        return self._open(Mark("link", "", target))

    def _enter_time(self, node: LexborNode, tag: str, attributes: Attributes) -> Leave:
        if stamp := attributes.get("datetime") or attributes.get("title"):
            names = f"{attributes.get('class') or ''} {attributes.get('itemprop') or ''}"
            self.layout.stamps.append((len(self._blocks), stamp, names))
        return self._enter_inline(node, tag, attributes)

    def _enter_button(self, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
        """A button's label is content only when it names something that it opens."""
        if self._kind != "text" or (self._pieces and (self._pieces[-1][-1:] == " " and self._pieces[-1].strip())):
            return self._enter_inline(node, tag, attributes)
        if "aria-expanded" in attributes or "aria-controls" in attributes or attributes.get("role") == "tab":
            return self._enter_box(node, tag, attributes)
        classes = (attributes.get("class") or "").lower()
        return self._enter_box(node, tag, attributes) if "accordion" in classes or "faq" in classes else None

    def _enter_break(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        last = next((piece for piece in reversed(self._pieces[-3:]) if piece is BREAK or piece.strip()), None)
        if last is BREAK and self._kind == "text":
            self._flush()
        elif self._pieces:
            self._pieces.append(BREAK)

    def _enter_image(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        alt = " ".join((attributes.get("alt") or "").split())
        classes = attributes.get("class") or ""
        if not alt or "mwe-math-fallback" in classes:
            return
        if "latex" in classes or "math" in classes.split():
            self._pieces.append(Mark("maths", alt.strip("$"), label="$"))
        elif len(alt) <= 2 and not alt.isascii():  # an emoji
            self._pieces.append(alt)
        elif not _FILE_NAME.search(alt):
            source = attributes.get("data-src") or attributes.get("src") or ""
            self._pieces.append(Mark("image", "", source, alt))
            self._has_image = True


def _holds_elements(node: LexborNode) -> bool:
    first = node.first_child
    return first is not None and not (first.text_content or "").strip()


def _is_permalink(link: LexborNode) -> bool:
    return link.text().strip(" \n\t\u200b\ufe0e\ufe0f") in ("", "#", "¶", "§", "🔗", "↩", "^", "↑")


def _is_card(item: Nest, blocks: list[Block]) -> bool:
    """Whether a list item is a whole post, product or section, which a bullet and indentation would only clutter."""
    own = [block for block in blocks if block.nest is item]
    if item.marker == "- ":
        return len(own) > _MAX_ITEM_BLOCKS or any(block.level for block in own)
    return any(block.level for block in own[1:]) and not own[0].level


_HANDLERS: dict[str, Callable[[_Walker, LexborNode, str, Attributes], Leave | None]] = {
    **dict.fromkeys((*_HEADINGS, "dt"), _Walker._enter_titled),
    **dict.fromkeys(("li", "dd", "blockquote"), _Walker._enter_nest),
    **dict.fromkeys(("td", "th"), _Walker._enter_cell),
    **dict.fromkeys(("pre", "xmp", "listing", "plaintext"), _Walker._enter_listing),
    **dict.fromkeys(("math", "script"), _Walker._enter_maths),
    **dict.fromkeys(_MARKS, _Walker._enter_mark),
    **dict.fromkeys(("time", "abbr", "relative-time"), _Walker._enter_time),
    "a": _Walker._enter_link,
    "br": _Walker._enter_break,
    "button": _Walker._enter_button,
    "hr": _Walker._enter_rule,
    "img": _Walker._enter_image,
    "ol": _Walker._enter_numbered,
    "table": _Walker._enter_table,
    "tr": _Walker._enter_row,
}
