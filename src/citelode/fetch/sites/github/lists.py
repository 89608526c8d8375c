"""What GitHub's lists have in common: their pages, and the posts in them."""

import httpx2

from citelode.errors import ReadError
from citelode.fetch.sites.api import Listing, Steps, id_in, items_in
from citelode.fetch.sites.thread import NO_AUTHOR, Post
from citelode.upstream.fields import Fields
from citelode.upstream.messages import HttpReply, HttpRequest

_PAGE_SIZE = 100  # the API's largest
# A page costs one of 60 requests an hour. Of a longer list the middle is left out, since a thread's end holds the fix.
_FIRST_PAGES = 5
_LAST_PAGES = 5
_MAX_PAGES = _FIRST_PAGES + _LAST_PAGES
_MAINTAINERS = ("OWNER", "MEMBER", "COLLABORATOR")


def read_pages(path: str) -> Steps[Listing]:
    listing = Listing()
    request = HttpRequest(path, {"per_page": _PAGE_SIZE})
    for number in range(1, _MAX_PAGES + 1):
        try:
            reply = yield request
            listing.items += items_in(reply.json)
        except ReadError as error:
            listing.error = error
            return listing

        following = linked_page(reply, "next")
        if following is None:
            return listing
        last = linked_page(reply, "last")
        last_number = id_in(last.params.get("page", "")) if last else 0
        if number == _FIRST_PAGES and last_number > _MAX_PAGES:
            listing.gap_after = len(listing.items)
            following = following.copy_set_param("page", last_number - _LAST_PAGES + 1)
        request = HttpRequest(str(following))
    listing.error = ReadError(f"no more than {_MAX_PAGES} pages are read", kind="too_large")
    return listing


def linked_page(reply: HttpReply, relation: str) -> httpx2.URL | None:
    """The address that the `Link` header gives for `next` or `last`."""
    try:
        return httpx2.URL(httpx2.Response(reply.status, headers=reply.headers).links[relation]["url"])
    except (KeyError, httpx2.InvalidURL):
        return None


def post_of(item: Fields, label: str, *anchors: str) -> Post:
    """An issue, a comment or a review."""
    by_maintainer = item.get("author_association") in _MAINTAINERS
    marks = ["maintainer"] if by_maintainer else []
    thumbs_up = item.whole("reactions", "+1")  # GitHub's nearest thing to a score
    if thumbs_up:
        marks.append(f"+{thumbs_up}")
    return Post(
        label=label,
        author=item.text("user", "login") or NO_AUTHOR,
        date=item.date("submitted_at") or item.date("created_at"),
        marks=marks,
        role="endorsed" if by_maintainer else "other",
        body=item.raw("body"),
        anchors=anchors,
    )
