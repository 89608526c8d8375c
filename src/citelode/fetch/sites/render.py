"""Write a thread as a page. This runs in a worker, like every conversion of bytes from the network."""

from citelode.convert.html.escape import escape, escape_line_starts
from citelode.convert.html.links import links_of
from citelode.convert.html.parse import parse
from citelode.convert.options import ConvertOptions
from citelode.core.framing import title_field
from citelode.core.page import Link, Page
from citelode.core.text import inert, one_line
from citelode.fetch.sites.bodies import body_html, body_markdown
from citelode.fetch.sites.thread import Post, Thread

_POST_LEVEL = 2
_REPLY_LEVEL = 3
_MAX_FIELD_CHARS = 100
_BLANK_LINE = "\n\n"


def render(thread: Thread, url: str, options: ConvertOptions) -> Page:
    base_url = thread.base_url or url
    parts = [escape_line_starts(escape(one_line(thread.summary)))] if thread.summary else []
    anchors: dict[str, int] = {}
    post_roles = []
    start = sum(len(part) + len(_BLANK_LINE) for part in parts)
    for post in thread.posts:
        post_roles.append((start, post.role))
        for anchor in post.anchors:
            anchors.setdefault(anchor, start)
        parts.append(_section(post, base_url if options.links else None))
        start += len(parts[-1]) + len(_BLANK_LINE)

    return Page(
        url=url,
        title=one_line(thread.title),
        author=one_line(thread.author),
        date=thread.date,
        markdown=_BLANK_LINE.join(parts),
        anchors=anchors,
        post_roles=tuple(post_roles),
        links=_links(thread, base_url) if options.collect_links else (),
        notice="; ".join(map(one_line, thread.notices)),
    )


def _section(post: Post, link_base: str | None) -> str:
    level = _REPLY_LEVEL if post.is_reply else _POST_LEVEL
    heading = f"{'#' * level} {_heading(post)}"
    parts = (heading, inert(post.preface), body_markdown(post, level, link_base), inert(post.postscript))
    return _BLANK_LINE.join(filter(None, parts))


def _heading(post: Post) -> str:
    """`Answer by Ada · 2024-05-06 · accepted · score 12`. No name can hold the separator, or anything like it."""
    fields = [f"{post.label} by {post.author}" if post.author else post.label]
    if post.date:
        fields.append(post.date.isoformat())
    fields += post.marks
    return " · ".join(escape(title_field(field, _MAX_FIELD_CHARS)) for field in fields)


def _links(thread: Thread, base_url: str) -> tuple[Link, ...]:
    return tuple(link for post in thread.posts for link in links_of(parse(body_html(post)), base_url))
