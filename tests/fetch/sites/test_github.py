"""GitHub's issues, pull requests, releases and folders, through the client."""

import time

import pytest
from fetch.sites.stand_ins import TOKEN, github_post

from citelode import ReadError
from citelode.fetch.access import Access
from citelode.fetch.options import ReadOptions
from support.site import Reply, redirect

pytestmark = pytest.mark.anyio

FIX = "The stall is fixed in 4.2.1. On older versions, set `prime_delay=3` in pump.toml to work around it."
CHATTER = [
    "Same here, the pump stalls every morning on version 4.{}.",
    "Any update on this? We have {} pumps that stall.",
    "I tried restarting it {} times, and it still stalls at dawn.",
    "Is there a fix or a workaround yet? This has blocked us for {} weeks.",
]


def chatter(count):
    return [github_post(n, f"user{n}", CHATTER[n % len(CHATTER)].format(n)) for n in range(1, count + 1)]


async def whole(web, url, *, picked=False, **options):
    return await web._reader.read(
        url, Access(named=not picked, private_hosts=True), ReadOptions(**options), time.monotonic() + 30
    )


def over_http(url):
    return url.replace("https:", "http:")


async def test_a_long_issue_is_read_whole_and_its_fix_is_quoted_with_author_and_date(web, github):
    comments = chatter(300)
    comments[216] = github_post(217, "grace", FIX, "2024-09-30", "OWNER", 41)
    url = github.add_issue(5, comments, state="closed", state_reason="completed", closed_at="2024-10-01T08:00:00Z")

    page = await whole(web, url)
    assert page.markdown.startswith("Issue 5 of acme/pump, closed as completed on 2024-10-01, with 300 comments.")
    assert page.markdown.count("\n## Comment by ") == 300
    assert not page.notice

    evidence = await web.deep_search("How do I fix or work around the pump stalling?", urls=[url])
    quoted = str(evidence)
    assert FIX in quoted
    assert "Comment by grace · 2024-09-30 · maintainer · +41" in quoted
    assert len(github.requests) == 4


async def test_of_an_endless_issue_the_middle_is_left_out_and_a_notice_says_so(web, github):
    page = await whole(web, github.add_issue(5, chatter(1250)))
    assert {"issuecomment-500", "issuecomment-801", "issuecomment-1250"} <= page.anchors.keys()
    assert "issuecomment-501" not in page.anchors
    assert page.notice == "only 950 of 1,250 comments were read: some after the first 500 are left out"


async def test_a_quota_that_ends_gives_the_part_in_hand_and_then_the_html(web, github):
    github.remaining = 3
    page = await whole(web, github.add_issue(5, chatter(300)))
    assert page.notice.startswith("only 200 of 300 comments were read, and the latest are missing: the API's quota")

    text = str(await web.read(over_http(github.add_issue(6))))
    assert "The first comments are in the HTML" in text
    assert "comments may be missing: the API's quota is spent for 30 min. Set CITELODE_GITHUB_TOKEN" in text
    assert len(github.requests) == 3


async def test_search_results_leave_the_end_of_the_quota_to_named_addresses(web, github):
    github.remaining = 11
    assert "stalls at dawn" in (await whole(web, github.add_issue(5), picked=True)).markdown
    url = over_http(github.add_issue(6))
    assert "kept for addresses that you name" in (await whole(web, url, picked=True)).notice
    assert "stalls at dawn" in (await whole(web, url)).markdown


async def test_a_pull_request_has_its_reviews_and_line_comments_in_order(web, github):
    url = github.add_issue(5, state="closed", pull_request={"merged_at": "2024-05-09T12:00:00Z"})
    github.resources["pulls/5"] = github.resources["issues/5"] | {"merged_at": "2024-05-09T12:00:00Z"}
    hunk = "@@ -1,5 +1,5 @@\n far\n a\n b\n-delay = 0\n+delay = 3"
    on_line = github_post(31, "grace", "Why three?", "2024-05-07", "MEMBER", path="pump.py", line=4, diff_hunk=hunk)
    github.resources["pulls/5/comments"] = [
        on_line,
        github_post(32, "ada", "Measured.", "2024-05-09", in_reply_to_id=31),
    ]
    github.resources["issues/5/timeline"] = [
        {"event": "committed", "sha": "abc"},
        {"event": "line-commented", "comments": [on_line]},
        github_post(41, None, "Ready?", "2024-05-08", event="commented"),
        github_post(51, "grace", None, event="reviewed", state="approved", submitted_at="2024-05-09T13:00:00Z"),
        github_post(52, "grace", "", event="reviewed", state="commented"),
    ]
    for address in (url, url.replace("issues", "pull")):
        text = (await whole(web, address)).markdown
        assert "merged on 2024-05-09" in text
        assert [line for line in text.splitlines() if line.startswith("#")] == [
            "## Opened by ada · 2024-05-06",
            "## Review comment by grace · 2024-05-07 · maintainer",
            "### Reply by ada · 2024-05-09",
            "## Comment by a deleted user · 2024-05-08",
            "## Review by grace · 2024-05-09 · approved",
        ]
        assert "```diff\n@@ pump.py:4 @@\n a\n b\n-delay = 0\n+delay = 3\n```\n\nWhy three?" in text
    opened = str(await web.read(f"{address}#discussion_r31"))
    assert "Measured." in opened
    assert "Ready?" not in opened


async def test_a_pull_request_whose_timeline_fails_still_has_its_comments(web, github):
    page = await whole(web, github.add_issue(5, chatter(2), pull_request={}))
    assert "Comment by user2" in page.markdown
    assert page.notice.startswith("reviews are missing")


async def test_releases_and_folders(web, github):
    asset = {"browser_download_url": "https://github.com/acme/pump/releases/download/v2/pump.zip", "size": 1200}
    release = {"tag_name": "v2", "body": "## Fixes\n- No stall", "author": {"login": "grace"}, "assets": [asset]}
    github.resources["releases/tags/v2"] = release | {"published_at": "2024-05-06T12:00:00Z", "prerelease": True}
    github.resources["releases"] = [{"tag_name": f"v{number}"} for number in range(12, 0, -1)]
    github.add_folder("fix/stall", "docs", ["README.md", "api/", "a_b.py"], "# Pump\n\nSee [usage](usage.md).")

    text = str(await web.read("https://github.com/acme/pump/releases/tag/v2"))
    assert "## Release v2 by grace · 2024-05-06 · pre-release\n\n### Fixes" in text
    assert "download/v2/pump.zip (1,200 bytes)" in text
    assert "releases?page=2" in str(await web.read("https://github.com/acme/pump/releases"))
    assert "## Release v1 " in str(await web.read("https://github.com/acme/pump/releases?page=2"))

    folder = "https://github.com/acme/pump/tree/fix/stall/docs"
    assert "- `api/`\n- `README.md`\n- `a_b.py`\n\n## README.md\n\n### Pump" in str(await web.read(folder))
    linked = str(await web.read(folder, links=True))
    assert "[usage](https://github.com/acme/pump/blob/fix/stall/docs/usage.md)" in linked


async def test_what_has_moved_is_followed_and_what_is_missing_is_said(web, github, site_html):
    url = github.add_issue(5, chatter(2))
    assert "Comment by user2" in str(await web.read(url.replace("/pump/", "/old/")))
    assert "Comment by user2" in str(await web.read(url.replace("issues", "pull")))
    with pytest.raises(ReadError, match="no such page, or it is private"):
        await web.read(over_http(url) + "5")
    assert not site_html.requests
    assert "leaves out the replies" in str(await web.read("http://github.com/acme/pump/discussions/5"))


async def test_a_token_goes_to_the_api_alone_and_what_it_reads_stays_in_memory(connect_sites, github, site_html, serve):
    url = github.add_issue(5)
    await connect_sites(github_token=TOKEN).read(url)
    await connect_sites().read(url)
    await connect_sites().read(url)  # this one finds the public copy on disk
    assert [asked.headers["Authorization"] for asked in github.requests] == [f"Bearer {TOKEN}", None]

    web = connect_sites(github_token=TOKEN)
    elsewhere = serve({"*": Reply([])})
    github.failure = redirect(f"{elsewhere.url}/issues/6", 301)
    assert "it points to another host" in str(await web.read(over_http(github.add_issue(6))))
    assert not elsewhere.requests
    assert not any(asked.headers["Authorization"] for asked in site_html.requests)


async def test_a_wrong_token_is_named_and_not_printed(connect_sites, github):
    text = str(await connect_sites(github_token="ghp_expired").read(over_http(github.add_issue(5))))
    assert "Check CITELODE_GITHUB_TOKEN" in text
    assert "ghp_expired" not in text


async def test_a_thread_is_as_fresh_as_the_api_says(web, github):
    github.max_age = 0
    url = github.add_issue(5, chatter(1))
    await web.read(url)
    github.add_issue(5, chatter(2))
    assert "Comment by user2" in str(await web.read(url))
