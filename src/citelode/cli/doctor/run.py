"""Run the checks in order, and print each finding as it is made."""

import asyncio
from collections.abc import Callable

import click

from citelode.cli.doctor import components, services, setup
from citelode.cli.doctor.finding import Finding
from citelode.cli.logs import log_to_stderr
from citelode.client import Client
from citelode.core.output import as_json as json_text
from citelode.errors import SettingsError
from citelode.search import offer
from citelode.settings import Settings

_COLOURS = {"ok": "green", "skip": "cyan", "warn": "yellow", "FAIL": "red"}
_PART_WIDTH = len("stackexchange")


def examine(*, paid: bool, as_json: bool) -> bool:
    """Return whether nothing failed."""
    findings: list[Finding] = []

    def report(*new: Finding) -> None:
        findings.extend(new)
        for finding in () if as_json else new:
            level = click.style(finding.level.ljust(4), fg=_COLOURS[finding.level])
            click.echo(f"{level}  {finding.part:<{_PART_WIDTH}}  {finding.detail}")

    log_to_stderr("error")  # a warning in the log would only repeat a finding
    asyncio.run(_check(report, paid))
    if as_json:
        click.echo(json_text([{"part": part, "verdict": level, "detail": detail} for part, level, detail in findings]))
    return all(finding.level != "FAIL" for finding in findings)


async def _check(report: Callable[..., None], paid: bool) -> None:
    try:
        # A cached answer would prove nothing of a provider.
        client = Client(Settings.from_environment(search_cache_ttl_ms=0), files=True)
        providers = offer.order(client.settings)
    except SettingsError as error:
        report(Finding("settings", "FAIL", f"{error} Nothing else can be checked until it is right."))
        return
    async with client:
        report(setup.check_variables(providers))
        report(*await setup.check_proxies(client.settings))
        report(setup.check_certificates(client), await setup.check_cache(client))
        if issuer_url := client.settings.oauth_issuer:
            report(await services.check_issuer(client, issuer_url))
        report(*await services.check_providers(client, providers, paid=paid))
        report(*await services.check_site_apis(client))
        report(*components.check_models(client.settings))
        report(await components.check_converter(client), await components.check_browser(client))
    report(components.check_office(), components.check_ocr())
