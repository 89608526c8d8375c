"""Arguments as models and people really send them."""

import contextlib
import random

import pytest

from citelode import UsageError
from citelode.arguments.requests import DeepSearchRequest, ReadRequest, SearchRequest, StatusRequest
from citelode.errors import ArgumentError


@pytest.mark.parametrize(
    ("name", "sent", "meant"),
    [
        ("count", "5", 5),
        ("count", 5.0, 5),
        ("count", 500, 50),
        ("max_chars", "12,000", 12_000),
        ("safesearch", 1, "moderate"),
        ("safesearch", False, "off"),
        ("type", "Images", "image"),
        ("more_queries", '["a","b"]', ("a", "b")),
        ("more_queries", "cats, dogs", ("cats, dogs",)),
        ("sites", "a.org, b.org", ("a.org", "b.org")),
        ("sites", ["www.A.org/", "-site:b.org", "bücher.de"], ("a.org", "-b.org", "xn--bcher-kva.de")),
        ("sites", "[A.org/Docs/3.1, '-b.org/r/x']", ("a.org/Docs/3.1", "-b.org/r/x")),
        ("sites", "http://me:secret@[::1]:8000/a/b.html?x#y", ("http://[::1]:8000/a/b.html",)),
        ("engines", "Google, bing news", ("google", "bing news")),
        ("freshness", "pw", "week"),
        ("freshness", "past month", "month"),
        ("freshness", "2026-01-01to2026-02-01", "2026-01-01..2026-02-01"),
        ("freshness", "2026-01-01..", "2026-01-01.."),
        ("freshness", "..2026-02-01", "..2026-02-01"),
        ("language", "en_us", "en-US"),
        ("language", "ZH-hans", "zh-Hans"),
        ("region", "uk", "GB"),
        *(("freshness", placeholder, "") for placeholder in (None, "", "null", "None")),
        *(("count", placeholder, 8) for placeholder in (None, "", "null")),
        *(("sites", placeholder, ()) for placeholder in (None, "[]", [], [""], "null")),
    ],
)
def test_it_is_read_as_meant(name, sent, meant):
    assert getattr(SearchRequest.of({"query": "frost", name: sent}), name) == meant


@pytest.mark.parametrize("sent", [["a", "b"], '["a", "b"]'])
def test_a_list_of_queries_spills_into_more_queries(sent):
    request = SearchRequest.of({"query": sent, "more_queries": "c"})
    assert (request.query, request.more_queries) == ("a", ("b", "c"))


@pytest.mark.parametrize("text", ["null", "None", "[1, 2]", "[]", "[x] done", "404"])
def test_any_text_can_be_searched_for_or_found(text):
    assert SearchRequest(text).query == ReadRequest("a.org", find=text).find == text


def test_flags_and_addresses():
    request = ReadRequest.of(
        {"url": "https://a.org/x,y", "more_urls": "https://b.org, https://c.org", "outline": "true"}
    )
    assert (request.url, request.more_urls, request.outline) == (
        "https://a.org/x,y",
        ("https://b.org", "https://c.org"),
        True,
    )


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"type": "pictures"}, "`type` must be one of web, news, image, video, local; got 'pictures'"),
        ({"cuont": 3}, "Unknown argument `cuont`. Did you mean `count`. Allowed: query, more_queries"),
        ({"count": "many"}, "`count` must be a whole number from 1 to 50"),
        ({"offset": -1}, "`offset` must be a whole number from 0"),
        ({"freshness": "2026-02-30..2026-03-01"}, "`freshness` must be day, week"),
        ({"freshness": "2026-03-02..2026-03-01"}, "in order"),
        ({"sites": ["a.org OR (b"]}, "`sites` must be domains"),
        ({"language": "en.evil.org/"}, "`language` must be a language code"),
        ({"query": " \u200b"}, "`query` is required"),
        ({"query": "x" * 9000}, "at most 8,000 characters"),
        ({"more_queries": list("abcdefghij")}, "at most 9 items"),
    ],
)
def test_an_error_names_the_field_and_what_it_takes(values, message):
    with pytest.raises(UsageError, match=message):
        SearchRequest.of({"query": "frost"} | values)


@pytest.mark.parametrize("kind", [DeepSearchRequest, ReadRequest, SearchRequest, StatusRequest])
def test_any_json_gives_a_request_that_reads_back_the_same_or_our_error(kind):
    dice = random.Random(3)
    values = [
        None,
        True,
        0,
        -1,
        2.5,
        1e99,
        10**400,
        float("nan"),
        "",
        "a",
        "[",
        '["a"]',
        "day",
        "3-",
        "\ud800",
        {},
        {"a": 1},
    ]
    values += [[], [[]], ["a", None, 2], [{"a": 1}], "[" * 5000]
    made = 0
    for _ in range(1500):
        sent = {each.name: "frost" for each in kind.arguments() if each.required}
        sent |= {each.name: dice.choice(values) for each in dice.sample(kind.arguments(), 2)}
        with contextlib.suppress(UsageError):
            request = kind.of(sent)
            made += 1
            assert kind.of(vars(request)) == request
    assert made > 50


def test_a_front_end_can_spell_the_names_in_an_error():
    with pytest.raises(ArgumentError) as wrong:
        ReadRequest("a.org", max_chars="`links`")
    assert wrong.value.worded(str.upper).startswith("MAX_CHARS must be a whole number from 1 to 40000; got '`links`'")
    with pytest.raises(ArgumentError) as conflict:
        ReadRequest("a.org", query="a", outline=True)
    assert conflict.value.worded(str.upper) == "Give only one of QUERY and OUTLINE."


@pytest.mark.parametrize("value", ["ftp://me:se/cret@a.org", ["me:se/cret@a.org:port"]])
def test_an_error_quotes_no_password(value):
    with pytest.raises(UsageError) as wrong:
        SearchRequest("frost", sites=value)
    assert "cret" not in str(wrong.value)
