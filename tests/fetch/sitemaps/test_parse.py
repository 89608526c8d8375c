"""Each kind of map, on files from the real generators and on files that are no maps."""

import contextlib
import gzip
import json
import random
from pathlib import Path

import pytest

from citelode import ReadError
from citelode.fetch.sitemaps.parse import parse_map
from citelode.fetch.sitemaps.search_indexes import search_index_of
from citelode.fetch.sitemaps.site_map import MAX_ENTRIES, MapAddress

GENERATED = Path(__file__).parent / "generated"
ROOT = "https://tidewatch.example/v2/"


def search_index(generator):
    address = search_index_of((GENERATED / generator / "index.html").read_text(), ROOT)
    return address, (GENERATED / generator / address.url.removeprefix(ROOT)).read_bytes()


def labels(site_map):
    return {(entry.url.removeprefix(ROOT), entry.label) for entry in site_map.entries}


@pytest.mark.parametrize(
    ("generator", "setup", "front"),
    [
        ("sphinx-4", "guide/setup.html", "index.html"),
        ("sphinx-9", "guide/setup.html", "index.html"),
        ("sphinx-9-dirhtml", "guide/setup/", ""),
    ],
)
def test_sphinx(generator, setup, front):
    site_map = parse_map(*search_index(generator))
    assert {(setup, "Setting up"), (setup, "gauge.calibrate"), (front, "Tidewatch")} <= labels(site_map)
    assert (setup, "power") in {(url, label.lower()) for url, label in labels(site_map)}
    assert [site_map.index.urls[number] for number in site_map.index.postings["batteri"]] == [ROOT + setup]


@pytest.mark.parametrize(
    ("generator", "setup"),
    [
        ("mkdocs", "guide/setup/"),
        ("mkdocs-material", "guide/setup/"),
        ("zensical", "guide/setup/"),
        ("mdbook", "guide/setup.html"),
    ],
)
def test_indexes_that_hold_the_text(generator, setup):
    entries = parse_map(*search_index(generator)).entries
    (power,) = [entry for entry in entries if entry.label == "Power"]
    assert (power.url, power.text.strip()) == (ROOT + setup, "The battery lasts ninety days between charges.")
    assert {entry.label for entry in entries if entry.is_title} == {"Tidewatch", "Setting up", "Daily work"}


def test_mdbook_as_a_plain_object_and_with_escaped_quotes():
    index = {
        "doc_urls": ["a.html#b"],
        "index": {"documentStore": {"docs": {"0": {"title": "B", "body": 'It\'s "\\"'}}}},
    }
    escaped = json.dumps(index, separators=(",", ":")).replace("\\", "\\\\").replace("'", "\\'")
    for script in (f"Object.assign(window.search, {json.dumps(index)});", f"window.search = JSON.parse('{escaped}');"):
        (entry,) = parse_map(MapAddress("mdbook", ROOT + "searchindex.js"), script.encode()).entries
        assert (entry.url, entry.text) == (ROOT + "a.html", 'It\'s "\\"')


def test_llms_txt():
    site_map = parse_map(MapAddress("llms_txt", ROOT + "llms.txt"), (GENERATED / "mkdocs/llms.txt").read_bytes())
    assert site_map.entries[0][:3] == (ROOT + "guide/setup/index.md", "Setting up", "Mounting and power")
    with pytest.raises(ReadError):
        parse_map(MapAddress("llms_txt", ROOT), b"<!doctype html>[a](b)")


@pytest.mark.parametrize("name", ["sitemap.xml", "sitemap.xml.gz"])
def test_sitemap(name):
    site_map = parse_map(MapAddress("sitemap", ROOT + name), (GENERATED / "mkdocs" / name).read_bytes())
    assert [entry.url for entry in site_map.entries] == [ROOT, ROOT + "guide/daily/", ROOT + "guide/setup/"]


def test_a_sitemap_index_leads_to_sitemaps():
    xml = "<sitemapindex><sitemap><loc> <![CDATA[https://a.example/1.xml]]> </loc></sitemap>"
    xml += "<sitemap><loc>https://a.example/?a&amp;copy=2</loc></sitemap></sitemapindex>"
    further = parse_map(MapAddress("sitemap", ROOT), xml.encode()).further_maps
    assert [address.url for address in further] == ["https://a.example/1.xml", "https://a.example/?a&copy=2"]


def test_a_sitemap_of_a_million_lines_is_cut():
    bomb = gzip.compress(b"<urlset>" + b"<url><loc>https://a.example/page</loc></url>\n" * 1_000_000, compresslevel=1)
    assert len(parse_map(MapAddress("sitemap", ROOT), bomb).entries) == MAX_ENTRIES


def test_a_contents_page_gives_each_link_the_words_around_it():
    html = """<dl><dt>barnacles, <a href="daily.html#x">Daily work</a>, <a href="faq.html">FAQ</a></dt>
    <dt><b><a href="setup.html">setup(1)</a></b></dt> <dd><p>Mount the gauge</p><ul><li>other</ul></dd></dl>
    <a href="terms.html">Concept index</a> <a href="update-index.html">update-index(1)</a>"""
    site_map = parse_map(MapAddress("contents", ROOT), html.encode())
    contexts = {entry.label: entry.context.strip(" ,") for entry in site_map.entries}
    assert (contexts["Daily work"], contexts["FAQ"], contexts["setup(1)"]) == (
        "barnacles",
        "barnacles",
        "Mount the gauge",
    )
    assert [address.url for address in site_map.further_maps] == [ROOT + "terms.html"]


@pytest.mark.parametrize("generator", ["sphinx-4", "sphinx-9", "mkdocs", "mdbook"])
def test_a_damaged_index_gives_a_map_or_our_error(generator):
    address, data = search_index(generator)
    for seed in range(150):
        chance = random.Random(seed)
        start = chance.randrange(min(len(data), 1500))
        noise = chance.choice([b"", b"null", b"[]", b"-9", b'"', b"{}", b"[" * 2000])
        with contextlib.suppress(ReadError):
            site_map = parse_map(address, data[:start] + noise + data[start + chance.randrange(6) :])
            assert all(isinstance(entry.label, str) for entry in site_map.entries)
