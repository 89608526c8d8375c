"""The order in which known pages are picked."""

from citelode.core.page import Link
from citelode.core.site_part import SiteFilter
from citelode.fetch.sitemaps.site_map import InvertedIndex, MapEntry, SiteMap
from citelode.operations.explore.frontier import Frontier
from citelode.operations.explore.matching import findings_in, search_links
from citelode.operations.explore.terms import Terms

ROOT = "https://example.org/"


def order(question, links):
    terms = Terms.of(question)
    frontier = Frontier(terms)
    found = [Link(url=ROOT + path, text=text) for path, text in links]
    frontier.add(search_links(found, terms, SiteFilter.of([ROOT])))
    return [page.url.removeprefix(ROOT) for page in frontier.take(len(links), terms.emphases())]


def test_words_written_apart_find_a_joined_name():
    assert order("unit test", [("a", "Tides"), ("b", "unittest")])[0] == "b"


def test_a_calendar_does_not_crowd_out_other_pages():
    days = [(f"events?day={day}", "Harbour events") for day in range(50)]
    others = [(f"about/{name}", name) for name in ("staff", "boats", "fees", "tides")]
    assert "guide" in order("harbour events", [*days, *others, ("guide", "Events")])[:6]


def test_spellings_of_one_page_are_picked_once():
    spellings = ["a/", "a/index.html#top", "a.md", "a/?utm_source=x"]
    assert order("tides", [(path, "Tides") for path in spellings]) == ["a/"]


def test_a_search_index_finds_words_that_no_title_holds():
    urls = [ROOT + name for name in ("a", "b", "c")]
    titles = [MapEntry(url, "Chapter", is_title=True) for url in urls]
    # "dai" and "gener" are the stems of Sphinx's older stemmer.
    stems = SiteMap(titles, InvertedIndex(urls, {"tide": [0], "dai": [1, 2], "gener": [2]}))
    sections = SiteMap(
        [*titles, MapEntry(urls[1], "Use", text="A day"), MapEntry(urls[2], "Use", text="Generated days")]
    )
    terms = Terms.of("generate day")
    for site_map in (stems, sections):
        frontier = Frontier(terms)
        frontier.add(findings_in(site_map, terms, SiteFilter.of([ROOT])))
        assert [page.url for page in frontier.take(3, terms.emphases())] == urls[::-1]


def test_the_language_is_guessed_as_the_ranking_guesses_it():
    assert Terms.of("¿Cómo bloqueo filas?").language == "es"
