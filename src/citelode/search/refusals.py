"""The ways in which a provider can refuse, in words that say what to try."""

from urllib.parse import quote, quote_plus

from citelode.core.text import one_line
from citelode.errors import FailureKind, SearchError
from citelode.search.provider import Endpoint
from citelode.search.results import Failure
from citelode.settings import Settings
from citelode.upstream.messages import HttpReply

_MAX_DETAIL_CHARS = 160
_ACCESS_DENIED = (401, 403, 407, 451)
_NO_SUCH_API = (404, 405, 410)
_REQUEST_TIMEOUT = 408


class ProviderError(SearchError):
    """One provider gave no results page."""

    kind: FailureKind

    def __init__(
        self, kind: FailureKind, cause: str, *, advice: str = "", detail: str = "", wait: float | None = None
    ) -> None:
        super().__init__(cause, advice=advice, kind=kind)
        self.detail = detail
        """The provider's own words, which are not yet cleared of secrets."""
        self.wait = wait
        """The seconds that the provider asked us to wait, if it did so in another way than `Retry-After`."""

    def failure_of(self, endpoint: Endpoint) -> Failure:
        """This error in words that hold no secret, even if the provider quoted one back."""
        detail = one_line(_without_secrets(self.detail, endpoint), _MAX_DETAIL_CHARS).rstrip(".")
        cause = f"{self.cause} ({detail})" if detail else self.cause
        return endpoint.failure(self.kind, cause, self.advice)


def key_variable(endpoint: Endpoint) -> str:
    return Settings.variables(f"{endpoint.provider.name}_key")[0]


def bad_key(endpoint: Endpoint, detail: str = "") -> ProviderError:
    return ProviderError("key", "the key was refused", advice=f"Check {key_variable(endpoint)}", detail=detail)


def spent_quota(detail: str = "") -> ProviderError:
    return ProviderError("quota", "the quota is spent", advice="Raise it or wait for it to renew", detail=detail)


def slow_down(detail: str = "", wait: float | None = None) -> ProviderError:
    return ProviderError("slow_down", "too many requests", detail=detail, wait=wait)


def keyless_limit(endpoint: Endpoint, kind: FailureKind, detail: str = "", wait: float | None = None) -> ProviderError:
    cause = "its allowance without a key is spent" if kind == "quota" else "its rate limit without a key is reached"
    return ProviderError(kind, cause, advice=f"Set {key_variable(endpoint)}", detail=detail, wait=wait)


def broken_contract(what: str = "the reply is not a list of results", detail: str = "") -> ProviderError:
    """The service answers, but not as its API did when this code was written."""
    cause = f"{what}, so its API no longer fits the contract that Citelode knows"
    return ProviderError("contract", cause, advice="Update Citelode, or report this", detail=detail)


def by_account(endpoint: Endpoint, reply: HttpReply, detail: str = "") -> ProviderError:
    """`by_status` for a hosted provider, where two statuses speak of the user's account."""
    if reply.status == 401 and endpoint.key:
        return bad_key(endpoint, detail)
    if reply.status == 402:
        return spent_quota(detail)
    return by_status(reply, detail)


def by_status(reply: HttpReply, detail: str = "") -> ProviderError:
    """The refusal that a status means when the provider's own error codes say no more."""
    status = reply.status
    if status == 429:
        return slow_down(detail)
    if status in _ACCESS_DENIED:
        return ProviderError("blocked", f"access was denied with HTTP {status}", detail=detail)
    if status in _NO_SUCH_API or 300 <= status < 400:
        return ProviderError("setup", f"no search API is at this address: HTTP {status}", detail=detail)
    if 400 <= status < 500 and status != _REQUEST_TIMEOUT:
        return ProviderError("rejected", f"the request was rejected with HTTP {status}", detail=detail)
    if status < 300 and reply.json.value is not None:
        return broken_contract(detail=detail)
    if status < 300:  # no API answers with a page, but a captive portal or a login screen does
        advice = "A proxy may have replaced it"
        return ProviderError("outage", "the reply is not a list of results", advice=advice, detail=detail)
    return ProviderError("outage", f"the service failed with HTTP {status}", detail=detail)


def _without_secrets(text: str, endpoint: Endpoint) -> str:
    secrets = filter(None, (endpoint.key, endpoint.login, *endpoint.secrets))
    spellings = {each for secret in secrets for each in (secret, quote(secret, safe=""), quote_plus(secret))}
    # The longest goes first, since one secret may be part of another.
    for spelling in sorted(spellings, key=len, reverse=True):
        text = text.replace(spelling, "***")
    return text
