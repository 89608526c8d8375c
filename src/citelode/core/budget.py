"""Fit output to a budget of characters. Every result, as text or as JSON, is fitted with these."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from citelode.errors import ArgumentError, ArgumentName

T = TypeVar("T")

DEFAULT_MAX_BYTES = 11_500
"""Of an output whose length the caller left open. Codex cuts the middle out of one beyond 12,000 bytes."""


def shorten(text: str, max_chars: int) -> str:
    """`text`, or its start and an ellipsis."""
    if len(text) <= max_chars:
        return text
    if max_chars < 1:
        return ""
    return text[: max_chars - 1].rstrip() + "…"


def largest_fitting(
    build: Callable[[int], T], most: int, max_chars: int, *, least: int = 1, write: Callable[[T], str] = str
) -> T | None:
    """`build(size)` for the largest size from `least` to `most` that is written in `max_chars`, or None.

    A size is whatever the caller can give up: characters, hits, passages. `most` is tried first, and then it is a
    binary search, so what is written should grow with the size. Even where it does not, the result fits.
    """
    best = None
    size = most
    while least <= most:
        candidate = build(size)
        if len(write(candidate)) <= max_chars:
            best = candidate
            least = size + 1
        else:
            most = size - 1
        size = (least + most) // 2
    return best


def fair_shares(needs: Sequence[int], budget: int) -> list[int]:
    """Max-min fair shares of `budget`: each gets an even share, and what the small ones leave goes to the others."""
    shares = [0] * len(needs)
    left = max(budget, 0)
    smallest_first = sorted(range(len(needs)), key=needs.__getitem__)
    for served, index in enumerate(smallest_first):
        shares[index] = min(needs[index], left // (len(needs) - served))
        left -= shares[index]
    return shares


def too_small_for_json(needed: int) -> ArgumentError:
    """Text can be cut anywhere, but JSON has a smallest form."""
    return ArgumentError(ArgumentName("max_chars"), f" is too small for JSON here: give at least {needed}.")
