"""What is on a PDF's page. Lengths are in points, from the top left corner as the text is read."""

from dataclasses import dataclass, field
from typing import NamedTuple

WIDE_GAP = 0.65
"""In ems. A space between words is narrower, even in a monospaced font, so a wider gap may part two cells."""

_SAME_EDGE = 20.0


@dataclass(slots=True, eq=False)
class TextSpan:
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
    is_turned: bool = False
    """It stands at an angle to the rest of the page."""
    has_leader: bool = False
    """A row of dots leads from it to the next span."""
    is_field: bool = False
    """It is the value of a form field, whose baseline is an estimate."""
    rise: float = 0.0
    """How far above the baseline it is set: positive for a superscript, and negative for a subscript."""

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def middle(self) -> float:
        """The y of the middle of its small letters."""
        return self.baseline - self.size / 3


class Line:
    """The spans that share a baseline, from left to right. Wide gaps or rules part them."""

    __slots__ = ("baseline", "left", "right", "size", "spans")

    def __init__(self, spans: list[TextSpan]) -> None:
        longest = spans[0] if len(spans) == 1 else max(spans, key=lambda span: len(span.text))
        self.spans = spans
        self.left = spans[0].left
        self.right = spans[-1].right
        self.baseline = longest.baseline
        self.size = longest.size

    @property
    def text(self) -> str:
        return " ".join([span.text for span in self.spans])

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


@dataclass(slots=True)
class Sheet:
    """One page of a PDF, or one picture."""

    height: float
    spans: list[TextSpan] = field(default_factory=list)
    turned: list[TextSpan] = field(default_factory=list)
    """Text at an angle to the rest, such as the label of an axis or a stamp in the margin."""
    horizontals: list[Rule] = field(default_factory=list)
    verticals: list[Rule] = field(default_factory=list)
    bars: list[Rule] = field(default_factory=list)
    """The horizontal strokes that stand alone, however short, as that of a fraction does."""
    picture_share: float = 0.0
    """How much of the page its images cover."""
    path_count: int = 0
    is_recognised: bool = False
    """Its text was read by OCR."""


@dataclass(slots=True, eq=False)
class Table:
    """A table, and where it stands."""

    header: list[str]
    """Empty if the table begins with its data."""
    rows: list[list[str]]
    left: float
    right: float
    top: float
    has_bold_header: bool = False

    def has_columns_of(self, other: "Table") -> bool:
        """Its edge may differ a little, since that of a table without rules is where its text begins."""
        return abs(self.left - other.left) < _SAME_EDGE and len(self.rows[0]) == len(other.rows[0])
