"""Write each chart of a Word or PowerPoint file as a table of the figures that it was drawn from."""

import datetime
import re

from citelode.convert import grid
from citelode.convert.office.package import Element, Package, at, every, is_on, text_of
from citelode.core.text import one_line

_CHART_WITH_ONLY_A_TITLE = '<title xmlns="http://schemas.openxmlformats.org/drawingml/2006/chart">{}</title>'
_LITERALS = re.compile(r'"[^"]*+"|\\.|\[[^\]]*+\]')  # in a number format
_EPOCH_1900 = datetime.datetime(1899, 12, 30)  # not the 31st, since Excel takes 1900 for a leap year
_EPOCH_1904 = datetime.datetime(1904, 1, 1)


def write_as_tables(package: Package) -> None:
    """anydoc's own table has dates as numbers, no scatter charts, and values under the wrong label after a gap."""
    for name in package.holding(r"(word|ppt)/(.*/)?charts/chart[^/]*\.xml"):
        placeholder = package.additions.placeholder_for(_markdown(package.tree(name)))
        package.replace(name, _CHART_WITH_ONLY_A_TITLE.format(placeholder).encode())


def _markdown(chart: Element) -> str:
    epoch = _EPOCH_1904 if is_on(*at(chart, "date1904")) else _EPOCH_1900
    axis_titles = [text_of(*at(axis, "title")) for axis in every(chart, "catAx", "dateAx", "valAx")]
    label_title, value_title = [*axis_titles, "", ""][:2]
    # Series that have the same labels share a table.
    tables: dict[tuple[tuple[int, str], ...], list[tuple[str, dict[int, str]]]] = {}
    for series in every(chart, "ser"):
        name = " ".join(value.text or "" for title in at(series, "tx") for value in every(title, "v"))
        values = _points(at(series, "val") + at(series, "yVal"), epoch)
        labels = _points(at(series, "cat") + at(series, "xVal"), epoch)
        rows = tuple((index, labels.get(index, str(index + 1))) for index in sorted(labels.keys() | values.keys()))
        columns = tables.setdefault(rows, [])
        columns.append((f"{name} ({value_title})" if value_title else name, values))
        if sizes := _points(at(series, "bubbleSize"), epoch):
            columns.append((f"{name} (size)", sizes))

    title = text_of(*at(chart, "chart/title"))
    blocks = [f"**{title}**"] if title else []
    for rows, columns in tables.items():
        table = [[label_title, *(name for name, _ in columns)]]
        table += [[label, *(values.get(index, "") for _, values in columns)] for index, label in rows]
        if rows:
            blocks.append(grid.pipe_table([list(map(one_line, row)) for row in table]))
    return "\n\n".join(blocks)


def _points(sources: list[Element], epoch: datetime.datetime) -> dict[int, str]:
    """The values of one of a series' lists, by their index. Labels of several levels are joined, the outer first."""
    points: dict[int, str] = {}
    for source in sources:
        number_format = _LITERALS.sub("", source.findtext(".//{*}formatCode") or "").lower()
        for level in every(source, "lvl") or [source]:
            own = {int(point.get("idx", 0)): point.findtext("{*}v") or "" for point in every(level, "pt")}
            if not points:
                points = {index: shown(value, number_format, epoch) for index, value in own.items()}
                continue
            group = ""
            for index in sorted(points):
                group = own.get(index, group)  # a group's name stands only at its first member
                points[index] = f"{group} {points[index]}"
    return points


def shown(value: str, number_format: str, epoch: datetime.datetime = _EPOCH_1900) -> str:
    """A stored value as a date, a percentage or a plain number, as its format asks. Text has no format."""
    if not number_format:
        return value
    try:
        number = float(value)
        if re.search("[yd]|mmm", number_format):
            return (epoch + datetime.timedelta(days=number)).isoformat(" ", "minutes").removesuffix(" 00:00")
    except (ValueError, OverflowError):
        return value
    return f"{number * 100:.12g}%" if "%" in number_format else f"{number:.15g}"
