"""The ways in which a provider can refuse, in words that say what to try."""

from citelode.search.provider import Endpoint, Reply
from citelode.search.results import FailureKind
from citelode.settings import Settings


class RefusalError(Exception):
    """A provider did not answer. `detail` holds its own words, which are not yet cleared of secrets."""

    def __init__(self, kind: FailureKind, message: str, detail: str = "", *, wait: float | None = None) -> None:
        super().__init__(message)
        self.kind, self.message, self.detail, self.wait = kind, message, detail, wait


def bad_key(endpoint: Endpoint, detail: str = "") -> RefusalError:
    variable = Settings.variables(f"{endpoint.provider.name}_key")[0]
    return RefusalError("key", f"the key was refused. Check {variable}", detail)


def spent_quota(detail: str = "", wait: float | None = None) -> RefusalError:
    return RefusalError("quota", "the quota is spent. Raise it or wait for it to renew", detail, wait=wait)


def slow_down(detail: str = "", wait: float | None = None) -> RefusalError:
    return RefusalError("slow_down", "too many requests", detail, wait=wait)


def by_status(reply: Reply, detail: str = "") -> RefusalError:
    """The refusal that a status means when the provider's own vocabulary says no more."""
    status = reply.status
    if status == 429:
        return slow_down(detail)
    if status in (401, 403, 407, 451):
        return RefusalError("blocked", f"access was denied with HTTP {status}", detail)
    if status in (404, 405, 410) or 300 <= status < 400:
        return RefusalError("setup", f"no search API is at this address: HTTP {status}", detail)
    if 400 <= status < 500 and status != 408:
        return RefusalError("rejected", f"the request was rejected with HTTP {status}", detail)
    if status < 300:
        return RefusalError("outage", "the reply is not a list of results. A proxy may have replaced it", detail)
    return RefusalError("outage", f"the service failed with HTTP {status}", detail)
