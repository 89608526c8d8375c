"""Tell a document's format from its first bytes, its declared type and its name, in that order of trust."""

import re

from w3lib.encoding import read_bom

from citelode.convert import formats
from citelode.convert.errors import UnsupportedError
from citelode.convert.formats import BY_SUFFIX, SIGNATURE_BYTES, Format
from citelode.core.text import one_line

_SUPPORTED = "Citelode reads HTML, PDF, text, Markdown, JSON, CSV, XML, feeds, notebooks, mail and office files"
_OTHER_IMAGE = re.compile(rb"....ftyp(avif|heic)", re.DOTALL)
_CONTROL = re.compile("[\0-\x08\x0e-\x1a\x1c-\x1f]")
# Text may hold a few stray control characters. Random bytes hold about one in ten.
_STRAY_CONTROLS = 2
_MAX_CONTROL_SHARE = 0.02

_FIRST_TAG = re.compile(r"(?:\s|<\?[^>]*+>|<!--.*?-->)*+<(?:!doctype\s++)?([\w:]++)", re.IGNORECASE | re.DOTALL)
_HTML_ROOTS = ("html", "head", "body")
_HTML_TAG = re.compile(r"</?(p|div|a|br|span|h[1-6]|table|ul|li|script|body|article)\b[^<>]*+>", re.IGNORECASE)
_JSON_START = re.compile(r'\s*+(\{\s*+"[^"\n]*+"\s*+:|\[\s*+\{\s*+")')
# A server runs these, so the reply under such a name is the script's output and not its source.
_SERVER_SCRIPTS = ("php", "pl", "py", "rb", "sh")
# The source of these may itself be a whole HTML document.
_TEMPLATES = ("astro", "cshtml", "ejs", "erb", "gohtml", "handlebars", "hbs", "heex", "j2", "jinja", "jinja2",
              "liquid", "mustache", "njk", "razor", "svelte", "tmpl", "twig", "vue")  # fmt: skip


def format_of(data: bytes, content_type: str, url: str) -> Format:
    """Raises `UnsupportedError` for bytes that no converter reads."""
    proven = formats.by_signature(data)
    if proven:
        return proven
    media_type = content_type.partition(";")[0].strip().lower()
    head = _head(data, content_type)
    first_tag = _FIRST_TAG.match(head)
    root = first_tag[1].lower() if first_tag else ""
    if root == "svg" or _OTHER_IMAGE.match(data):
        raise UnsupportedError("unsupported: it is an image", advice=_SUPPORTED)
    if root not in _HTML_ROOTS and _is_binary(head):
        declared_type = one_line(media_type, 60) or "no type"
        raise UnsupportedError(f"unsupported: it is binary data ({declared_type})", advice=_SUPPORTED)
    return _text_format(head, root, _by_media_type(media_type), suffix_of(url))


def suffix_of(url: str) -> str:
    """The lower-case extension of an address or a path."""
    path = url
    if "://" in url:
        without_query = url.partition("#")[0].partition("?")[0]
        path = without_query.partition("://")[2].partition("/")[2]
    name = path.replace("\\", "/").rpartition("/")[2]
    _, dot, suffix = name.rpartition(".")
    return suffix.lower() if dot else ""


def _head(data: bytes, content_type: str) -> str:
    """The start of the text, decoded well enough to see its ASCII."""
    encoding, mark = read_bom(data)
    if not encoding:
        encoding = "utf-16-le" if "utf-16" in content_type.lower() else "latin-1"
    return data[len(mark or b"") : SIGNATURE_BYTES].decode(encoding, "replace")


def _is_binary(head: str) -> bool:
    return len(_CONTROL.findall(head)) > _STRAY_CONTROLS + _MAX_CONTROL_SHARE * len(head)


def _by_media_type(media_type: str) -> Format | None:
    subtype = media_type.partition("/")[2]
    syntax = subtype.rpartition("+")[2]  # as in application/ld+json
    return formats.BY_MEDIA_SUBTYPE.get(subtype) or formats.BY_MEDIA_SUBTYPE.get(syntax)


def _text_format(head: str, root: str, by_type: Format | None, suffix: str) -> Format:
    by_name = BY_SUFFIX.get(suffix)
    if by_name and not by_name.is_text:  # its signature would have proved it
        by_name = None
    if root in ("rss", "feed") or (root == "rdf:rdf" and "purl.org/rss" in head):
        return formats.FEED
    if by_name is formats.CODE and _is_source(head, root, by_type, suffix):
        return formats.CODE
    if root == "body" and (by_type or by_name) is formats.XML:  # a part of a JATS or TEI document
        return formats.XML
    if root in _HTML_ROOTS:
        return formats.HTML
    if by_name is formats.CODE and root:
        by_name = None
    if by_name is formats.NOTEBOOK and by_type is formats.JSON:
        return formats.NOTEBOOK
    declared = by_type or by_name
    if declared is formats.HTML:
        return _called_html(head, by_name)
    return declared or _by_looks(head, root)


def _is_source(head: str, root: str, by_type: Format | None, suffix: str) -> bool:
    """Whether text under a source file's name is that source, and not a page that shows it or that it printed."""
    if suffix in _SERVER_SCRIPTS:
        return by_type is None and (not root or "<?php" in head)
    if root in _HTML_ROOTS:
        return by_type is None and suffix in _TEMPLATES
    return by_type is None or (by_type is formats.HTML and suffix in _TEMPLATES)


def _called_html(head: str, by_name: Format | None) -> Format:
    """Many servers call everything HTML."""
    if _JSON_START.match(head):
        return formats.JSON
    if by_name is formats.XML and head.lstrip().startswith("<?xml"):
        return formats.XML
    if "<" in head or "&" in head or not head.strip():
        return formats.HTML
    return formats.TEXT


def _by_looks(head: str, root: str) -> Format:
    # XML vocabularies such as JATS and DocBook have a <p> and a <table> too. XHTML has been told by its root.
    if head.lstrip().startswith("<?xml") or (root and "<!doctype" in head[:200].lower()):
        return formats.XML
    if root and len(_HTML_TAG.findall(head)) > 1:
        return formats.HTML
    if _JSON_START.match(head):
        return formats.JSON
    return formats.TEXT
