"""Walk a document's tree once, without recursion, and cut what a reader sees into blocks."""

from collections.abc import Collection, Mapping

from selectolax.lexbor import LexborHTMLParser, LexborNode

from citelode.convert.html.blocks import Layout
from citelode.convert.html.walk import fields, lists, maths, menus, phrasing, structure, table_cells
from citelode.convert.html.walk.builder import Builder, Handler, Leave, do_nothing
from citelode.convert.html.walk.nodes import Attributes
from citelode.convert.html.walk.recognise import Recogniser
from citelode.convert.html.walk.stylesheet import Stylesheet
from citelode.convert.html.walk.visibility import Visibility

MAX_BLOCKS = 300_000
"""The walk stops when it holds this many paragraphs and cells, which bounds its memory."""

_TEXT_TAG_ID = next(LexborHTMLParser("<p>text").tags("p")[0].iter(include_text=True)).tag_id

_Handlers = Mapping[str, Handler | None]
"""By tag. None stands for an element that holds no text to read."""

_WITHOUT_TEXT = """
-comment audio canvas datalist head link map meta meter noembed noframes progress rp rt
source style svg template title video
""".split()  # noqa: SIM905
_HANDLERS: _Handlers = {
    **dict.fromkeys(_WITHOUT_TEXT),
    **structure.HANDLERS,
    **lists.HANDLERS,
    **table_cells.HANDLERS,
    **phrasing.HANDLERS,
    **maths.HANDLERS,
    **fields.HANDLERS,
}
_HANDLERS_SKIPPING_MENUS: _Handlers = {**_HANDLERS, **menus.HANDLERS}


def walk(
    tree: LexborHTMLParser,
    sheet: Stylesheet,
    *,
    skip_menus: bool = False,
    link_targets: bool = False,
    reveal: Collection[int] = (),
) -> Layout:
    """The visible blocks.

    With `skip_menus`, long menus are passed over: they are a third of the usual page, and never its main content.
    With `link_targets`, links keep their addresses. `reveal` holds the `mem_id` of hidden elements to read after all.
    """
    walker = _Walker(tree, sheet, _HANDLERS_SKIPPING_MENUS if skip_menus else _HANDLERS, link_targets, reveal)
    if tree.body is not None:
        walker.descend(tree.body)
    return walker.builder.finish()


def with_menus(tree: LexborHTMLParser, sheet: Stylesheet, layout: Layout, *, link_targets: bool) -> Layout:
    """The blocks and anchors of `layout`, with those of its menus in their places. It serves only for writing."""
    if not layout.menus:
        return layout
    walker = _Walker(tree, sheet, _HANDLERS, link_targets, reveal=())
    builder = walker.builder
    whole = builder.layout
    new_indexes: list[int] = []

    def copy_blocks_before(position: int) -> None:
        run = layout.blocks[len(new_indexes) : position]
        new_indexes.extend(range(len(whole.blocks), len(whole.blocks) + len(run)))
        whole.blocks.extend(run)

    for menu in layout.menus:
        copy_blocks_before(menu.position)
        for name in menu.anchors:
            builder.add_anchor(name)
        builder.container = menu.container
        walker.descend(menu.node)
    copy_blocks_before(len(layout.blocks))

    for name, (start, end) in layout.anchors.items():
        if start < len(new_indexes):
            last = min(end, len(new_indexes)) - 1
            whole.anchors.setdefault(name, (new_indexes[start], new_indexes[last] + 1))
    whole.is_cut |= layout.is_cut
    return whole


class _Walker:
    """Hands each element that a reader sees to its handler."""

    def __init__(
        self,
        tree: LexborHTMLParser,
        sheet: Stylesheet,
        handlers: _Handlers,
        link_targets: bool,
        reveal: Collection[int],
    ) -> None:
        self._handlers = handlers
        sheet.forget_checks()
        self._recogniser = Recogniser(sheet)
        self._tags_by_id: dict[int, tuple[str, Handler | None]] = {}
        self.builder = Builder(
            tree, Visibility(tree, sheet), lambda tag: handlers.get(tag) or phrasing.enter_inline, link_targets
        )
        self.builder.handlers_by_node.update(dict.fromkeys(reveal, Builder.enter_by_tag))

    def descend(self, root: LexborNode) -> None:
        """Conversion spends more time in this loop than anywhere else, so it makes as few calls as it can."""
        builder, recogniser, tags_by_id = self.builder, self._recogniser, self._tags_by_id
        pieces, blocks, handlers_by_node = builder.pieces, builder.blocks, builder.handlers_by_node
        plain_classes, is_plain_class = recogniser.plain_classes, recogniser.is_plain
        telling_attributes, is_hidden = recogniser.telling_attributes, builder.visibility.is_hidden
        stack: list[tuple[LexborNode, Leave]] = [(root, builder.open_box(root, root.tag or "", root.attributes))]
        node = root.first_child
        while stack:
            if node is None:
                node, leave = stack.pop()
                leave(builder)
                if len(blocks) >= MAX_BLOCKS:
                    builder.layout.is_cut = True
                    node = None  # go on only to close what is open
                else:
                    node = node.next
                continue

            tag_id = node.tag_id  # far quicker to get than the tag's name
            if tag_id == _TEXT_TAG_ID:
                text = node.text_content
                if text and (pieces or not text.isspace()):
                    pieces.append(text)
                    if builder.in_link:
                        builder.link_characters += len(text.strip())
                node = node.next
                continue

            tag, handler = tags_by_id.get(tag_id) or self._learn_tag(node)
            if handler is not None:
                attributes = node.attributes
                if attributes:
                    classes = attributes.get("class")
                    has_plain_class = classes in plain_classes or is_plain_class(classes or "")
                    if not has_plain_class or not telling_attributes.isdisjoint(attributes):
                        if is_hidden(node, attributes, has_plain_class):
                            handler = _pass_hidden
                        elif tag != "noscript":
                            handler = recogniser.handler_for(attributes) or handler
                if handlers_by_node:  # these are read although they are hidden
                    handler = handlers_by_node.pop(node.mem_id, handler)
                on_leave = handler(builder, node, tag, attributes)
                if on_leave is not None:
                    stack.append((node, on_leave))
                    node = node.first_child
                    continue
            node = node.next

    def _learn_tag(self, node: LexborNode) -> tuple[str, Handler | None]:
        tag = node.tag or "-comment"
        handler = _pass_hidden if tag == "noscript" else self._handlers.get(tag, phrasing.enter_inline)
        self._tags_by_id[node.tag_id] = (tag, handler)
        return tag, handler


def _pass_hidden(builder: Builder, node: LexborNode, tag: str, attributes: Attributes) -> Leave | None:
    child = node.first_child
    if child is None:
        return None
    if child.tag == "math":  # the accessible twin of a formula that is shown as a picture
        return do_nothing
    builder.layout.hidden.append(node)
    return None
