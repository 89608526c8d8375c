"""Choose the stores that the settings ask for."""

from collections.abc import Awaitable, Callable

from citelode.errors import SettingsError
from citelode.settings import Settings
from citelode.store.base import Store
from citelode.store.fallback import FallbackStore
from citelode.store.memory import MemoryStore


class Storage:
    """The stores that `CITELODE_CACHE` asks for. None of their operations fails."""

    def __init__(self, settings: Settings) -> None:
        choice = settings.cache.get_secret_value()
        self.kind = choice if choice in ("disk", "memory", "off") else "valkey"
        self.caching = choice != "off"
        """Whether searches and pages may be kept. Rate limits and circuit breakers are kept either way."""
        self.private: Store = _PrivateStore(self.generation)
        """For what must not leave this process."""
        self._fallback: FallbackStore | None = None
        if self.kind in ("disk", "valkey"):
            self._fallback = FallbackStore(_backend(choice, settings), self.private)
        self.shared: Store = self._fallback or self.private
        """For what other processes and replicas may see."""

    @property
    def problem(self) -> str:
        """Why the shared store was out of use when last tried, or ""."""
        if self._fallback and self._fallback.error:
            return self._fallback.error.cause
        return ""

    async def check(self) -> str:
        """Write to the shared store. Return why that fails and what to try, or "" if it works."""
        if self._fallback is None:
            return ""
        await self._fallback.check()
        return str(self._fallback.error or "")

    async def generation(self) -> int:
        """A number that rises when any process clears the shared store. A cache in memory must then be dropped."""
        return await self._fallback.generation() if self._fallback else 0

    async def aclose(self) -> None:
        await self.shared.aclose()


class _PrivateStore(MemoryStore):
    """Memory that `citelode clear-cache` reaches from another process."""

    def __init__(self, notice_clearing: Callable[[], Awaitable[object]]) -> None:
        super().__init__()
        self._notice_clearing = notice_clearing

    async def get(self, key: str) -> bytes | None:
        if await super().get(key) is None:
            return None
        await self._notice_clearing()
        return await super().get(key)

    async def set(self, key: str, value: bytes, ttl: float) -> None:
        await self._notice_clearing()  # first, or an earlier clearing would later take this entry with it
        await super().set(key, value, ttl)


def _backend(choice: str, settings: Settings) -> Store:
    if choice == "disk":
        from citelode.store.sqlite import SqliteStore

        return SqliteStore(settings.cache_dir / "cache.sqlite3", settings.cache_max_bytes)
    try:
        from citelode.store.valkey import ValkeyStore

        return ValkeyStore(choice)
    except ImportError:
        raise SettingsError("CITELODE_CACHE names a server: install Citelode with its `valkey` extra.") from None
    except ValueError:
        raise SettingsError("CITELODE_CACHE is wrong: it is not a valid valkey:// or redis:// address.") from None
