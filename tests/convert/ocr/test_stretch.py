"""Scans and pictures of text, read by the real OCR engine."""

import io
import sys

import pypdfium2
import pytest

from citelode import ReadError, extract
from citelode.convert.dispatch import convert
from citelode.convert.document import Document
from citelode.convert.ocr import engine
from citelode.convert.options import ConvertOptions
from support.documents import FACT, drawn, pdf, printed_rows, put, scanned

needs_ocr = pytest.mark.skipif(not engine.is_installed(), reason="the `ocr` extra is not installed")


@needs_ocr
def test_a_scan_is_read_from_the_page_asked_for_and_marked():
    rows = [["Station", "2023", "2024"], ["Ridge", "14", ""], ["Mill", "", "22"], ["School", "80", "11"]]
    scan = scanned(
        drawn([put(50, 100, "Not this page.")], [put(50, 100, FACT), *printed_rows(rows, (50, 200, 280), 140)])
    )
    page = convert(Document(scan), ConvertOptions(first_ocr_page=2, ocr_seconds=600)).page
    assert page.markdown.startswith(f"[Page 1]\n\n[Page 2]\n\n(Read by OCR)\n\n{FACT}\n\n| Station | 2023 | 2024 |")
    assert "| Mill |  | 22 |" in page.markdown
    assert page.unread_pages == (1,)
    assert "#page=1" in page.notice


@needs_ocr
def test_with_no_time_left_the_pages_are_left_for_another_call():
    page = convert(Document(scanned(pdf([FACT], [FACT]), 20)), ConvertOptions(ocr_seconds=0.01)).page
    assert page.unread_pages == (1, 2)
    assert "pages 1-2" in page.notice


@needs_ocr
def test_a_picture_is_read_even_on_its_side():
    with pypdfium2.PdfDocument(pdf([FACT])) as document:
        picture = document[0].render(scale=2).to_pil().crop((80, 40, 800, 140)).rotate(90, expand=True)
    file = io.BytesIO()
    picture.save(file, "PNG")
    assert extract(file.getvalue()).markdown == f"(Read by OCR)\n\n{FACT}"


@needs_ocr
def test_a_letter_in_two_overlapping_boxes_is_read_once():
    from PIL import Image, ImageDraw

    picture = Image.new("RGB", (480, 160), "white")
    ImageDraw.Draw(picture).text((48, 48), "The tide is high", "black", font_size=48)
    file = io.BytesIO()
    picture.save(file, "PNG")
    assert extract(file.getvalue()).markdown.endswith("The tide is high")


def test_without_the_extra_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    for data in (scanned(pdf([FACT]), 20), b"\x89PNG\r\n\x1a\n"):
        with pytest.raises(ReadError, match="`ocr` extra"):
            extract(data)
    mixed = extract(
        drawn([put(50, 100, FACT)], [b"q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID f0> EI Q"])
    )
    assert mixed.notice.startswith("no text was found on page 2 of 2, which may be scanned")
    assert mixed.unread_pages == ()


@needs_ocr
def test_a_huge_picture_is_refused():
    from PIL import Image

    file = io.BytesIO()
    Image.new("1", (9500, 9000)).save(file, "PNG")
    with pytest.raises(ReadError, match="80 million pixels"):
        extract(file.getvalue())
