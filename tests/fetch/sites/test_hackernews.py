"""Hacker News threads."""

import time

import pytest
from fetch.sites.offline import read_offline, reply_of
from fetch.sites.stand_ins import news_item

URL = "https://news.ycombinator.com/item?id=8"


def page_of(*comments, **fields):
    story = news_item(8, "ada", None, *comments, **{"type": "story", "title": "The pump stalls"} | fields)
    return read_offline(URL, [reply_of(story)])


def test_replies_follow_their_comment_even_if_that_was_deleted():
    page = page_of(
        news_item(12, None, None, news_item(13, "linus", "Orphan.")),
        news_item(9, "bob", "First.", news_item(10, "eve", "Second.", news_item(11, "bob", "Third."))),
    )
    assert [line for line in page.markdown.splitlines() if line.startswith("#")][1:] == [
        "## Comment by bob · 2024-05-06",
        "### Reply by eve · 2024-05-06 · to bob",
        "### Reply by bob · 2024-05-06 · to eve",
        "## Reply by linus · 2024-05-06 · to a deleted comment",
    ]


def test_a_shortened_link_is_whole_and_a_quotation_is_marked():
    link = '<a href="https:&#x2F;&#x2F;example.org&#x2F;long-path" rel="nofollow">https:&#x2F;&#x2F;example.org...</a>'
    page = page_of(news_item(9, "bob", f"&gt; It never stalls.<p>It does: {link}<p><pre><code>  a\n  b</code></pre>"))
    assert "> It never stalls.\n\nIt does: https://example.org/long-path\n\n```\n" in page.markdown


def test_a_very_deep_thread_is_read():
    comment = news_item(2000, "bob", "The last word.")
    for number in range(1999, 1000, -1):
        comment = news_item(number, "eve", "No.", comment)
    assert page_of(comment).markdown.endswith("The last word.")


def test_a_new_thread_says_that_it_may_be_incomplete():
    assert "latest comments may be missing" in page_of(created_at_i=time.time() - 60).notice
    assert not page_of().notice


@pytest.mark.anyio
async def test_a_thread_that_the_api_lacks_is_read_from_the_site(web):
    text = str(await web.read("http://news.ycombinator.com/item?id=404"))
    assert "in the HTML" in text
    assert "the API does not have this item yet" in text
