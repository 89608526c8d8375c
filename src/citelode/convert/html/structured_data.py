"""What a page declares about itself for machines: meta tags and JSON-LD, and the genre that they claim."""

import json
import re
from collections import deque
from dataclasses import dataclass
from typing import Any, NamedTuple

from selectolax.lexbor import LexborHTMLParser

JsonObject = dict[str, Any]

# What a page describes beside its subject. Their names and dates are not the page's.
_SECONDARY_TYPES = frozenset(
    """
    Organization NewsMediaOrganization Person WebSite ImageObject BreadcrumbList ItemList Comment Review Answer
    Offer SiteNavigationElement
    """.split()  # noqa: SIM905
)
_NAMING_ATTRIBUTES = ("property", "name", "itemprop", "http-equiv")
_MAX_OBJECTS = 200
"""A catalogue may declare thousands of products. What describes the page comes first."""
MAX_DECLARED_LENGTH = 1000
"""Only so much of a declared title or author is cleaned and compared, since a page can make it megabytes long."""

_THREAD_ADDRESS = re.compile(
    r"forum|foro\b|thread|viewtopic|discuss|communit|/talk/|[/.](?:t|topic|questions?|comments|boards?|issues|item\?)\b"
)
_PRODUCT_ADDRESS = re.compile(r"/(?:products?|p|dp|itm|item)/")
_CATALOGUE_ADDRESS = re.compile(r"/(?:collections?|categor\w++|c|shop|browse|search|tags?)(?:[/?]|$)")
_MANUAL_ADDRESS = re.compile(r"[/.](?:docs?|documentation|manual|reference|api|wiki|developers?)[/.]")
_MANUAL_GENERATOR = re.compile(
    r"docutils|sphinx|docbook|texi2|makeinfo|doxygen|asciidoc|antora|mkdocs|mdbook|rustdoc|javadoc|jsdoc|typedoc|pdoc"
    r"|latex2html|groff|gtk-doc|exdoc|docusaurus|vitepress|starlight|bookdown|gitbook|docfx",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class StructuredData:
    """A page's machine-readable statements."""

    meta: dict[str, str]
    """The first content of each meta tag, by its lower-case name."""
    objects: list[JsonObject]
    """The JSON-LD objects that may describe the page, articles first."""
    names_by_id: dict[str, str]
    """The names of JSON-LD objects, for those that refer to them by `@id`."""

    @property
    def is_made_for_sharing(self) -> bool:
        """Whether it describes itself to search engines and social sites. Generated manuals do not."""
        return "og:title" in self.meta or bool(self.objects)

    def first_meta(self, *names: str) -> str:
        """The content of the first of these meta tags that the page has."""
        for name in names:
            if name in self.meta:
                return self.meta[name]
        return ""

    def values(self, key: str) -> list[str]:
        """The JSON-LD strings under `key`."""
        return [each[key] for each in self.objects if isinstance(each.get(key), str)]


class Genre(NamedTuple):
    """What kind of page its structured data and its address say it is. These are claims: several may hold, or none.

    The content model takes them as features, in this order.
    """

    article: bool
    dated: bool
    thread: bool
    product: bool
    catalogue: bool
    manual: bool


def genre_of(data: StructuredData, url: str) -> Genre:
    url = url.lower()
    types = " ".join([*map(type_of, data.objects), data.first_meta("og:type")]).lower()
    return Genre(
        article="article" in types or "blogpost" in types,
        dated="article:published_time" in data.meta or bool(data.values("datePublished")),
        thread="discussion" in types or "qapage" in types or bool(_THREAD_ADDRESS.search(url)),
        product="product" in types or bool(_PRODUCT_ADDRESS.search(url)),
        catalogue="collectionpage" in types or bool(_CATALOGUE_ADDRESS.search(url)),
        manual=bool(_MANUAL_ADDRESS.search(url) or _MANUAL_GENERATOR.search(data.first_meta("generator"))),
    )


def read(tree: LexborHTMLParser) -> StructuredData:
    objects = _json_ld_objects(tree)
    named = [each for each in objects if isinstance(each.get("name"), str)]
    names_by_id = {str(each["@id"]): each["name"] for each in named if "@id" in each}
    primary = [each for each in objects if type_of(each) not in _SECONDARY_TYPES]
    primary.sort(key=is_article, reverse=True)
    return StructuredData(_meta_tags(tree), primary, names_by_id)


def declared_prices(data: StructuredData) -> set[str]:
    """The significant digits of the prices that the page's offers and meta tags give."""
    prices = [data.first_meta("product:price:amount", "og:price:amount", "price")]
    for each in data.objects:
        offers = each.get("offers")
        for offer in offers if isinstance(offers, list) else [offers]:
            if isinstance(offer, dict):
                prices.append(str(offer.get("price") or offer.get("lowPrice")))
    return set(map(significant_digits, prices)) - {""}


def significant_digits(amount: str) -> str:
    """The same for "1.234,50" and "1234.5"."""
    return "".join(filter(str.isdigit, amount)).strip("0")


def is_article(json_ld: JsonObject) -> bool:
    """Whether an object is a piece of writing, rather than the page around one."""
    return type_of(json_ld).endswith(("Article", "Posting", "Question", "Recipe"))


def type_of(json_ld: JsonObject) -> str:
    """An object's schema.org type; the first, if it has several."""
    declared = json_ld.get("@type")
    if isinstance(declared, list) and declared:
        declared = declared[0]
    if not isinstance(declared, str):
        return ""
    return declared.rpartition("/")[2]


def _meta_tags(tree: LexborHTMLParser) -> dict[str, str]:
    meta: dict[str, str] = {}
    for node in tree.tags("meta"):
        attributes = node.attributes
        content = (attributes.get("content") or "").strip()
        if not content:
            continue
        for key in _NAMING_ATTRIBUTES:
            name = attributes.get(key)
            if name:
                meta.setdefault(name.lower(), content)
    return meta


def _json_ld_objects(tree: LexborHTMLParser) -> list[JsonObject]:
    queue: deque[Any] = deque()
    for script in tree.tags("script"):
        if script.attrs.get("type") != "application/ld+json":
            continue
        text = script.text().strip().removeprefix("//<![CDATA[").removesuffix("//]]>").rstrip("; \n")
        try:
            queue.append(json.loads(text, strict=False))
        except (ValueError, RecursionError):
            continue  # broken JSON-LD is common, and the page has other sources
    objects: list[JsonObject] = []
    while queue and len(objects) < _MAX_OBJECTS:
        item = queue.popleft()
        if isinstance(item, list):
            queue.extend(item)
        elif isinstance(item, dict):
            objects.append(item)
            queue.extend(item[key] for key in ("@graph", "mainEntity") if key in item)
    return objects
