"""A post's body as Markdown that holds only what the site shows, and that cannot reach beyond its own post.

Markdown is first rendered to HTML, as the site does. So comments and link definitions are as hidden as they are there,
a fence that was left open ends with the post, and the HTML that people mix in is converted like any page's.
"""

import functools
import html
import re

from markdown_it import MarkdownIt
from markdown_it.token import Token

from citelode.convert.html.page import fragment_to_markdown
from citelode.core.blocks import walk
from citelode.core.markdown import blocks_of
from citelode.core.text import one_line
from citelode.fetch.sites.thread import Post

_MAX_HEADING_LEVEL = 6
# The start of a line that a reader could take for a post's heading: `by`, a separator outside ASCII, and a date.
_BYLINE = re.compile(r"^[ >*#\\-]*+(?=.{0,40}? by .{1,100}?[^\w\x00-\x7f] {0,3}\d{4}\W\d\d\W\d\d)", re.MULTILINE)
_NO_BYLINE = "(this post's own words:)"
_MAX_SHOWN_NAMES = 5  # enough for a few types, and too few for a message
_TAG = re.compile(r"</?(?P<name>[A-Za-z][A-Za-z0-9]{0,19}+)(?=[\s/>])(?P<end>>?)")
# GitHub shows these tags as text (GFM, 6.11). As HTML, one that is left open would swallow the rest of the post.
_FILTERED_TAGS = frozenset(
    ["iframe", "noembed", "noframes", "plaintext", "script", "style", "textarea", "title", "xmp"]
)
_FORMATTING_TAGS = frozenset(
    "a abbr b bdo blockquote br caption center cite code dd del details dfn div dl dt em figcaption figure h1 h2 h3 h4"  # noqa: SIM905
    " h5 h6 hr i img ins kbd li mark ol p picture pre q rp rt ruby s samp small source span strike strong sub summary"
    " sup table tbody td tfoot th thead time tr tt u ul var video wbr".split()
)


def body_markdown(post: Post, level: int, link_base: str | None) -> str:
    """The body of a post whose own heading has `level`. Links keep their targets if there is a `link_base`."""
    text = _with_headings_demoted(fragment_to_markdown(body_html(post), link_base), post, level)
    return _BYLINE.sub(rf"\g<0>{_NO_BYLINE} ", text)


def body_html(post: Post) -> str:
    if post.body_format == "html":
        return post.body
    return str(_renderer(breaks=post.body_format == "comment").render(post.body))


@functools.cache
def _renderer(*, breaks: bool) -> MarkdownIt:
    renderer = MarkdownIt("commonmark", {"breaks": breaks}).enable(["table", "strikethrough"])
    for rule in ("html_inline", "html_block"):
        renderer.add_render_rule(rule, _raw_html)
    for rule in ("strong_open", "strong_close"):
        renderer.add_render_rule(rule, _strong)
    return renderer


def _strong(renderer: object, tokens: list[Token], index: int, options: object, env: object) -> str:
    token = tokens[index]
    if token.markup == "__":  # among programmers that is `__init__.py` far more often than bold
        return token.markup
    return "<strong>" if token.nesting > 0 else "</strong>"


def _raw_html(renderer: object, tokens: list[Token], index: int, options: object, env: dict[str, set[str]]) -> str:
    """`List<String>` and `in <module>` are meant as text, though the site drops them like any unknown tag.

    What the site hides could carry a message to a model alone. So only a few such words in a post are shown.
    """
    shown_names = env.setdefault("shown_names", set())

    def tag_or_text(tag: re.Match[str]) -> str:
        name = tag["name"].lower()
        if name in _FILTERED_TAGS:
            return html.escape(tag[0])
        if name in _FORMATTING_TAGS or not tag["end"]:
            return tag[0]
        if len(shown_names) < _MAX_SHOWN_NAMES:
            shown_names.add(name)
        return html.escape(tag[0]) if name in shown_names else tag[0]

    return _TAG.sub(tag_or_text, tokens[index].content)


def _with_headings_demoted(text: str, post: Post, level: int) -> str:
    """In a document, headings move below the post's own. In anyone's post, they become bold lines.

    So no post can pass for another's heading, and a passage's nearest heading always names its true author.
    """
    if "#" not in text:  # the converter writes no other kind of heading
        return text
    headings = [block for block in walk(blocks_of(text)) if block.kind == "heading"]
    shift = level + 1 - min((heading.level for heading in headings), default=0)
    pieces = []
    done = 0
    for heading in headings:
        title = one_line(text[heading.body_start : heading.body_end])
        pieces.append(text[done : heading.start])
        if post.keeps_headings:
            pieces.append(f"{'#' * min(heading.level + shift, _MAX_HEADING_LEVEL)} {title}")
        elif title:
            pieces.append(f"**{title}**")
        done = heading.end
    return "".join(pieces) + text[done:]
