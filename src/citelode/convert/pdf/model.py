"""What is on a PDF's page. Lengths are in points, from the top left corner as the text is read."""

import bisect
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

WIDE_GAP = 0.65
"""In ems. A space between words is narrower, even in a monospaced font, so a wider gap may part two cells."""


class Extent:
    """Anything that has a left and a right edge."""

    __slots__ = ()
    left: float
    right: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2


_left, _right = attrgetter("left"), attrgetter("right")


def overlapping(extent: Extent, row: Sequence[Extent]) -> range:
    """The indexes of those in a row, from left to right, that an extent overlaps. If none, it starts at the next."""
    return range(bisect.bisect(row, extent.left, key=_right), bisect.bisect_left(row, extent.right, key=_left))


@dataclass(slots=True, eq=False)
class TextSpan(Extent):
    """Text on one baseline, with no wide gap in it."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    """The height of an em."""
    bold: bool = False
    monospaced: bool = False
    after_space: bool = False
    """The file has white space before it."""
    after_rule: bool = False
    """A vertical rule stands just before it."""
    is_aside: bool = False
    """It is outside the flow of the text: at an angle to the rest, or in a running head."""
    has_leader: bool = False
    """A row of dots leads from it to the next span."""
    is_field: bool = False
    """It is the value of a form field, whose baseline is an estimate."""
    rise: float = 0.0
    """How far above the baseline it is set: positive for a superscript, and negative for a subscript."""
    height: float = 0.0
    """How far a turned span reaches up from its lower end, which is then its `baseline`."""

    @property
    def middle(self) -> float:
        """The y of the middle of its small letters."""
        return self.baseline - max(self.size / 3, self.height / 2)


class Line(Extent):
    """The spans that share a baseline, from left to right. Wide gaps or rules part them."""

    ends_column = False

    def __init__(self, spans: list[TextSpan]) -> None:
        longest = spans[0] if len(spans) == 1 else max(spans, key=lambda span: len(span.text))
        self.spans = spans
        self.first, self.last = spans[0], spans[-1]
        self.left, self.right = self.first.left, self.last.right
        self.baseline = longest.baseline
        self.size = longest.size

    @property
    def text(self) -> str:
        return " ".join([span.text for span in self.spans])

    def step_from(self, above: "Line") -> float:
        """From baseline to baseline, less the height of any column heads that are turned on their side."""
        return self.baseline - above.baseline - max(span.height for span in self.spans)

    @property
    def bold(self) -> bool:
        return all(span.bold for span in self.spans)

    @property
    def monospaced(self) -> bool:
        return all(span.monospaced for span in self.spans)


class Rule(NamedTuple):
    """A drawn line. For a horizontal one, `position` is its y, and it runs from x = `start` to `end`."""

    position: float
    start: float
    end: float

    @property
    def length(self) -> float:
        return self.end - self.start

    def runs_past(self, extent: Extent) -> bool:
        """Whether a horizontal rule passes over or under the centre of something."""
        return self.start < extent.centre < self.end


class Bookmark(NamedTuple):
    """An entry of the file's outline, and the point on its page that it opens. Levels count from one."""

    title: str
    level: int
    x: float = 0.0
    y: float = 0.0


@dataclass(slots=True)
class Sheet:
    """One page of a PDF, or one picture."""

    height: float = 0.0
    spans: list[TextSpan] = field(default_factory=list)
    turned: list[TextSpan] = field(default_factory=list)
    """Text at an angle to the rest, such as the label of an axis or a stamp in the margin."""
    horizontals: list[Rule] = field(default_factory=list)
    verticals: list[Rule] = field(default_factory=list)
    bars: list[Rule] = field(default_factory=list)
    """The horizontal strokes that stand alone, however short, as that of a fraction does."""
    bookmarks: list[Bookmark] = field(default_factory=list)
    picture_share: float = 0.0
    """How much of the page its images cover."""
    path_count: int = 0
    comments: list[str] = field(default_factory=list)
    """What reviewers have written in pop-up notes."""
    attachments: list[str] = field(default_factory=list)
    """The names of the files that are pinned to it."""
    has_typed_notes: bool = False
    """Some of its text was typed over it afterwards."""
    has_hidden_text: bool = False
    is_damaged: bool = False
    is_recognised: bool = False
    """Its text was read by OCR."""


@dataclass(slots=True, eq=False)
class Column(Extent):
    """A column of a table."""

    left: float
    right: float
    lines: set[Line] = field(default_factory=set)
    """Those that have a cell in it, where only such cells show that it is there."""


@dataclass(slots=True, eq=False)
class Table:
    """A table, and where it stands."""

    header: list[str]
    """Empty if the table begins with its data."""
    rows: list[list[str]]
    columns: list[Column]
    baseline: float
    """Its top edge, by which it takes its place among the lines."""
    has_bold_header: bool = False

    @property
    def left(self) -> float:
        return self.columns[0].left

    @property
    def right(self) -> float:
        return self.columns[-1].right


@dataclass(slots=True, eq=False)
class Heading:
    """A heading, and where it stands."""

    text: str
    size: int
    baseline: float
    right: float = math.inf
    level: int = 0
    """Zero until it is known. That of a bookmarked heading is known from the start."""
    bookmark: str = ""
    """The title that its bookmark has."""


Item = Line | Table | Heading
"""What a page is laid out into."""
