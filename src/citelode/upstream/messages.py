"""A request to an API and its reply, as plain values. Nothing here loads the HTTP stack."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from citelode.upstream.fields import Fields


@dataclass(frozen=True, slots=True)
class HttpRequest:
    """A POST if it has `json` or `form`, and otherwise a GET.

    In `params` and `json`, values that are None, "" or [] are left out, and a date is sent as YYYY-MM-DD.
    """

    url: str
    params: Mapping[str, object] = field(default_factory=dict, repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    json: Mapping[str, object] | None = None
    form: Mapping[str, str] | None = None
    unapplied: Mapping[str, bool] = field(default_factory=dict)
    """True for each filter that the API has, but that this request cannot carry."""

    def without(self, parameter: str) -> "HttpRequest":
        return replace(self, params={**self.params, parameter: None})


class HttpReply(NamedTuple):
    """What came back for a request, whatever its status."""

    request: HttpRequest
    status: int
    headers: Mapping[str, str]
    body: bytes
    json: Fields
    """The body's fields. There are none if it is not JSON."""

    @property
    def succeeded(self) -> bool:
        return 200 <= self.status < 300


def parse_json(text: str | bytes) -> Fields:
    try:
        return Fields(json.loads(text))
    except (ValueError, RecursionError):
        return Fields(None)
