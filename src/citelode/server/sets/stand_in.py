"""What the sets that stand in for other servers have in common."""

from collections.abc import Sequence

from citelode.core.provider_names import ProviderName
from citelode.search.offer import default_order, has_key
from citelode.settings import Settings

SECONDS_FOR_OPERATIONS = 43
"""For a tool that makes several operations, each with its own deadline. Together they must end within 45 s."""

COMMON_ADVICE = {
    "search": "Check the network and the providers' settings, or try again later. `citelode doctor` finds the cause.",
    "damaged": "Try another source.",
}
"""By an error's `kind`, for those whose own advice names one of Citelode's tools."""


def with_providers(settings: Settings, first: Sequence[ProviderName], last: Sequence[ProviderName]) -> Settings:
    """A query goes to the providers that have a key or an instance, and to the `last`, which the server's manual names.

    Those of `first` lead, in that order. `CITELODE_PROVIDERS` still has the last word.
    """
    configured = [name for name in default_order(settings) if name == "searxng" or has_key(name, settings)]
    leading = [name for name in first if name in configured]
    providers = settings.providers or tuple(dict.fromkeys([*leading, *configured, *last]))
    # The fields that count as set stay the same, since this order is not the user's choice.
    return Settings.model_construct(settings.model_fields_set, **dict(settings) | {"providers": providers})
