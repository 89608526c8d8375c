"""The static search indexes of Sphinx, MkDocs, Zensical and mdBook: where one is, and what it holds."""

import html
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from citelode.fetch.sitemaps.site_map import InvertedIndex, MapAddress, MapEntry, SiteMap, resolver

# Each generator's pages load a script, or set a variable, that gives the way to the manual's root.
_ROOT = r"""(?P<root>[^"'\s<>=]{0,300}?)"""
_SPHINX_SCRIPT = re.compile(rf"""src=["']?{_ROOT}_static/(?:documentation_options|doctools)\.js""")
_MKDOCS_ROOT = re.compile(
    rf"""(?:var base_url ?= ?|id=["']?__config[^>]{{0,60}}>[^<]{{0,2000}}?"base": ?)["']{_ROOT}["']"""
)
_ZENSICAL = re.compile(r"""content=["']?zensical""")  # its pages are otherwise those of Material for MkDocs
_MDBOOK_ROOT = re.compile(rf"""path_to_root ?= ?["']{_ROOT}["']""")
_MDBOOK_INDEX = re.compile(rf"""path_to_searchindex_js ?= ?["']{_ROOT}["']""")  # from 0.5, its name holds a hash
_SPHINX_OWN_PAGE = re.compile(r"""(?:href|action)=["']?[^"'\s<>=]{0,300}?\b(?:genindex|search)(\.html|/|)["'\s>]""")
_STRING_OR_BARE_KEY = re.compile(r'"(?:[^"\\]++|\\.)*+"?|(?<=[{,])([\w$]++)(?=:)')
_JS_ESCAPE = re.compile(r"\\([\\'])")
_TAG = re.compile(r"<[^<>]*+>")


def search_index_of(source: str, url: str) -> MapAddress | None:
    """The search index of the manual that the HTML page `source` belongs to."""
    resolve = resolver(url)
    if sphinx := _SPHINX_SCRIPT.search(source):
        own_page = _SPHINX_OWN_PAGE.search(source)
        return MapAddress("sphinx", resolve(sphinx["root"] + "searchindex.js"), own_page[1] if own_page else ".html")
    if mdbook := _MDBOOK_INDEX.search(source):
        return MapAddress("mdbook", resolve(mdbook["root"]))
    if mdbook := _MDBOOK_ROOT.search(source):
        return MapAddress("mdbook", resolve(mdbook["root"] + "searchindex.js"))
    if mkdocs := _MKDOCS_ROOT.search(source):
        root = mkdocs["root"].rstrip("/") or "."
        if _ZENSICAL.search(source):
            return MapAddress("zensical", resolve(f"{root}/search.json"))
        return MapAddress("mkdocs", resolve(f"{root}/search/search_index.json"))
    return None


def parse_sphinx(text: str, url: str, page_suffix: str) -> SiteMap:
    """`Search.setIndex({...})`: titles, headings and documented objects, and the stems on each page."""
    literal = text[text.index("{") : text.rindex("}") + 1]
    if not literal.startswith('{"'):  # before Sphinx 5, a JavaScript object with bare keys
        literal = _STRING_OR_BARE_KEY.sub(lambda token: f'"{token[1]}"' if token[1] else token[0], literal)
    index = json.loads(literal)

    resolve = resolver(url)
    urls = [resolve(_sphinx_reference(name, page_suffix)) for name in index["docnames"]]
    titles = [_plain(title) for title in index["titles"]]
    entries = [MapEntry(page, title, is_title=True) for page, title in zip(urls, titles, strict=True)]
    entries += [MapEntry(urls[document], label) for document, label in _sphinx_labels(index)]

    postings: dict[str, list[int]] = {}
    for terms in (index["terms"], index.get("titleterms", {})):
        for stem, documents in terms.items():
            postings.setdefault(stem.lower(), []).extend(_as_list(documents))
    if "alltitles" not in index:  # before Sphinx 5.2, only the stems of the headings are there
        for stem, documents in index.get("titleterms", {}).items():
            entries += [MapEntry(urls[document], stem) for document in _as_list(documents)]
    return SiteMap(entries, InvertedIndex(urls, postings))


def parse_mkdocs(text: str, root: str, key: str) -> SiteMap:
    """Under `key`, a `{"location", "title", "text"}` for each page and for each of its sections."""
    resolve = resolver(root)
    entries = []
    for document in json.loads(text)[key]:
        location = document["location"]
        label, body = _plain(document["title"]), _plain(document.get("text", ""))
        entries.append(MapEntry(resolve(location), label, text=body, is_title="#" not in location))
    return SiteMap(entries)


def parse_mdbook(text: str, url: str) -> SiteMap:
    """An elasticlunr index. Only its addresses and stored sections are decoded: the rest, a trie, is most of it."""
    if "JSON.parse('" in text[:200]:
        text = _JS_ESCAPE.sub(r"\1", text)
    locations = _value_after(text, '"doc_urls":', 0)
    sections = _value_after(text, '"docs":', text.index('"documentStore"'))
    resolve = resolver(url)
    entries = []
    seen = set()
    for number, location in enumerate(locations):
        section, page = sections[str(number)], resolve(location)
        label, context = _plain(section["title"]), _plain(section.get("breadcrumbs", ""))
        entries.append(MapEntry(page, label, context, _plain(section["body"]), is_title=page not in seen))
        seen.add(page)
    return SiteMap(entries)


def _sphinx_reference(name: str, page_suffix: str) -> str:
    if page_suffix != ".html" and (name == "index" or name.endswith("/index")):
        return "./" + name.removesuffix("index")
    return f"./{name}{page_suffix}"


def _sphinx_labels(index: dict[str, Any]) -> Iterator[tuple[int, str]]:
    """Each heading, index entry and documented object, with its document."""
    for table in ("alltitles", "indexentries"):
        for label, places in index.get(table, {}).items():
            yield from ((place[0], label) for place in places)
    for prefix, members in index.get("objects", {}).items():
        named: Iterable[tuple[str, Any]]
        # Before Sphinx 4.3 the members were keyed by name. Since then, the name is a member's last field.
        named = members.items() if isinstance(members, dict) else ((member[4], member) for member in members)
        for name, member in named:
            yield member[0], f"{prefix}.{name}" if prefix else name


def _as_list(documents: int | list[int]) -> list[int]:
    return documents if isinstance(documents, list) else [documents]


def _value_after(text: str, key: str, start: int) -> Any:
    value, _ = json.JSONDecoder().raw_decode(text[text.index(key, start) + len(key) :].lstrip())
    return value


def _plain(markup: str) -> str:
    return html.unescape(_TAG.sub("", markup))
