"""Checks that send a request to someone else: the search providers, the sites' APIs and the OAuth issuer."""

import asyncio
import contextlib
import sys
import time
from collections.abc import Sequence

import click

from citelode.cli.doctor.finding import Finding, Level, sentence
from citelode.client import Client
from citelode.errors import CitelodeError, ReadError, SettingsError
from citelode.fetch.sites.sender import ApiSender, api_senders
from citelode.search import offer
from citelode.search.providers.searxng.capabilities import Capabilities
from citelode.search.results import Failure, Search, SearchFailedError
from citelode.search.status import ProviderStatus

_QUERY = "weather"
# A provider without a key refuses in these ways in normal use. The next one then answers.
_KEYLESS_LIMITS = ("quota", "slow_down", "blocked")
_SILENCE = ("outage", "stalled")
# A site whose API is only out of reach is still read as HTML. These two need someone to act.
_SITE_API_FAULTS = ("contract", "unauthorized")


async def check_providers(client: Client, names: Sequence[str], *, paid: bool) -> list[Finding]:
    agreed = [name for name in names if _may_ask(client, name, paid)]
    trials = dict(zip(agreed, await asyncio.gather(*(_try(client, name) for name in agreed)), strict=True))
    any_answered = any(not search.error for search, _ in trials.values())

    statuses = {}
    limiters = []
    with contextlib.suppress(SettingsError):  # the trials have reported it
        status = await client.status()  # after the trials, whose replies tell the quotas
        statuses = {each.provider: each for each in status.providers}
        if status.searxng:
            limiters = _limiter_findings(status.searxng)

    findings = []
    for name in names:
        if name not in trials:
            advice = "Its key is set. Trying it spends one paid query: run `citelode doctor --paid`."
            findings.append(Finding(name, "skip", advice))
            continue
        # Its limit is no fault of the setup, as long as searches work.
        limit_is_harmless = any_answered and name != "searxng" and not offer.has_key(name, client.settings)
        level, detail = _judge(*trials[name], limit_is_harmless=limit_is_harmless)
        findings.append(Finding(name, level, _with_quota(detail, statuses.get(name))))
    return findings + limiters


async def check_site_apis(client: Client) -> list[Finding]:
    try:
        senders = api_senders(client.settings, client.network, client.storage)
        return await asyncio.gather(*map(_site_api_finding, senders))
    except SettingsError:  # the certificates' check has reported it
        return []


async def check_issuer(client: Client, issuer_url: str) -> Finding:
    from citelode.server.http.oauth import ResourceServer

    try:
        server = ResourceServer(issuer_url, client.settings, client.network)
        keys = await server.issuer.download()
    except CitelodeError as error:
        return Finding("oauth", "FAIL", sentence(error))
    if not keys:
        return Finding("oauth", "FAIL", "The issuer publishes no signing key. It must sign its tokens with a key pair.")
    return Finding(
        "oauth", "ok", f"{server.issuer.identifier} publishes its keys; tokens must be for {server.resource}"
    )


def _may_ask(client: Client, name: str, paid: bool) -> bool:
    if not offer.has_key(name, client.settings):
        return True
    if paid:
        click.echo(f"Sending one paid query to {name}.", err=True)
        return True
    if sys.stdin.isatty() and sys.stderr.isatty():
        return click.confirm(f"Send one query to {name}? It counts against your plan.", err=True)
    return False


async def _try(client: Client, name: str) -> tuple[Search, float]:
    """One query to one provider, and the seconds that it took."""
    began = time.monotonic()
    try:
        results = await client.search(_QUERY, provider=name, count=1)
        search = results.searches[0]
    except SearchFailedError as error:
        search = error.searches[0]
    except CitelodeError as error:
        search = Search(query=_QUERY, error=str(error))
    return search, time.monotonic() - began


def _judge(search: Search, seconds: float, *, limit_is_harmless: bool) -> tuple[Level, str]:
    remarks = [_with_remedy(failure) for failure in search.failures]
    if search.error:
        at_limit = bool(remarks) and all(failure.kind in _KEYLESS_LIMITS for failure in search.failures)
        level: Level = "warn" if at_limit and limit_is_harmless else "FAIL"
        return level, " ".join(remarks) or search.error
    remarks += search.notes
    if not search.hits:
        remarks.append("It found nothing.")
    if remarks:
        return "warn", " ".join(remarks)
    return "ok", f"answered in {seconds:.1f} s"


def _with_remedy(failure: Failure) -> str:
    """Refusals bring their own advice. Silence does not."""
    message = str(failure) if failure.replica else failure.message
    if failure.kind not in _SILENCE or failure.advice:
        return message
    if failure.provider == "searxng":
        return f"{message} Check that SearXNG is running at SEARXNG_URL, the network and any proxy."
    return f"{message} Check the network and any proxy."


def _with_quota(detail: str, status: ProviderStatus | None) -> str:
    if status and status.quota:
        return f"{sentence(detail)} Quota: {status.quota}."
    if status and status.allowance:
        return f"{sentence(detail)} Without a key: {status.allowance}."
    return detail


def _limiter_findings(searxng: Capabilities) -> list[Finding]:
    findings = [
        Finding("limiter", "warn", f"Unknown: the /config of {instance.url} could not be read. {instance.error}")
        for instance in searxng.unreachable
    ]
    for instance in searxng.reachable:
        if instance.limiter:
            cause = f"On at {instance.url}, which allows 4 JSON searches an hour."
            advice = "Set `server.limiter: false`, or add this machine to `pass_ip` in limiter.toml."
            findings.append(Finding("limiter", "warn", f"{cause} {advice}"))
        else:
            findings.append(Finding("limiter", "ok", f"off at {instance.url}"))
    return findings


async def _site_api_finding(sender: ApiSender) -> Finding:
    try:
        await sender.probe()
    except ReadError as error:
        return Finding(sender.api.name, "FAIL" if error.kind in _SITE_API_FAULTS else "warn", sentence(error))
    status = await sender.status()
    sentences = ["its API answered."]
    if status.quota:
        sentences.append(f"Quota: {status.quota}.")
    if status.unset_variable:
        sentences.append(f"{status.unset_variable} would raise it.")
    return Finding(status.name, "ok", " ".join(sentences))
