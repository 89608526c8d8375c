"""Hand a document to the converter of its format."""

import dataclasses
import functools
import pkgutil
from collections.abc import Callable

from citelode.convert.conversion import Conversion
from citelode.convert.document import Document
from citelode.convert.options import ConvertOptions
from citelode.core.page import Page
from citelode.core.text import inert

ConverterFunction = Callable[[Document, ConvertOptions], Conversion]
_converter: Callable[[str], ConverterFunction] = functools.cache(pkgutil.resolve_name)
"""Imports a converter on first use."""


def convert(document: Document, options: ConvertOptions) -> Conversion:
    """The document as a page, or a `ReadError` with the reason why it cannot be read."""
    if options.scope == "raw" and document.format.is_text:
        return Conversion(Page(url=document.url, markdown=inert(document.text()), kind="text"))
    conversion = _converter(document.format.converter)(document, options)
    page = dataclasses.replace(conversion.page, url=document.url)
    return dataclasses.replace(conversion, page=page)
