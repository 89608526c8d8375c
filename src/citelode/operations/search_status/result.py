"""What `search_status` returns."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from citelode.arguments.requests import MOST_CHARS
from citelode.core.budget import shorten
from citelode.fetch.sites.sender import SiteApiStatus
from citelode.search.providers.searxng.capabilities import Capabilities
from citelode.search.status import ProviderStatus
from citelode.upstream.limits import duration_in_words


@dataclass(frozen=True, slots=True)
class Status:
    """`str()` is the text of `search_status`."""

    providers: tuple[ProviderStatus, ...]
    searxng: Capabilities | None = None
    notes: tuple[str, ...] = ()
    site_apis: tuple[SiteApiStatus, ...] = ()

    def __str__(self) -> str:
        lines = ["Providers, in order:"]
        lines += [f"{number}. {provider}" for number, provider in enumerate(self.providers, 1)]
        if self.searxng:
            lines += self.searxng.lines()
        if self.site_apis:
            lines.append("Sites read through their APIs:")
            lines += map(_site_api_line, self.site_apis)
        lines += [f"Note: {note}" for note in self.notes]
        return shorten("\n".join(lines), MOST_CHARS)

    def to_dict(self) -> dict[str, Any]:
        return {
            "providers": [dataclasses.asdict(each) | {"types": list(each.types)} for each in self.providers],
            "searxng": self.searxng.to_dict() if self.searxng else None,
            "site_apis": [_site_api_dict(each) for each in self.site_apis],
            "notes": list(self.notes),
        }


def _site_api_line(api: SiteApiStatus) -> str:
    state = f"resting for {duration_in_words(api.wait_seconds)}" if api.wait_seconds else "ready"
    line = f"- {api.label}: {state}."
    if api.quota:
        line += f" Quota: {api.quota}."
    if api.unset_variable:
        line += f" For a larger quota, set {api.unset_variable}."
    return line


def _site_api_dict(api: SiteApiStatus) -> dict[str, Any]:
    return {
        "name": api.name,
        "authenticated": api.authenticated,
        "remaining": api.quota and api.quota.remaining,
        "limit": api.quota and api.quota.limit,
        "resets_in": api.quota and api.quota.renews_in,
        "wait_seconds": api.wait_seconds,
    }
