"""Read as many scanned pages as one call has time for, and say what became of the others."""

import itertools
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from citelode.convert.ocr import engine
from citelode.convert.options import ConvertOptions
from citelode.convert.pdf.bulk import Array
from citelode.convert.pdf.model import Sheet

_MAX_PAGES = 10  # about as much text as one call returns
_FIRST_PAGE_SECONDS = 5.0  # a full page on one core, with loading the models
_SAFETY = 1.5  # the next page may be fuller than the slowest so far
_MAX_RANGES = 12  # that a note lists


@dataclass(slots=True)
class Stretch:
    """What OCR made of a scan in one call. Pages count from one."""

    sheets: dict[int, Sheet] = field(default_factory=dict)
    """The pages in which text was found."""
    unread: tuple[int, ...] = ()
    """The pages that another call could read."""

    def notes(self, first_page: int) -> Iterator[str]:
        if self.sheets:
            yield f"OCR read {named(self.sheets)}, so some characters may be wrong"
        if later := [page for page in self.unread if page >= first_page]:
            yield f"OCR has yet to read {named(later)}: add #page={later[0]} to the address"
        if self.unread and self.unread[0] < first_page:
            yield f"the scanned text before this stretch begins at #page={self.unread[0]}"


def is_available(options: ConvertOptions) -> bool:
    return options.ocr_seconds > 0 and engine.is_installed()


def read_stretch(pages: Sequence[int], picture: Callable[[int], Array], options: ConvertOptions) -> Stretch:
    """Recognise `pages` in order, from `first_ocr_page` on. `picture` gives the pixels of one."""
    deadline = time.monotonic() + options.ocr_seconds
    stretch = Stretch()
    durations: dict[int, float] = {}
    for page in [page for page in pages if page >= options.first_ocr_page][:_MAX_PAGES]:
        began = time.monotonic()
        if began + (_SAFETY * max(durations.values()) if durations else _FIRST_PAGE_SECONDS) > deadline:
            break
        sheet = engine.recognise(picture(page))
        durations[page] = time.monotonic() - began
        if sheet.spans:
            stretch.sheets[page] = sheet
    stretch.unread = tuple(page for page in pages if page not in durations)
    return stretch


def named(pages: Iterable[int]) -> str:
    """Such as "page 3", or "pages 3, 7-9"."""
    numbers = sorted(pages)
    ranges = []
    for _, pairs in itertools.groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in pairs]
        ranges.append(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]))
    more = " and others" if len(ranges) > _MAX_RANGES else ""
    return f"{'pages' if len(numbers) > 1 else 'page'} {', '.join(ranges[:_MAX_RANGES])}{more}"
