"""A picture of text, read by OCR. A TIFF may hold many pages."""

import dataclasses
import io
import warnings
from typing import Any

import numpy as np

from citelode.convert.conversion import Conversion
from citelode.convert.document import Document
from citelode.convert.errors import UnsupportedError
from citelode.convert.ocr import engine, stretch
from citelode.convert.options import ConvertOptions
from citelode.convert.pdf.bulk import Array
from citelode.convert.pdf.model import Sheet
from citelode.convert.pdf.writer import write
from citelode.errors import ReadError

_MAX_PIXELS = 80_000_000  # a phone's camera gives 50 million


def convert(document: Document, options: ConvertOptions) -> Conversion:
    if not stretch.is_available(options):
        raise UnsupportedError("unsupported: it is an image", advice="" if engine.is_installed() else engine.ADVICE)
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(document.data)) as image:
            count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1  # a GIF's frames are no pages
            pages = range(1, count + 1)
            read = stretch.read_stretch(pages, lambda page: _pixels(image, page), options)
    except Image.DecompressionBombError:
        raise _too_large() from None
    except (OSError, SyntaxError, ValueError, TypeError, EOFError):  # all of which Pillow raises for a bad file
        raise ReadError("the image is damaged or incomplete", kind="damaged") from None
    if not read.sheets and not read.unread:
        raise UnsupportedError("it is an image in which no text was found")

    if count == 1 and read.unread:
        raise ReadError("there was no time left to read the image by OCR", advice="Try again", kind="timeout")

    sheets = [read.sheets.get(page, Sheet()) for page in pages]
    # With several pages it is read like a PDF, by its page marks.
    page = write(sheets, keep_margins=True, kind="pdf" if count > 1 else "image")
    notice = "; ".join(read.notes(options.first_ocr_page))
    return Conversion(dataclasses.replace(page, notice=notice, unread_pages=read.unread))


def _pixels(image: Any, page: int) -> Array:
    from PIL import Image, ImageOps

    image.seek(page - 1)
    if image.width * image.height > _MAX_PIXELS:
        raise _too_large()
    picture = ImageOps.exif_transpose(image).convert("RGBA")
    # A long screenshot is limited by its area, since its longest side says little of the size of its letters.
    scale = min(engine.LONGEST_SIDE / (picture.width * picture.height) ** 0.5, engine.MAX_SIDE / max(picture.size), 1)
    picture = picture.resize((max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)))
    paper = Image.new("RGB", picture.size, "white")
    paper.paste(picture, mask=picture)
    return np.asarray(paper)[:, :, ::-1]


def _too_large() -> ReadError:
    return ReadError(f"too large: the limit for an image is {_MAX_PIXELS // 10**6} million pixels", kind="too_large")
