"""Read calendar dates, as many languages, formats and providers write them."""

import datetime
import re
from collections.abc import Iterator

from citelode.core.month_names import month_named

_FIRST_WEB_YEAR = 1991  # an earlier date on a page is one that it tells of, and not its own
_CLOCK_SLACK = datetime.timedelta(days=2)  # time zones, and clocks that run ahead
_BUDDHIST_ERA = 543  # Thai dates count from it
_MAX_VALUE_CHARS = 100
# The forms are tried only this near a year, which keeps the search of a long text quick.
_CHARS_BEFORE_YEAR = 28
_CHARS_AFTER_YEAR = 22

# 199x, 20xx, Thai 25xx, or the end of 31.12.99. It opens with a plain digit, which the regex engine scans for quickly.
_YEAR = re.compile(r"\d(?<!\d\d)(?:(?:(?<=1)99|(?<=2)[05]\d)\d(?!\d)|\d\.\d\d\.\d\d(?![\d.]))")
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_THAI_LETTER = re.compile("[\u0e00-\u0e7f]")
_NAME = r"(?P<name>[^\W\d_][^\s\d.,/-]{1,14})"
_DAY = r"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th|er|º|°)?"
_IN_YEAR = r"(?P<year>\d{4})(?!\d)"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        # 2020-03-04, 2020年3月4日
        r"(?<!\d)(?P<year>\d{4}) ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)(?!\d)",
        # 4 March 2020, 4 de marzo de 2020
        rf"{_DAY}[-./ ]{{0,2}}(?:de |of |d['’])?{_NAME}[-.,/ ]{{1,3}}(?:del? )?{_IN_YEAR}",
        # March 4th, 2020
        rf"{_NAME}[-./ ]{{1,2}}{_DAY}[-.,/ ]{{1,3}}{_IN_YEAR}",
        # 2020. március 4
        rf"(?<!\d)(?P<year>\d{{4}})[-. ]{{1,2}}(?:m\. )?{_NAME}[-. ]{{1,2}}{_DAY}(?!\d)",
        # 4 tháng 3 năm 2020
        rf"{_DAY} tháng (?P<month>\d\d?),? (?:năm )?{_IN_YEAR}",
        # 04/03/2020, whose order depends on the country
        rf"(?<![\d.])(?P<day>\d\d?) ?(?P<mark>[-/.]) ?(?P<month>\d\d?) ?(?P=mark) ?{_IN_YEAR}",
        # 04.03.20
        r"(?<![\w.])(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)(?![\d.])",
    )
]
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:T?\d{4,6}.*)?")
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3})?")
_TIME_BEFORE_YEAR = re.compile(r" \d\d:\d\d:\d\d(?: [A-Z]{3,4}| [-+]\d{4})?(?= \d{4}$)")  # C's asctime
_ISO_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_AGO = re.compile(r"\b(\d{1,3}) (sec|min|hour|day|week|month|year)[a-z]* ago")
_UNITS = {
    "sec": datetime.timedelta(seconds=1),
    "min": datetime.timedelta(minutes=1),
    "hour": datetime.timedelta(hours=1),
    "day": datetime.timedelta(days=1),
    "week": datetime.timedelta(weeks=1),
    "month": datetime.timedelta(days=30),
    "year": datetime.timedelta(days=365),
}
_UNKNOWN_DAYS = (datetime.date.min, datetime.date(1970, 1, 1))  # what programs write when they have no date


def dates_in(text: str, month_first: bool | None = None) -> Iterator[tuple[datetime.date, int, int]]:
    """Each full date in `text` on which a web page could have been published, with its span.

    03/04/2020 is read as `month_first` says; if that is None, not at all.
    """
    if not text.isascii():
        text = _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)
    for year in _YEAR.finditer(text):
        for form in _FORMS:
            match = _match_around(year, form)
            date = _date_of(match.groupdict(), month_first) if match else None
            if match and date:
                yield date, match.start(), match.end()
                break


def parse_date(value: str, month_first: bool | None = None) -> datetime.date | None:
    """As `dates_in`, for a short value such as an attribute's, which may also be 20200304 or a Unix time."""
    value = " ".join(value[:_MAX_VALUE_CHARS].split())
    unix_time = _UNIX_TIME.fullmatch(value)
    if unix_time:
        return datetime.datetime.fromtimestamp(int(unix_time[1]), datetime.UTC).date()
    compact = _COMPACT.fullmatch(value)
    if compact:
        return _plausible(int(compact[1]), int(compact[2]), int(compact[3]))
    for date, _, _ in dates_in(_TIME_BEFORE_YEAR.sub("", value), month_first):
        return date
    return None


def stated_date(value: str) -> datetime.date | None:
    """The date in a field that is known to hold one: a provider's, a feed's, or front matter's.

    Beyond what `parse_date` reads, it may be `3 days ago`, or an ISO date of any year. This never raises.
    """
    value = value[:_MAX_VALUE_CHARS]
    iso = _ISO_DAY.search(value)
    if iso:
        try:
            day = datetime.date.fromisoformat(iso[0])
        except ValueError:
            return None
        return None if day in _UNKNOWN_DAYS else day
    ago = _AGO.search(value.lower())
    if ago:
        return (datetime.datetime.now(datetime.UTC) - int(ago[1]) * _UNITS[ago[2]]).date()
    return parse_date(value)


def _match_around(year: re.Match[str], form: re.Pattern[str]) -> re.Match[str] | None:
    start = max(year.start() - _CHARS_BEFORE_YEAR, 0)
    for match in form.finditer(year.string, start, year.end() + _CHARS_AFTER_YEAR):
        if match.start() <= year.start() < match.end():
            return match
    return None


def _date_of(parts: dict[str, str], month_first: bool | None) -> datetime.date | None:
    year, day = int(parts["year"]), int(parts["day"])
    if year < 100:
        year += 2000
    if "name" in parts:
        if _THAI_LETTER.match(parts["name"]) and year > 2500:
            year -= _BUDDHIST_ERA
        return _plausible(year, month_named(parts["name"]) or 0, day)
    month = int(parts["month"])
    if "mark" in parts and month != day and day <= 12:  # the first number could be the month
        if month > 12:
            month_first = True
        elif parts["mark"] == ".":  # those who write dots put the day first
            month_first = False
        if month_first is None:
            return None
        if month_first:
            day, month = month, day
    return _plausible(year, month, day)


def _plausible(year: int, month: int, day: int) -> datetime.date | None:
    try:
        date = datetime.date(year, month, day)
    except ValueError:
        return None
    if year < _FIRST_WEB_YEAR or date > datetime.date.today() + _CLOCK_SLACK:
        return None
    return date
