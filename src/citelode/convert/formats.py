"""The table of formats. To add one, write its converter in a file of its own and give it a row in `FORMATS`.

This module imports no converter, so that fetching and caching can consult the table without loading a parser.
"""

import re
from dataclasses import dataclass

from citelode.convert.languages import LANGUAGE_BY_SUFFIX
from citelode.convert.options import ConvertOptions

SIGNATURE_BYTES = 4096
"""How many of a document's first bytes its signature is looked for in."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Format:
    """All that the rest of the program knows about one format."""

    name: str
    converter: str
    """`module:function`, imported on first use. The function takes a `Document` and `ConvertOptions`."""
    signature: re.Pattern[bytes] | None = None
    """Matches the first bytes. It outranks the media type, which outranks the name."""
    media_subtypes: tuple[str, ...] = ()
    """What follows the `/` of a media type, or its `+`."""
    suffixes: tuple[str, ...] = ()
    is_text: bool = True
    """Its bytes are text, which `scope=raw` gives as it is."""
    is_markup: bool = False
    """It may declare its own encoding, in a `<meta>` tag or an XML declaration."""
    whole_only: bool = False
    """A part of it is of no use. So its ceiling is `max_document_bytes`, and not `max_page_bytes`."""
    options: tuple[str, ...] = ("scope",)
    """The fields of `ConvertOptions` that change its page."""

    def variant(self, options: ConvertOptions) -> str:
        """A cache key for the options: two that give the same page of this format have the same key."""
        return " ".join(f"{name}={getattr(options, name)}" for name in self.options)


_LINK_OPTIONS = ("scope", "links", "collect_links")
_XML_SUFFIXES = ("xml", "rss", "atom", "nxml", "jats", "dita", "dbk", "docbook", "tei", "fb2", "ttml", "xlf", "xliff",
                 "xsd", "xsl", "xslt", "wsdl", "xaml", "gpx", "kml", "plist")  # fmt: skip

HTML = Format(
    name="html",
    converter="citelode.convert.webpage:convert",
    media_subtypes=("html", "xhtml+xml"),
    suffixes=("html", "htm", "xhtml", "shtml"),
    is_markup=True,
    options=_LINK_OPTIONS,
)
PDF = Format(
    name="pdf",
    converter="citelode.convert.pdf.document:convert",
    # Servers put warnings before the header. A text that only quotes one has it in a code block, or no object after it.
    signature=re.compile(
        rb"[\xef\xbb\xbf\0 \t\r\n]*+%PDF-"
        rb"|(?=[^%]*+(?:%[^%]*+)*?%PDF-)"  # a quick look, since most documents have none
        rb"(?:(?!```|<pre|<code|PK\x03\x04|\x1f\x8b)[^\0])*?"
        rb"(?<!    )%PDF-\d\.\d\s++(?:%[^\n\r]{0,2}[\x80-\xff]|\d++ 0 obj)"
    ),
    suffixes=("pdf",),
    is_text=False,
    whole_only=True,
    options=("scope", "links", "first_ocr_page"),
)
OFFICE = Format(
    name="office",
    converter="citelode.convert.office.document:convert",
    signature=re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0|\{\\rtf"),  # ZIP, OLE and RTF
    suffixes=("doc", "docx", "ppt", "pptx", "xls", "xlsx", "odt", "ods", "odp", "rtf", "epub"),
    is_text=False,
    whole_only=True,
    options=_LINK_OPTIONS,
)
GZIP = Format(
    name="gzip",
    converter="citelode.convert.compressed:convert",
    signature=re.compile(rb"\x1f\x8b\x08"),
    suffixes=("gz",),
    is_text=False,
    whole_only=True,
    options=(*_LINK_OPTIONS, "first_ocr_page"),
)
NOTEBOOK = Format(
    name="notebook",
    converter="citelode.convert.notebook:convert",
    signature=re.compile(rb'\s*+\{\s*+"(?:cells":\s*+\[\s*+\{[^\0]{0,300}?"cell_type"|nbformat")'),
    media_subtypes=("x-ipynb+json",),
    suffixes=("ipynb",),
    whole_only=True,
    options=_LINK_OPTIONS,
)
IMAGE = Format(
    name="image",
    converter="citelode.convert.image:convert",
    signature=re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*", re.DOTALL),
    suffixes=("png", "jpg", "jpeg", "gif", "webp", "tif", "tiff"),
    is_text=False,
    whole_only=True,
    options=("first_ocr_page",),
)
MAIL = Format(
    name="mail",
    converter="citelode.convert.mail:convert",
    # Header lines, of which one says that the message is MIME. A line from an mbox file may stand before them.
    signature=re.compile(
        rb"(?:\xef\xbb\xbf)?(?:From \S[^\n]*+\n)?(?:[\w-]++:[^\n]*+\n(?:[ \t][^\n]*+\n)*+)*?(?i:MIME-Version): ?1\.0"
    ),
    media_subtypes=("rfc822", "related", "x-mimearchive"),
    suffixes=("eml", "mht", "mhtml"),
    whole_only=True,
    options=_LINK_OPTIONS,
)
MARKDOWN = Format(
    name="markdown",
    converter="citelode.convert.markdown:convert",
    media_subtypes=("markdown", "x-markdown"),
    suffixes=("md", "markdown", "mdx", "mdown"),
    options=_LINK_OPTIONS,
)
JSON = Format(
    name="json",
    converter="citelode.convert.verbatim:convert_json",
    media_subtypes=("json",),
    suffixes=("json", "jsonl", "ndjson", "geojson"),
)
CSV = Format(
    name="csv",
    converter="citelode.convert.delimited:convert",
    media_subtypes=("csv", "tab-separated-values"),
    suffixes=("csv", "tsv", "tab", "psv"),
)
XML = Format(
    name="xml",
    converter="citelode.convert.verbatim:convert_xml",
    media_subtypes=("xml",),
    suffixes=_XML_SUFFIXES,
    is_markup=True,
)
FEED = Format(
    name="feed", converter="citelode.convert.feed:convert", is_markup=True, options=("scope", "collect_links")
)
CODE = Format(name="code", converter="citelode.convert.verbatim:convert_code", suffixes=tuple(LANGUAGE_BY_SUFFIX))
TEXT = Format(name="text", converter="citelode.convert.text.document:convert", suffixes=("txt", "text", "rst", "log"))

FORMATS = (HTML, PDF, OFFICE, GZIP, NOTEBOOK, IMAGE, MAIL, MARKDOWN, JSON, CSV, XML, FEED, CODE, TEXT)

BY_SUFFIX = {suffix: each for each in FORMATS for suffix in each.suffixes}
BY_MEDIA_SUBTYPE = {subtype: each for each in FORMATS for subtype in each.media_subtypes}


def by_signature(start: bytes) -> Format | None:
    """The format that a document's first bytes prove, if they prove one."""
    for each in FORMATS:
        if each.signature and each.signature.match(start, 0, SIGNATURE_BYTES):
            return each
    return None


def is_whole_only(start: bytes) -> bool:
    """Whether a document that begins with these bytes is of use only when it is whole."""
    found = by_signature(start)
    return found is not None and found.whole_only
