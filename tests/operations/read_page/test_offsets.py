"""Walking a long scan with `offset` alone. The reader stands in for OCR that manages two pages a call."""

import pytest

from citelode import Page
from citelode.arguments.requests import ReadRequest
from citelode.fetch.access import Access
from citelode.fetch.results import PageCopy
from citelode.operations.read_page.run import read_pages

pytestmark = pytest.mark.anyio

PAGES = range(1, 6)


def words_of(number):
    return f"Page {number} has these words. " * 12


class Scan:
    async def fetch(self, location, access, options, deadline):
        first = options.conversion.first_ocr_page
        markdown, anchors = "", {}
        for number in PAGES:
            anchors[f"page={number}"] = len(markdown)
            markdown += f"[Page {number}]\n\n"
            if first <= number < first + 2:
                markdown += words_of(number) + "\n\n"
        unread = tuple(number for number in PAGES if not first <= number < first + 2)
        return PageCopy(Page(url=location, markdown=markdown, kind="pdf", anchors=anchors, unread_pages=unread))


@pytest.mark.parametrize("max_chars", [300, 5000])
@pytest.mark.parametrize(("fragment", "first"), [("", 1), ("#page=2", 2)])
async def test_offsets_give_every_page_once(max_chars, fragment, first):
    offset, text = 0, ""
    while offset is not None:
        request = ReadRequest(f"https://example.org/scan.pdf{fragment}", offset=offset, max_chars=max_chars)
        (excerpt,) = (await read_pages(request, Scan(), Access(), None, 0)).excerpts
        text += excerpt.text
        offset = excerpt.next_offset
    assert text == "".join(f"[Page {number}]\n\n{words_of(number)}\n\n" for number in PAGES[first - 1 :])
