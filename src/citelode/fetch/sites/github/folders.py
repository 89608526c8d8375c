"""A folder of a repository: its listing and its README."""

import base64
import html
from urllib.parse import quote, unquote

from citelode.errors import ReadError
from citelode.fetch.sites.api import Steps, contract_error, items_in, required
from citelode.fetch.sites.thread import Post, Thread
from citelode.upstream.fields import Fields
from citelode.upstream.messages import HttpRequest

_MAX_REF_SEGMENTS = 3  # a branch's name may hold slashes, and each guess at where it ends costs a request
_MAX_ENTRIES = 1000  # where the API cuts a listing
_MARKDOWN_SUFFIXES = (".md", ".markdown")


def read_folder(repository: str, segments: list[str]) -> Steps[Thread]:
    """`segments` are those of the address after `/tree/`, percent-encoded."""
    ref, path, entries = yield from _listing(repository, segments)
    here = "/".join(segments)
    posts = [_listing_post(repository, here, entries)]
    notices = []
    interrupted = False
    if len(entries) >= _MAX_ENTRIES:
        notices.append(f"the API lists only the first {_MAX_ENTRIES:,} entries of a folder")
    if any(name.lower().startswith("readme") and not name.endswith("/") for name in entries):
        try:
            reply = yield HttpRequest(f"/repos/{repository}/readme/{path}".rstrip("/"), {"ref": ref})
            posts.append(_readme_post(reply.json))
        except ReadError as error:
            notices.append(f"the README is missing: {error}")
            interrupted = True

    base_url = f"https://github.com/{repository}/blob/{here}/"
    return Thread(
        title=f"{repository}/{unquote(path)}".rstrip("/") + f" at {ref}",
        summary=f"Each file is at {base_url}NAME",
        posts=posts,
        base_url=base_url,
        notices=notices,
        interrupted=interrupted,
    )


def _listing(repository: str, segments: list[str]) -> Steps[tuple[str, str, list[str]]]:
    """The ref, the percent-encoded path, and the entries' names. A folder's ends with a slash."""
    last_guess = min(len(segments), _MAX_REF_SEGMENTS)
    for cut in range(1, last_guess + 1):
        ref, path = unquote("/".join(segments[:cut])), "/".join(segments[cut:])
        try:
            reply = yield HttpRequest(f"/repos/{repository}/contents/{path}".rstrip("/"), {"ref": ref})
            break
        except ReadError as error:
            if error.kind != "not_found" or cut == last_guess:
                raise
    if reply.json.has_any("type"):
        address = f"https://github.com/{repository}/blob/{'/'.join(segments)}"
        raise ReadError("it is a file, and no folder", advice=f"Read {address}", kind="unsupported")
    names = [required(entry, "name") + ("/" if entry.get("type") == "dir" else "") for entry in items_in(reply.json)]
    return ref, path, names


def _listing_post(repository: str, here: str, names: list[str]) -> Post:
    items = []
    for name in sorted(names, key=lambda name: not name.endswith("/")):
        view = "tree" if name.endswith("/") else "blob"
        address = f"https://github.com/{repository}/{view}/{here}/{quote(name.rstrip('/'))}"
        items.append(f'<li><a href="{address}"><code>{html.escape(name)}</code></a></li>')
    return Post(label="Files", body=f"<ul>{''.join(items)}</ul>", body_format="html")


def _readme_post(readme: Fields) -> Post:
    name = required(readme, "name")
    try:
        text = base64.b64decode(readme.raw("content")).decode("utf-8-sig", errors="replace")
    except ValueError:
        raise contract_error("a README is not in base64") from None
    if name.lower().endswith(_MARKDOWN_SUFFIXES):
        return Post(label=name, body=text, body_format="markdown", anchors=("readme",), keeps_headings=True)
    return Post(label=name, body=f"<pre>{html.escape(text)}</pre>", body_format="html", anchors=("readme",))
