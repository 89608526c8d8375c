"""One release, or a page of a repository's releases."""

from urllib.parse import quote

from citelode.core.text import counted
from citelode.fetch.sites.api import Steps, items_in, required
from citelode.fetch.sites.github.lists import linked_page
from citelode.fetch.sites.thread import NO_AUTHOR, Post, Thread
from citelode.upstream.fields import Fields
from citelode.upstream.messages import HttpRequest

_RELEASES_IN_A_PAGE = 10  # as on the site, so that `?page=2` means the same in both
_MARKS = {"prerelease": "pre-release", "draft": "draft"}


def read_release(repository: str, which: str) -> Steps[Thread]:
    """`which` is `latest` or `tags/TAG`."""
    reply = yield HttpRequest(f"/repos/{repository}/releases/{which}")
    post = _post(reply.json, postscript=_files(reply.json))
    return Thread(title=f"{post.label} of {repository}", author=post.author, date=post.date, posts=(post,))


def read_releases(repository: str, page: int) -> Steps[Thread]:
    params = {"per_page": _RELEASES_IN_A_PAGE}
    if page > 1:
        params["page"] = page
    reply = yield HttpRequest(f"/repos/{repository}/releases", params)
    posts = [_post(release) for release in items_in(reply.json)]

    address = f"https://github.com/{repository}/releases"
    summary = f"{counted(len(posts), 'release')} of {repository}, newest first."
    if posts:
        summary += f" The files of each are listed at {address}/tag/TAG"
    if linked_page(reply, "next"):
        summary += f" and older releases are at {address}?page={page + 1}"
    newest = posts[0].date if posts else None
    return Thread(title=f"Releases of {repository}", date=newest, summary=summary, posts=posts)


def _post(release: Fields, postscript: str = "") -> Post:
    tag = required(release, "tag_name")
    name = release.text("name")
    return Post(
        label=f"Release {tag} ({name})" if name and name != tag else f"Release {tag}",
        author=release.text("author", "login") or NO_AUTHOR,
        date=release.date("published_at"),
        marks=[mark for flag, mark in _MARKS.items() if release.get(flag)],
        body=release.raw("body"),
        postscript=postscript,
        anchors=(tag, f"release-{tag}"),
        keeps_headings=True,
    )


def _files(release: Fields) -> str:
    lines = []
    for asset in release.each("assets"):
        address = quote(asset.raw("browser_download_url"), safe=":/%+@~")
        size = asset.whole("size")
        lines.append(f"- {address}" if size is None else f"- {address} ({counted(size, 'byte')})")
    return "\n".join(["Files:", "", *lines]) if lines else ""
