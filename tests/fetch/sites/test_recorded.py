"""The readers against replies that the real APIs once gave."""

import json
import os
import re
from pathlib import Path

import pytest
from fetch.sites.offline import read_offline, reply_of

from citelode import ReadError
from citelode.fetch.sites.sender import api_senders
from support.site import Reply

REPOSITORY = "https://github.com/owner/repository"
QUESTION = "https://quant.stackexchange.com/questions/17870"
ITEM = "https://news.ycombinator.com/item?id=1"


@pytest.fixture
def replay():
    folder = Path(os.environ.get("CITELODE_TEST_DATA", ""), "sources", "recorded")
    if not folder.is_dir():
        pytest.skip("CITELODE_TEST_DATA names no folder with recorded responses")

    def replay(name):
        recording = json.loads((folder / f"{name}.json").read_bytes())
        return reply_of(recording["body"], recording["status"], recording["headers"])

    return replay


@pytest.mark.parametrize(
    "url, service, names, posts",
    [
        (f"{REPOSITORY}/issues/1", "github", "issue issue-comments", 5),
        (
            f"{REPOSITORY}/issues/1",
            "github",
            "paged-issue paged-issue-comments-1 paged-issue-comments-2 paged-issue-comments-3",
            8,
        ),
        (f"{REPOSITORY}/pull/1", "github", "pull pull-timeline", 4),
        (f"{REPOSITORY}/releases/latest", "github", "release", 1),
        (f"{REPOSITORY}/releases", "github", "releases", 3),
        (QUESTION, "stackexchange", "question answers answers missing missing", 3),
        (ITEM, "hackernews", "item", 8),
        (ITEM, "hackernews", "item-2018", 6),
        (ITEM, "hackernews", "item-poll", 2),
    ],
)
def test_every_post_has_its_author_and_date(replay, url, service, names, posts):
    page = read_offline(url, [replay(f"{service}/{name}") for name in names.split()])
    headings = [page.markdown[start:].partition("\n")[0] for start in set(page.anchors.values())]
    assert len(headings) == len(re.findall(r"(?m)^#+ .* by .* · 20", page.markdown)) == posts
    assert all(" by " in heading and " · 20" in heading and "deleted" not in heading for heading in headings)
    assert page.title
    assert page.date
    assert "<p>" not in page.markdown
    assert "\r" not in page.markdown


def test_line_comments_and_a_readme(replay):
    pull, on_lines = replay("github/pull"), replay("github/pull-review-comments")
    pull.json.value["review_comments"] = len(on_lines.json.value)
    page = read_offline(f"{REPOSITORY}/pull/1", [pull, replay("github/pull-timeline"), on_lines])
    assert {f"discussion_r{comment['id']}" for comment in on_lines.json.value} <= page.anchors.keys()

    listing = reply_of([{"name": "README.md", "type": "file"}])
    page = read_offline(f"{REPOSITORY}/tree/main", [listing, replay("github/readme")])
    assert page.markdown.partition("## README.md\n\n")[2]


@pytest.mark.anyio
@pytest.mark.parametrize(
    "name, kind, pause",
    [
        ("github/rate-limit", "rate_limited", 60),
        ("github/rate-limit-2013", "rate_limited", 60),
        ("github/not-found", "not_found", 0),
        ("stackexchange/throttle", "rate_limited", 46_472),
        ("stackexchange/bad-site", "not_found", 0),
    ],
)
async def test_a_refusal_is_classified(replay, connect, site, name, kind, pause):
    recording = replay(name)
    limits = {key: value for key, value in recording.headers.items() if "ratelimit" in key or key == "retry-after"}
    site.add("*", Reply(recording.json.value, recording.status, headers=limits))
    api = name.partition("/")[0]
    web = connect(site_apis=api, **{f"{api}_url": site.url})
    (sender,) = api_senders(web.settings, web.network, web.storage)
    with pytest.raises(ReadError) as refusal:
        await sender.probe()
    assert refusal.value.kind == kind
    assert pause - 10 < (await sender.status()).wait_seconds <= pause
    assert "203.0.113.7" not in str(refusal.value)


@pytest.mark.parametrize(
    "url, names, kind",
    [
        (QUESTION, "stackexchange/missing stackexchange/missing", "not_found"),
        # These two were recorded with other filters than the reader's, so they lack fields that it needs.
        (QUESTION, "stackexchange/questions-with-answers", "contract"),
        ("https://stackoverflow.com/a/1", "stackexchange/answer-by-id", "contract"),
    ],
)
def test_a_reply_without_the_thread_is_no_empty_page(replay, url, names, kind):
    with pytest.raises(ReadError) as failure:
        read_offline(url, map(replay, names.split()))
    assert failure.value.kind == kind
