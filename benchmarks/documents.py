"""PDFs and OCR: beside liteparse, through each interface, and as they grow."""

import asyncio
import contextlib
import functools
import http.server
import io
import os
import re
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pypdfium2
from PIL import Image, ImageFilter

import citelode
from benchmarks.bench import CITELODE, Bench, Stdio, megabytes, report
from tests.support.documents import scanned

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
    files["a scanned page"] = scanned(_pages_of(source, 1), 200)
    with _served(bench, files) as addresses:
        _through_interfaces(addresses)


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


def _through_interfaces(addresses: dict[str, str]) -> None:
    def timed(interface: str, read: Callable[[str], object], names: Sequence[str], pid: int = 0) -> None:
        for name in names:
            began = time.perf_counter()
            read(f"{addresses[name]}?by={interface}")
            memory = {"MB": megabytes(pid)} if pid else {}
            report(f"{interface}: read {name}", s=time.perf_counter() - began, **memory)

    with asyncio.Runner() as runner:
        web = citelode.Client(files=True)
        runner.run(web.read(addresses["2 pages"]))  # starts a worker
        timed("library", lambda url: runner.run(web.read(url)), ["2 pages", "50 pages"])
        runner.run(web.aclose())

    def command(url: str) -> None:
        subprocess.run([CITELODE, "read", url], stdout=subprocess.DEVNULL, check=True)

    timed("command", command, ["2 pages", "50 pages"])
    with Stdio([CITELODE, "serve"]) as server:

        def call(url: str) -> None:
            text, succeeded = server.call("read_page", {"url": url})
            if not succeeded:
                raise RuntimeError(text)

        call(addresses["2 pages"] + "?warm")
        timed("stdio", call, list(addresses), server.process.pid)


class _QuietFiles(http.server.SimpleHTTPRequestHandler):
    def log_message(self, format: str, *arguments: object) -> None:
        pass


@contextlib.contextmanager
def _served(bench: Bench, files: dict[str, bytes]) -> Iterator[dict[str, str]]:
    """The address of each file, on a loopback server."""
    handler = functools.partial(_QuietFiles, directory=os.fspath(bench.scratch))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        addresses = {}
        for number, (name, data) in enumerate(files.items()):
            (bench.scratch / f"{number}.pdf").write_bytes(data)
            addresses[name] = f"http://127.0.0.1:{server.server_port}/{number}.pdf"
        yield addresses
        server.shutdown()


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
