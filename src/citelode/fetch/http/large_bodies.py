"""Bound the memory that downloads take, by letting only a few large ones be held at once."""

from citelode.core.fairness import FairSlots, Slot

LARGE_BODY_BYTES = 5_000_000


def large_body_slots() -> FairSlots:
    """One call can hold three large bodies, one client four, and all together five."""
    return FairSlots(5, reserved=2, reserved_for_clients=1)


class LargeBodyPlace:
    """One read's place for a large body, from its download to the end of its conversion. Most reads never take it."""

    def __init__(self, slots: FairSlots) -> None:
        self._slots = slots
        self._slot: Slot | None = None
        self._closed = False

    def take_if_free(self) -> bool:
        """Whether the read now has its place."""
        if self._slot is None:
            self._keep(self._slots.acquire_if_free())
        return self._slot is not None

    async def take(self) -> None:
        if self._slot is None:
            self._keep(await self._slots.acquire())

    def close(self) -> None:
        self._closed = True
        if self._slot:
            self._slot.release()

    def _keep(self, slot: Slot | None) -> None:
        self._slot = slot
        if slot and self._closed:  # the read has ended, and its download goes on for another caller
            slot.release()
