"""Checks of what runs on this machine: the models, the conversion workers, the browser and the extras."""

import asyncio
import importlib.util
import io
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import click

from citelode.cli.doctor.finding import Finding, Level, sentence
from citelode.client import Client
from citelode.convert.document import Document
from citelode.convert.extract import extract
from citelode.convert.ocr import engine as ocr_engine
from citelode.convert.workers.pool import WorkerPool
from citelode.errors import CitelodeError
from citelode.fetch.access import Access
from citelode.fetch.browser.launcher import Browser
from citelode.fetch.http.downloader import Downloader
from citelode.inference.loader import ModelLoader
from citelode.inference.models import Models
from citelode.settings import Settings

_SAMPLE_TEXT = "Springtide"
_SAMPLE_PICTURE_SIZE = (480, 160)
_SAMPLE_FONT_SIZE = 48


def check_models(settings: Settings) -> Iterator[Finding]:
    models = Models(settings)
    yield _load("model", "CITELODE_RERANKER", models.reranker_loader)
    multilingual = models.embedder_loader
    if multilingual.switched_off or multilingual.on_disk:
        yield _load("multilingual", "CITELODE_MULTILINGUAL_EMBEDDER", multilingual)
    else:  # it is the largest, and many never need it
        detail = f"{multilingual.name} is fetched on the first question that is not in English."
        yield Finding("multilingual", "skip", detail)


async def check_converter(client: Client) -> Finding:
    """Every page is converted in a worker process, which a sandbox may not let us start."""
    with tempfile.TemporaryDirectory() as folder:
        sample = Path(folder, "sample.html")
        await asyncio.to_thread(sample.write_bytes, b"<p>A sample.</p>")
        try:
            await client.read(str(sample))
        except CitelodeError as error:
            return Finding("converter", "FAIL", sentence(error))
    return Finding("converter", "ok", "converts pages in a worker process")


async def check_browser(client: Client) -> Finding:
    # The browser is handed this page, so nothing is fetched.
    page = Document(b"<script>document.write('drawn '.repeat(99))</script>", "http://doctor.invalid/")
    browser = Browser(client.settings, Downloader(client.settings, client.network, client.storage, WorkerPool()))
    try:
        await browser.render(page, Access())
    except CitelodeError as error:
        level: Level = "skip"
        if client.settings.browser:
            level = "FAIL"
        elif error.kind == "browser":  # one is installed, and does not work
            level = "warn"
        return Finding("browser", level, f"For JavaScript pages: {sentence(error)}")
    finally:
        await browser.aclose()
    return Finding("browser", "ok", "renders pages")


def check_office() -> Finding:
    if not importlib.util.find_spec("anydoc"):
        return Finding("office", "skip", "For office files, add the `office` extra.")
    return _check_extra("office", "reads office files", rf"{{\rtf1 {_SAMPLE_TEXT}}}".encode)


def check_ocr() -> Finding:
    if not ocr_engine.is_installed():
        return Finding("ocr", "skip", "For scans and images, add the `ocr` extra.")
    return _check_extra("ocr", "reads scans and images", _sample_picture)


def _check_extra(extra: str, ability: str, make_sample: Callable[[], bytes]) -> Finding:
    try:
        text = extract(make_sample()).markdown
    except Exception as error:  # such as a system library that OpenCV needs and a server lacks
        return Finding(extra, "FAIL", f"It is installed, but does not run: {sentence(error)}")
    if _SAMPLE_TEXT not in text:
        return Finding(extra, "FAIL", f"It misread a sample. Install the `{extra}` extra again.")
    return Finding(extra, "ok", ability)


def _load(part: str, variable: str, loader: ModelLoader) -> Finding:
    if loader.switched_off:
        return Finding(part, "skip", "switched off")
    if not loader.on_disk:
        click.echo(f"Fetching {loader.name}, once.", err=True)
    loader.wait()
    if not loader.error:
        return Finding(part, "ok", loader.name)
    if loader.error.kind == "no_runtime":  # this platform has none, so nothing is broken
        return Finding(part, "warn", f"{sentence(loader.error)} Keywords rank alone.")
    return Finding(part, "FAIL", f"{sentence(loader.problem)} It is set by {variable}. Ranking goes on without it.")


def _sample_picture() -> bytes:
    from PIL import Image, ImageDraw  # it comes with the extra

    picture = Image.new("RGB", _SAMPLE_PICTURE_SIZE, "white")
    ImageDraw.Draw(picture).text(
        (_SAMPLE_FONT_SIZE, _SAMPLE_FONT_SIZE), _SAMPLE_TEXT, "black", font_size=_SAMPLE_FONT_SIZE
    )
    file = io.BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()
