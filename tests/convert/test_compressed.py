"""Gzipped files."""

import gzip
import random

import pytest

from citelode import ReadError, extract
from support.documents import FACT, pdf


def test_the_document_inside_is_read_by_its_own_name():
    page = extract(gzip.compress(b"site,low\nridge,-31\n"), url="https://example.org/log.csv.gz?v=2")
    assert page.markdown.endswith("| ridge | -31 |")
    assert page.url == "https://example.org/log.csv.gz?v=2"
    assert FACT in extract(gzip.compress(pdf([FACT]))).markdown


def test_a_file_that_unpacks_past_the_ceiling_is_cut_with_a_note():
    page = extract(gzip.compress(b"frost\n" * 2_000_000, 1))
    assert len(page.markdown) <= 5_000_000
    assert "first 5 MB" in page.notice


def test_an_incomplete_file_gives_its_start_with_a_note():
    text = FACT + random.Random(1).randbytes(20_000).hex()
    page = extract(gzip.compress(text.encode())[:5000])
    assert page.markdown.startswith(FACT)
    assert "incomplete" in page.notice


@pytest.mark.parametrize(
    ("data", "kind"),
    [(gzip.compress(gzip.compress(b"text")), "unsupported"), (b"\x1f\x8b\x08" + b"\xff" * 40, "damaged")],
    ids=["nested", "damaged"],
)
def test_what_cannot_be_unpacked_is_refused(data, kind):
    with pytest.raises(ReadError) as raised:
        extract(data)
    assert raised.value.kind == kind


def test_a_file_that_is_cut_off_keeps_its_documents_own_notice():
    paragraphs = "".join(f"<p>Night {n} at the observatory was colder than the one before it.</p>" for n in range(3000))
    html = f"<html><h1>Nights</h1><iframe src='https://example.org/chart'></iframe>{paragraphs}"
    page = extract(gzip.compress(html.encode())[:5000], url="https://example.org/nights.html.gz")
    assert "incomplete" in page.notice
    assert "https://example.org/chart" in page.notice
