"""Set text on the pages of a PDF as different programs do. Lengths are in points, from the top left corner."""

import ctypes
import functools
import math
import textwrap

import pypdfium2
import pypdfium2.raw as pdfium

from citelode import extract
from support.documents import PROSE, drawn, put, rule

_STANDARD_FONTS = {"text": b"Helvetica", "code": b"Courier", "bold": b"Helvetica-Bold"}
_JAPANESE = (
    b"<< /Type /Font /Subtype /Type0 /BaseFont /HeiseiMin-W3 /Encoding /UniJIS-UCS2-%s /DescendantFonts [<< /Type /Font"
    b" /Subtype /CIDFontType0 /BaseFont /HeiseiMin-W3 /DW 1000 /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1)"
    b" /Supplement 2 >> /FontDescriptor << /FontName /HeiseiMin-W3 /Flags 6 /Ascent 880 /Descent -120"
    b" /FontBBox [0 -120 1000 880] >> >>] >>"
)
TEXT = " ".join(PROSE)
PICTURE = b"BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID f0> EI"


def with_fonts(**more):
    """The entries of a page that has these fonts too, as well as `across` and `down` for Japanese."""
    fonts = {
        name: b"<< /Subtype /Type1 /BaseFont /%s /Encoding /WinAnsiEncoding >>" % base
        for name, base in _STANDARD_FONTS.items()
    }
    fonts |= {"across": _JAPANESE % b"H", "down": _JAPANESE % b"V", **more}
    return b"/Resources << /Font << %s >> >>" % b" ".join(b"/%s %s" % (name.encode(), fonts[name]) for name in fonts)


def read(*operations, **more):
    """The Markdown of one page, less its mark."""
    return extract(drawn(operations, **more)).markdown.removeprefix("[Page 1]").removeprefix("\n\n")


def blocks(*operations, **more):
    return read(*operations, **more).split("\n\n")


def pages_of(data, **options):
    """The blocks of each page."""
    pages = extract(data, **options).markdown.split("[Page ")[1:]
    return [page.strip().split("\n\n")[1:] for page in pages]


def cells(markdown):
    """The rows of all tables."""
    lines = [line for line in markdown.split("\n") if line.startswith("|") and not line.startswith("| ---")]
    return [[cell.strip() for cell in line[1:-1].split("|")] for line in lines]


@functools.cache
def _advance(letter, font):
    with pypdfium2.PdfDocument.new() as document:
        handle = pdfium.FPDFText_LoadStandardFont(document, _STANDARD_FONTS[font])
        advance = ctypes.c_float()
        pdfium.FPDFFont_GetGlyphWidth(handle, ord(letter), 1000, advance)
        pdfium.FPDFFont_Close(handle)
    return advance.value / 1000


def width(words, size=10, font="text"):
    return size * sum(_advance(letter, font) for letter in words)


def centred(x, y, words, size=10, font="text"):
    return put(x - width(words, size, font) / 2, y, words, size, font)


def flush_right(x, y, words, size=10, font="text"):
    return put(x - width(words, size, font), y, words, size, font)


def spaced(x, y, *parts, size=10, font="text"):
    """Words one after the other. A number between them is a gap, in ems."""
    operations = b""
    for part in parts:
        if isinstance(part, str):
            operations += put(x, y, part, size, font)
        x += width(part, size, font) if isinstance(part, str) else part * size
    return operations


def lines(x, y, texts, step=12, size=10, font="text"):
    return b"".join(put(x, y + step * row, text, size, font) for row, text in enumerate(texts))


def paragraph(x, y, text=TEXT, chars=80, **style):
    return lines(x, y, textwrap.wrap(text, chars), **style)


def turned(x, y, words, degrees=90, size=10):
    """Text that begins at the point, and is turned anticlockwise."""
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    matrix = b"q %.4f %.4f %.4f %.4f %g %g cm " % (cosine, sine, -sine, cosine, x, 792 - y)
    return matrix + put(0, 792, words, size) + b"Q\n"


def japanese(x, y, text, font="across", size=12):
    codes = text.encode("utf-16-be").hex().encode()
    return b"BT /%s %g Tf %g %g Td <%s> Tj ET\n" % (font.encode(), size, x, 792 - y, codes)


def grid(xs, ys):
    return b"".join([*(rule(x, ys[0], x, ys[-1]) for x in xs), *(rule(xs[0], y, xs[-1], y) for y in ys)])


def box(left, top, right, bottom, grey=0):
    return b"q %g g %g %g %g %g re f Q\n" % (grey, left, 792 - bottom, right - left, bottom - top)


def picture(top=0, bottom=792):
    return b"q 612 0 0 %g 0 %g cm %s Q\n" % (bottom - top, 792 - bottom, PICTURE)


def with_bookmarks(pages, bookmarks):
    """A bookmark is its level from one, its title, its page from one or None, and perhaps the y that it points to."""
    root = 4 + 2 * len(pages)
    entries = {root: {}}
    last_at = {0: root}
    for number, (level, title, page, *y) in enumerate(bookmarks, root + 1):
        entries[number] = {b"Title": b"<FEFF%s>" % title.encode("utf-16-be").hex().encode()}
        if page:
            view = b"/XYZ 50 %g null" % (792 - y[0]) if y else b"/Fit"
            entries[number][b"Dest"] = b"[%d 0 R %s]" % (2 + 2 * page, view)
        owner, key = (last_at[level], b"Next") if level in last_at else (last_at[level - 1], b"First")
        entries[owner][key] = b"%d 0 R" % number
        last_at = {depth: entry for depth, entry in last_at.items() if depth < level} | {level: number}
    objects = [b"<< %s >>" % b" ".join(b"/%s %s" % pair for pair in entry.items()) for entry in entries.values()]
    return drawn(*pages, catalog=b"/Outlines %d 0 R" % root, more_objects=objects)
