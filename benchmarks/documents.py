"""PDFs and OCR: beside liteparse, through each interface, and as they grow."""

import io
import itertools
import re
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pypdfium2
from PIL import Image, ImageFilter

import citelode
from benchmarks import interfaces
from benchmarks.bench import Bench, report
from benchmarks.measure import Job, compare
from tests.support.documents import scanned

_READS = 3
_LONG_LINE_CHARS = 20
_NOT_WORDS = re.compile(r"\[Page \d+\]|\(Read by OCR\)|```|[|#^]|---")
_PLAIN_MARKS = str.maketrans("‘’“”–—", "''\"\"--")


def run(bench: Bench) -> None:
    reports = sorted((bench.data.folder / "answers" / "reports").glob("*.pdf"))
    short = sorted((bench.data.folder / "tables").glob("*.pdf"))
    citelode.extract(short[0].read_bytes())
    for what, paths in (("short PDFs with tables", short), ("company reports", bench.draw(reports, 4))):
        ours = sum(_cpu_seconds(path.read_bytes()) for path in paths)
        theirs = sum(bench.peer("convert_liteparse", list(map(str, paths))))
        pages = sum(len(pypdfium2.PdfDocument(path)) for path in paths)
        report(what, pages=pages, cpu_s=ours, liteparse_cpu_s=theirs, times_the_peer=ours / theirs)

    source = bench.draw(reports, 1)[0]
    files = {f"{count} pages": _pages_of(source, count) for count in (2, 50, 500)}
    fifty, five_hundred = _cpu_seconds(files["50 pages"]), _cpu_seconds(files["500 pages"])
    report("500 pages against 50", cpu_s=five_hundred, times=five_hundred / fifty)
    for name in ("2 pages", "50 pages"):
        compare(bench, f"read a PDF of {name}", _reads(bench, files[name], files[name]))
    over_stdio = {"stdio": interfaces.stdio}
    compare(bench, "read a PDF of 500 pages", _reads(bench, files["500 pages"], files["500 pages"]), over_stdio)
    page = _pages_of(source, 1)
    compare(bench, "read a scanned page", _reads(bench, scanned(page, 200), page), over_stdio)


def ocr_errors(bench: Bench) -> None:
    """Print pages to pictures, and compare the words that OCR reads with those of the page itself."""
    files = sorted((bench.data.folder / "tables").glob("*.pdf")) + sorted(bench.data.folder.glob("answers/*/*.pdf"))
    pages = [_pages_of(path, 1) for path in bench.draw(files, 12)]
    for what, spoil in (("clean, 200 dpi", _clean), ("askew, blurred and noisy, 150 dpi JPEG", _spoiled)):
        errors, unordered_errors, total = 0, 0, 0
        began = time.process_time()
        for page in pages:
            wanted = _words(citelode.extract(page, scope="page").markdown)
            found = _words(citelode.extract(spoil(pypdfium2.PdfDocument(page)[0])).markdown)
            errors += _edit_distance(wanted, found)
            unordered_errors += (Counter(wanted) - Counter(found)).total()
            total += len(wanted)
        report(
            f"OCR, {what}",
            words=total,
            word_error_percent=100 * errors / total,
            words_missed_percent=100 * unordered_errors / total,
            cpu_s_a_page=(time.process_time() - began) / len(pages),
        )


def _reads(bench: Bench, data: bytes, original: bytes) -> list[Job]:
    """A right answer has a long line of the original's first pages, as PDFium reads them."""
    with pypdfium2.PdfDocument(original) as document:
        text = "\n".join(page.get_textpage().get_text_range() for page in itertools.islice(document, 2))
    lines = [line for line in text.splitlines() if len(line) > _LONG_LINE_CHARS]
    # Each copy has a comment of its own at the end, so that no cache knows it.
    urls = [bench.publish(data + b"\n%%%d\n" % number, ".pdf") for number in range(_READS)]
    return [Job("read_page", {"url": url}, [lines]) for url in urls]


def _cpu_seconds(data: bytes) -> float:
    began = time.process_time()
    citelode.extract(data)
    return time.process_time() - began


def _pages_of(path: Path, count: int) -> bytes:
    """A PDF of so many pages: up to fifty from the middle of the file, repeated as needed."""
    file = io.BytesIO()
    with pypdfium2.PdfDocument(path) as source, pypdfium2.PdfDocument.new() as copy:
        middle = len(source) // 2
        copy.import_pages(source, [(middle + number % 50) % len(source) for number in range(count)])
        copy.save(file)
    return file.getvalue()


def _clean(page: pypdfium2.PdfPage) -> bytes:
    file = io.BytesIO()
    page.render(scale=200 / 72).to_pil().save(file, "PNG")
    return file.getvalue()


def _spoiled(page: pypdfium2.PdfPage) -> bytes:
    picture = page.render(scale=150 / 72).to_pil().convert("L")
    picture = picture.rotate(1.5, Image.Resampling.BICUBIC, fillcolor=255).filter(ImageFilter.GaussianBlur(0.7))
    noise = np.random.default_rng(0).normal(0, 12, (picture.height, picture.width))
    file = io.BytesIO()
    Image.fromarray(np.clip(np.asarray(picture) + noise, 0, 255).astype(np.uint8)).save(file, "JPEG", quality=50)
    return file.getvalue()


def _words(markdown: str) -> list[str]:
    return _NOT_WORDS.sub(" ", markdown).translate(_PLAIN_MARKS).split()


def _edit_distance(wanted: list[str], found: list[str]) -> int:
    row = list(range(len(found) + 1))
    for index, word in enumerate(wanted, 1):
        above, row = row, [index]
        for column, other in enumerate(found):
            row.append(min(above[column] + (word != other), above[column + 1] + 1, row[column] + 1))
    return row[-1]
