"""Where the stages report what they do. Labels come from closed sets, so no query or address can reach a metric."""

import contextlib
import time
from collections.abc import Iterator
from typing import Literal

Stage = Literal["search", "download", "convert", "render", "rank"]


class Meter:
    """A sink for measurements, which records nothing. The HTTP server passes a subclass that feeds `/metrics`."""

    def call_ended(self, tool: str, outcome: str, seconds: float) -> None:
        """A server's call of a tool or a route has ended."""

    def stage_took(self, stage: Stage, seconds: float) -> None:
        """One run of a stage has ended."""

    def cache_asked(self, cache: Literal["search", "page"], *, hit: bool) -> None:
        """A cache was looked into."""

    def provider_failed(self, provider: str, kind: str) -> None:
        """A provider refused a request or did not answer it."""

    @contextlib.contextmanager
    def timing(self, stage: Stage) -> Iterator[None]:
        """Time the body as one run of `stage`."""
        began = time.perf_counter()
        try:
            yield
        finally:
            self.stage_took(stage, time.perf_counter() - began)
