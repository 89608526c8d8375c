"""What `search_status` tells of each provider."""

from dataclasses import dataclass

from citelode.search.breaker import can_reset
from citelode.search.results import endpoint_name
from citelode.search.sender import Sender


@dataclass(frozen=True, slots=True, kw_only=True)
class ProviderStatus:
    """One provider, or one SearXNG replica."""

    provider: str
    replica: str
    types: tuple[str, ...]
    kind: str
    """The kind of its last failure, or "" if it has answered since."""
    message: str
    rest_seconds: float
    requests_per_second: float | None
    quota: str = ""
    """What is left of its quota, if a reply has told."""
    allowance: str = ""
    """What the vendor allows without a key, if none is set."""
    refresh_helps: bool = False
    """Whether `refresh` would end its cooldown."""

    def __str__(self) -> str:
        if self.rest_seconds:
            state = f"resting: {self.message}"
        elif self.kind:
            state = f"ready. Last failure: {self.message}"
        else:
            state = "ready."
        if self.quota:
            state += f" Quota: {self.quota}."
        if self.allowance:
            state += f" Without a key: {self.allowance}."
        return f"{endpoint_name(self.provider, self.replica)} [{', '.join(self.types)}] {state}"


async def status_of(sender: Sender) -> ProviderStatus:
    endpoint = sender.endpoint
    state = await sender.breaker.state()
    limit = sender.rate_limit(state)
    quota = await sender.account.quota()
    is_open = state.kind is not None and state.seconds_left > 0
    return ProviderStatus(
        provider=endpoint.provider.name,
        replica=endpoint.replica,
        types=endpoint.provider.types,
        kind=state.kind or "",
        message=state.failure_of(endpoint).message if state.kind else "",
        rest_seconds=round(state.seconds_left, 1),
        requests_per_second=round(1 / limit.interval, 2) if limit else None,
        quota="0 left" if is_open and state.kind == "quota" else str(quota or ""),
        allowance="" if endpoint.key else endpoint.provider.keyless_allowance,
        refresh_helps=is_open and can_reset(endpoint.provider, state.kind),
    )
