"""Which providers the settings give, and what they can do together. Nothing here loads the HTTP stack."""

from dataclasses import dataclass
from importlib import import_module
from typing import get_args

from citelode.arguments.requests import SEARCH_TYPE
from citelode.core.provider_names import ProviderName
from citelode.core.urls import split_login
from citelode.errors import SettingsError
from citelode.net.headers import basic_token
from citelode.search.provider import Endpoint, Provider
from citelode.settings import Settings

NAMES: tuple[ProviderName, ...] = get_args(ProviderName)
_KEYLESS_ORDER: tuple[ProviderName, ...] = ("keenable", "exa", "parallel", "tavily", "duckduckgo", "wikipedia")
# The arguments that are of no use unless a provider has that filter.
_PROVIDER_FILTERS = {"language", "region", "safesearch", "engines", "categories", "min_score"}


@dataclass(frozen=True, slots=True)
class Offer:
    """What a tool schema should offer."""

    providers: tuple[str, ...]
    types: tuple[str, ...]
    unusable: set[str]
    """The arguments of `SearchRequest` that no provider can use."""


def offered(settings: Settings) -> Offer:
    providers = [provider_named(name) for name in order(settings)]
    types = {kind for provider in providers for kind in provider.types}
    filters = {name for provider in providers for name in provider.filters}
    return Offer(
        providers=tuple(provider.name for provider in providers),
        types=tuple(kind for kind in SEARCH_TYPE.schema["enum"] if kind in types),
        unusable=_PROVIDER_FILTERS - filters,
    )


def order(settings: Settings) -> tuple[ProviderName, ...]:
    """The providers in use, first choice first."""
    for name in settings.providers:
        missing = _missing_variables(name, settings)
        if missing:
            raise SettingsError(f"CITELODE_PROVIDERS names {name}, which needs {missing}.")
    return tuple(dict.fromkeys(settings.providers)) or default_order(settings)


def default_order(settings: Settings) -> tuple[ProviderName, ...]:
    """The providers that are used when `CITELODE_PROVIDERS` is not set.

    Whoever has configured one has chosen who sees a query, so the keyless order is only for those who have not.
    """
    configured = [name for name in NAMES if _is_configured(name, settings)]
    if not configured:
        return _KEYLESS_ORDER
    self_hosted = [name for name in configured if provider_named(name).self_hosted]
    if self_hosted:
        before = [name for name in configured if provider_named(name).precedes_self_hosted]
        return (*before, *self_hosted)
    return (*configured, "duckduckgo")


def provider_named(name: str) -> Provider:
    provider: Provider = import_module(f"citelode.search.providers.{name}").PROVIDER
    return provider


def endpoints(settings: Settings) -> tuple[Endpoint, ...]:
    """Every endpoint in use, first choice first."""
    found: list[Endpoint] = []
    for name in order(settings):
        provider = provider_named(name)
        if provider.endpoints:
            found += provider.endpoints(settings)
        else:
            found.append(_hosted_endpoint(provider, settings))
    return tuple(found)


def has_key(name: str, settings: Settings) -> bool:
    """Whether a query to this provider counts against the user's plan."""
    return bool(settings.secret(f"{name}_key"))


def how_to_enable(name: str, settings: Settings) -> str:
    """What would bring a provider that is not in use into use."""
    missing = _missing_variables(name, settings)
    listing = f"CITELODE_PROVIDERS={','.join((*order(settings), name))}"
    if not missing:
        return f"set {listing}"
    if settings.names_providers:
        return f"set {missing} and {listing}"
    return f"set {missing}"


def unused_with_key(settings: Settings) -> list[str]:
    """The providers that have a key but are not in use."""
    in_use = order(settings)
    return [name for name in NAMES if has_key(name, settings) and name not in in_use]


def _is_configured(name: str, settings: Settings) -> bool:
    """Whether the user has given it a key or instances of its own, and whatever else it needs."""
    has_instances = bool(getattr(settings, f"{name}_urls", None))
    return (has_key(name, settings) or has_instances) and not _missing_variables(name, settings)


def _missing_variables(name: str, settings: Settings) -> str:
    unset = [setting for setting in provider_named(name).needs if not getattr(settings, setting)]
    return " and ".join(Settings.variables(setting)[0] for setting in unset)


def _hosted_endpoint(provider: Provider, settings: Settings) -> Endpoint:
    key = settings.secret(f"{provider.name}_key")
    default_url = provider.keyless_url if provider.keyless_url and not key else provider.url
    url, user, password = split_login(getattr(settings, f"{provider.name}_url") or default_url)
    return Endpoint(
        provider,
        url,
        settings,
        key=key,
        login=basic_token(user, password),
        secrets=(*(settings.secret(setting) for setting in provider.needs), password),
        private=not provider.storable,
    )
