"""Outlines, lists of entries, the nearest text, and the default length."""

import re

import pytest

from citelode import UsageError
from support.site import Reply

pytestmark = pytest.mark.anyio


def markdown(site, text):
    return site.add("/", Reply(text, type="text/markdown"))


def log(days):
    return "# Log\n\n" + "".join(
        f"## Day {day}\n\n### Morning\n\nCalm.\n\n### Evening\n\nRain.\n\n" for day in range(days)
    )


async def test_a_long_outline_gives_up_levels_and_reaches_the_end(web, site):
    url = markdown(site, log(200))
    text = str(await web.read(url, outline=True))
    assert re.findall(r"## Day (\d+)", text) == [str(day) for day in range(200)]
    assert "400 deeper headings left out" in text
    assert "### Evening" in str(await web.read(url, outline=True, section="Day 199"))


async def test_an_outline_whose_top_level_is_too_long_goes_on_at_an_offset(web, site):
    url, offset, days = markdown(site, log(200)), 0, []
    while offset is not None:
        (excerpt,) = (await web.read(url, outline=True, offset=offset, max_chars=2000)).excerpts
        days += re.findall(r"## Day (\d+)", excerpt.text)
        offset = excerpt.next_offset
    assert days == [str(day) for day in range(200)]


SETTINGS = """## Timeouts\n
read_timeout\n: Seconds to wait.\n
retries\n: How often to try after a timeout. Deprecated.\n\n  - `connect_timeout`: For each try.\n
**idle timeout** delay\n\nCloses it. Deprecated.\n
## Logs\n\nNothing."""


async def test_outline_with_find_lists_and_counts_the_entries_of_that_name(web, site):
    url = markdown(site, SETTINGS)
    reading = await web.read(url, outline=True, find="timeout")
    listed = re.findall(r"(?m)^ *[#-]+ (.*) \(offset (\d+)\)$", reading.excerpts[0].text)
    assert [name for name, _ in listed] == ["Timeouts", "read_timeout", "connect_timeout", "idle timeout delay"]
    assert "in their name: 4" in str(reading)
    assert (await web.read(url, offset=listed[1][1])).excerpts[0].text.startswith("read_timeout")


async def test_if_no_entry_is_named_so_the_matches_in_the_text_are_shown(web, site):
    text = str(await web.read(markdown(site, SETTINGS), outline=True, find="deprecated"))
    assert "in their name: 0" in text
    assert text.count("Deprecated.") == 2


async def test_a_list_of_entries_that_is_cut_says_how_many_remain(web, site):
    text = str(await web.read(markdown(site, log(200)), outline=True, find="n", max_chars=1000))
    assert "in their name: 400" in text
    assert f"{400 - text.count('###')} more entries remain" in text


async def test_query_goes_with_neither_list(web, site):
    with pytest.raises(UsageError, match="only one of"):
        await web.read(markdown(site, SETTINGS), outline=True, query="timeout")


@pytest.mark.parametrize(
    ("phrase", "sentence"),
    [
        ("maximum retry count", "The maximal count of retries is five."),
        ("conection refused", "It fails with Connection refused."),
        ("潮位の観測所", "潮位観測所は港の北にあります。"),
    ],
)
async def test_find_without_a_match_shows_the_nearest_text(web, site, phrase, sentence):
    filler = "Boats come and go all day, and the count is kept in a book.\n\n" * 40
    text = str(await web.read(markdown(site, f"{filler}## Faults\n\n{sentence}\n\n{filler}"), find=phrase))
    assert f'no match for "{phrase}". This is the nearest text' in text
    assert sentence in text
    assert len(text) < 700


async def test_text_that_is_nothing_like_the_phrase_is_not_offered(web, site):
    reading = await web.read(markdown(site, SETTINGS), find="harbour dues for trawlers")
    assert (reading.excerpts[0].text, "Try `query`" in str(reading)) == ("", True)


@pytest.mark.parametrize("sentence", ["港の灯台は毎晩ともります。", "Маяк горит каждую ночь. "])
async def test_the_default_length_allows_for_wide_scripts(web, site, sentence):
    url = markdown(site, f"{sentence * 8}\n\n" * 300)
    reading = await web.read(url)
    assert 10_000 < len(str(reading).encode()) < 12_000
    assert len(reading.to_json().encode()) < 12_000
    assert reading.excerpts[0].next_offset == len(reading.excerpts[0].text)
    assert len(str(await web.read(url, max_chars=10_000))) > 9500


async def test_a_given_length_is_never_taken_for_the_default(web, site):
    url = markdown(
        site, "\n\n".join(f"On day {day} the tide at pier {day * 7} rose {day % 9} feet." for day in range(400))
    )
    usual, just_under, given = [
        len(str(await web.read(url, query="How high did the tide rise?", max_chars=chars)))
        for chars in (None, 9999, 10_000)
    ]
    assert usual < just_under
    assert abs(given - just_under) < 200
