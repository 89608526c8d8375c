"""What SearXNG's replicas can do, as their `/config` describes it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from citelode.search.providers.searxng import api
from citelode.upstream.fields import Fields, TextPairs
from citelode.upstream.messages import HttpReply


class Engine(NamedTuple):
    """One of a SearXNG instance's engines."""

    name: str
    categories: tuple[str, ...]
    enabled: bool
    time_range: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Instance:
    """A SearXNG replica as its `/config` describes it."""

    url: str
    """Without credentials."""
    error: str = ""
    """Why `/config` could not be read, or ""."""
    name: str = ""
    version: str = ""
    limiter: bool = False
    categories: tuple[str, ...] = ()
    engines: tuple[Engine, ...] = ()
    plugins: tuple[tuple[str, bool], ...] = ()
    """Each plugin's name, and whether it is on."""
    locales: TextPairs = ()
    default_locale: str = ""
    default_theme: str = ""
    safe_search: int | None = None
    autocomplete: str = ""


class ReplicaNames(NamedTuple):
    """The names that every reachable replica has, and those that at least one has."""

    common: tuple[str, ...]
    available: tuple[str, ...]

    @classmethod
    def of(cls, groups: Iterable[Iterable[str]]) -> "ReplicaNames":
        sets = [set(group) for group in groups]
        available = set[str]().union(*sets)
        return cls(tuple(sorted(available.intersection(*sets))), tuple(sorted(available)))

    def __str__(self) -> str:
        text = ", ".join(self.common) or "none"
        partial = sorted(set(self.available) - set(self.common))
        if partial:
            text += f"; on some replicas only: {', '.join(partial)}"
        return text

    def to_dict(self) -> dict[str, list[str]]:
        return {"common": list(self.common), "available": list(self.available)}


@dataclass(frozen=True, slots=True, kw_only=True)
class Capabilities:
    """SearXNG's replicas together. Defaults, locales and plugins are those of the first of `reachable`."""

    reachable: tuple[Instance, ...]
    unreachable: tuple[Instance, ...]
    categories: ReplicaNames
    engines: ReplicaNames | None
    """The enabled engines, if they were asked for."""
    disabled_engines: ReplicaNames | None

    def lines(self) -> Iterator[str]:
        for each in self.reachable:
            line = f"SearXNG at {each.url}: version {each.version or 'unknown'}."
            if each.limiter:
                line += " Its limiter is on, which allows 4 JSON searches an hour to clients not on its pass list."
            yield line
        for each in self.unreachable:
            yield f"SearXNG at {each.url}: /config could not be read: {each.error}"
        if self.reachable:
            first = self.reachable[0]
            yield f"Categories: {self.categories}"
            if self.engines:
                yield f"Engines: {self.engines}"
            if self.disabled_engines:
                yield f"Disabled engines, which a search may still name: {self.disabled_engines}"
            yield (
                f"Defaults: safe search {first.safe_search}, locale {first.default_locale or 'automatic'}, "
                f"autocomplete {first.autocomplete or 'off'}"
            )
            yield f"Plugins: {', '.join(name for name, enabled in first.plugins if enabled) or 'none'}"

    def to_dict(self) -> dict[str, Any]:
        lists = {"categories": self.categories, "engines": self.engines, "disabled_engines": self.disabled_engines}
        result: dict[str, Any] = {
            "reachable": [
                {"url": each.url, "name": each.name, "version": each.version, "limiter": each.limiter}
                for each in self.reachable
            ],
            "unreachable": [{"url": each.url, "error": each.error} for each in self.unreachable],
            **{label: names.to_dict() for label, names in lists.items() if names},
        }
        if self.reachable:
            first = self.reachable[0]
            result["defaults"] = {
                "safesearch": first.safe_search,
                "locale": first.default_locale,
                "theme": first.default_theme,
                "autocomplete": first.autocomplete,
            }
            result["locales"] = dict(first.locales)
            result["plugins"] = [{"name": name, "enabled": enabled} for name, enabled in first.plugins]
        return result


def instance_in(url: str, reply: HttpReply) -> Instance:
    """What a reply to `/config` describes."""
    config = reply.json
    if reply.status != 200 or not config.each("engines"):
        raise api.refusal(reply)
    engines = tuple(_engine(each) for each in config.each("engines") if each.text("name"))
    categories = [name.lower() for name in config.texts("categories")]
    categories += [name for engine in engines for name in engine.categories]
    return Instance(
        url=url,
        name=config.text("instance_name"),
        version=config.text("version"),
        limiter=bool(config.get("limiter", "enabled") or config.get("public_instance")),
        categories=tuple(dict.fromkeys(categories)),
        engines=engines,
        plugins=tuple((each.text("name"), bool(each.get("enabled"))) for each in config.each("plugins")),
        locales=config.pairs("locales"),
        default_locale=config.text("default_locale"),
        default_theme=config.text("default_theme"),
        safe_search=config.whole("safe_search"),
        autocomplete=config.text("autocomplete"),
    )


def _engine(item: Fields) -> Engine:
    return Engine(
        name=item.text("name").lower(),
        categories=tuple(name.lower() for name in item.texts("categories")),
        enabled=item.get("enabled") is not False,
        time_range=item.get("time_range_support") is not False,
    )
