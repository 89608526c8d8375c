"""What a site calls its elements, as evidence of what they hold."""

import functools
import re
import string

from citelode.convert.html.content.bags import BOUNDARY

# Words of class names and ids, grouped by what they mark. A word that ends in * also matches as a prefix.
HINTS = {
    "body": (
        "articlebody storybody postbody entrycontent postcontent articlecontent richtext rte prose markdown wysiwyg"
    ),
    "content": "content contents main maincontent",
    "text": "text body copy txt",
    "article": "article post entry story blog hentry news artikel",
    "docs": "doc docs documentation document reference api",
    "navigation": "nav* menu* breadcrumb* pagination pager dropdown megamenu submenu toolbar skip",
    "header": "header masthead topbar head",
    "hero": "hero intro lead standfirst dek deck subtitle summary excerpt abstract",
    "footer": "footer* foot copyright legal colophon contentinfo disclaimer disclosure",
    "side": "sidebar* aside widget* rail complementary side",
    "comments": "comment* disqus respond kommentar* coment*",
    "thread": "reply replies answer* message* thread* topic* forum* question bbwrapper cooked",
    "related": (
        "related* recommend* popular trending more similar teaser* latest recent next prev previous outbrain taboola"
    ),
    "sharing": "share* sharing social* follow facebook twitter print",
    "promotion": "ad ads advert* sponsor* promo* banner cta newsletter* subscri* signup paywall donate",
    "overlay": "cookie* consent gdpr modal* popup overlay dialog drawer tooltip",
    "byline": "author* byline* bio meta date time timestamp published dateline avatar user*",
    "signature": "signature* sig",
    "taxonomy": "tag tags category categories label badge",
    "caption": "caption* credit* figure image photo gallery media video slide* carousel swiper",
    "contents": "toc tableofcontents outline",
    "form": "form search login input filter* facet* sort btn button cart",
    "product": "product* price sku",
    "details": "description detail* spec specs specification* feature* faq* accordion tab tabs tabpanel recipe",
    "reviews": "review* rating* testimonial*",
    "card": "card* item tile grid list listing result*",
    "title": "title headline heading",
    "unspoken": "ariahidden mobile",
}
LANDMARKS = {
    "article": "article",
    "main": "main",
    "nav": "nav",
    "header": "header",
    "footer": "footer",
    "aside": "aside",
    "form": "form fieldset",
    "figure": "figure",
    "figcaption": "figcaption",
    "section": "section",
    "quote": "blockquote",
    "item": "li",
    "definitions": "dl",
    "cell": "td th",
    "dialog": "dialog",
}
FLAGS = [f"named_{hint}" for hint in HINTS] + [f"in_{landmark}" for landmark in LANDMARKS]
"""What each bit of an element's flags means."""

_HINT_BITS = {word: 1 << bit for bit, words in enumerate(HINTS.values()) for word in words.split()}
_PREFIX = re.compile("|".join(word[:-1] for word in _HINT_BITS if word.endswith("*")))
LANDMARK_BITS = {tag: 1 << bit for bit, tags in enumerate(LANDMARKS.values(), len(HINTS)) for tag in tags.split()}

_CAMEL_HUMP = re.compile(r"[A-Z](?<=[a-z].)")
# Classes that file a post under its subjects, or state a layout or a variant, say nothing about the element itself.
_NO_HINT = re.compile(r" (?:(?:tag|category|has|no|with|format|status)-|comments-open|[^ :\[\n]*+[:\[])[^ \n]*+")
_LETTERS = bytes(code if chr(code) in string.ascii_letters + "\n" else 32 for code in range(256)).lower()


def mask_of(*flags: str) -> int:
    """The mask of these flags."""
    return sum(1 << FLAGS.index(flag) for flag in flags)


def words_of(lines: str) -> list[str]:
    """The words in lines of class names, with `BOUNDARY` before those of each line."""
    spaced = _CAMEL_HUMP.sub(_after_space, _NO_HINT.sub("", " " + lines.replace("\n", "\n ")))
    letters = spaced.encode("ascii", "replace").translate(_LETTERS).decode()
    return (BOUNDARY + letters.replace("\n", f" {BOUNDARY} ")).split()


def _after_space(match: re.Match[str]) -> str:
    return " " + match[0]


@functools.lru_cache(maxsize=4096)  # sites use the same few thousand words
def flags_of(word: str) -> int:
    """The hint in one word."""
    prefix = _PREFIX.match(word)
    if prefix and not word.startswith(("commentary", "navy")):
        return _HINT_BITS[prefix[0] + "*"]
    return _HINT_BITS.get(word, 0)
