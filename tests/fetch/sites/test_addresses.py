"""Which addresses go to an API, and which are refused at once."""

import pytest
from fetch.sites.offline import reader_for

from citelode import ReadError
from citelode.fetch.sites.domains import is_known_site

REPOSITORY = "/repos/acme/pump"


@pytest.mark.parametrize(
    "url, path",
    [
        ("https://github.com/acme/pump/issues/5", f"{REPOSITORY}/issues/5"),
        ("https://WWW.GitHub.com/acme/pump/issues/5/?notification_referrer_id=x", f"{REPOSITORY}/issues/5"),
        ("https://github.com/acme/pump/pull/5/files", f"{REPOSITORY}/pulls/5"),
        ("https://github.com/acme/pump/releases", f"{REPOSITORY}/releases"),
        ("https://github.com/acme/pump/releases/latest", f"{REPOSITORY}/releases/latest"),
        (
            "https://github.com/acme/pump/releases/tag/%40a%2Fb%401",
            f"{REPOSITORY}/releases/tags/%40a%2Fb%401",
        ),
        ("https://github.com/acme/pump/releases/tag/cli/v1", f"{REPOSITORY}/releases/tags/cli/v1"),
        ("https://github.com/acme/pump/tree/main", f"{REPOSITORY}/contents"),
        ("https://github.com/acme/pump/tree/main/a b/c%3Fd=1", f"{REPOSITORY}/contents/a%20b/c%3Fd%3D1"),
        ("https://news.ycombinator.com/item?id=8&p=2", "/api/v1/items/8"),
        ("https://stackoverflow.com/questions/8", "/2.3/questions/8"),
        ("https://www.stackoverflow.com/questions/8/a-slug/?tab=votes", "/2.3/questions/8"),
        ("https://pt.stackoverflow.com/q/8/1234", "/2.3/questions/8"),
        ("https://unix.meta.stackexchange.com/a/8/1234", "/2.3/answers/8"),
        ("https://meta.stackexchange.com/posts/comments/8", "/2.3/comments/8"),
        ("https://mathoverflow.net/questions/8/slug/9", "/2.3/questions/8"),
    ],
)
def test_the_first_request(url, path):
    _, steps = reader_for(url)
    assert next(steps).url == path
    assert is_known_site(url)


@pytest.mark.parametrize(
    "url",
    [
        "https://github.com/acme/pump",
        "https://github.com/acme/pump/issues",
        "https://github.com/acme/pump/issues/new",
        "https://github.com/acme/pump/issues/٥",
        "https://github.com/acme/pump/pull/5.diff",
        "https://github.com/acme/pump/releases?q=beta",
        "https://github.com/acme/pump/releases/download/v1/notes.txt",
        "https://github.com/acme/pump/tree/main/%2e%2e/%2e%2e/%2e%2e/%2e%2e/user",
        "https://github.com/acme/pump/releases/tag/..%2F..%2Fhooks",
        "https://github.com/orgs/acme/issues/5",
        "https://github.com.example.org/acme/pump/issues/5",
        "https://news.ycombinator.com/item?id=top",
        "https://news.ycombinator.com/user?id=8",
        "https://stackoverflow.com/questions/tagged/python",
        "https://chat.stackexchange.com/q/8",
        "https://stackexchange.com/questions/8",
        "https://notstackoverflow.com/questions/8",
    ],
)
def test_an_address_that_no_api_serves(url):
    assert reader_for(url) is None


@pytest.mark.anyio
async def test_a_closed_site_is_refused_at_once_and_sent_nothing(web, site_html):
    closed = {
        "https://www.reddit.com/r/pumps/comments/abc/stall/": "Reddit",
        "old.reddit.com/r/pumps": "Reddit",
        "https://twitter.com/ada/status/1": "X refuses",
        "https://www.youtube.com/watch?v=abc": "no transcript",
        "https://youtu.be/abc": "no transcript",
    }
    for url, words in closed.items():
        with pytest.raises(ReadError, match=words) as refusal:
            await web.read(url)
        assert refusal.value.kind == "closed_site"
    assert not site_html.requests
    for url in ("http://docs.x.com/overview", "http://www.youtube.com/about", "http://notreddit.com/"):
        assert "in the HTML" in str(await web.read(url))
