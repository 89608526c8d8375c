"""When a page was published."""

import datetime

from citelode.read.html.dates import parse_date
from citelode.read.html.declared import Declared


def published(declared: Declared) -> datetime.date | None:
    """The date that the page declares."""
    claims = [*declared.values("datePublished"), declared.first("article:published_time", "datepublished", "date")]
    return next(filter(None, map(parse_date, claims)), None)
