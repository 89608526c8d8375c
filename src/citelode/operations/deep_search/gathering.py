"""The one loop that gathers pages: ask a source for candidates, read them, judge, and ask again until it is enough."""

import asyncio
import time
from collections.abc import Sequence

from citelode.operations.deep_search.batch import BatchReader
from citelode.operations.deep_search.source import Call, Progress, Source
from citelode.upstream.limits import duration_in_words

SURE_CONFIDENCE = 0.8
"""No source is asked for more once the verdict is `answered` with this. Below it, a better page often comes next.

On sites with no search index, 0.8 answers seven more questions in a hundred than 0.65 does, for three more pages.
"""
_RECENT_SECONDS = 60  # a copy that is younger is as good as new


class Gathering:
    """The pages of one call. `draw_on` adds them to its ranking, and `progress` says how that went."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._batches: list[BatchReader] = []
        self._answered = False
        self._open_parts = call.parts
        self._steps_done = 0

    @property
    def progress(self) -> Progress:
        read = {candidate: page for batch in self._batches for candidate, page in batch.read.items()}
        # A page may be tried again, and then its last try counts.
        failures = {failure.candidate.location: failure for batch in self._batches for failure in batch.failures}
        for candidate in read:
            failures.pop(candidate.location, None)
        return Progress(read, list(failures.values()), self._answered, self._open_parts)

    @property
    def notes(self) -> list[str]:
        """On the pages that were not read, and on the age of those that were."""
        failures = sorted(self.progress.failures, key=lambda failure: failure.candidate.rank)
        # The advice is left out, unless it names a setting or a call that would get the page.
        notes = [f"Not read: {each.name} ({error if error.has_remedy else error.cause})" for each, error in failures]
        age = max((batch.oldest_copy for batch in self._batches), default=0)
        if age > _RECENT_SECONDS:
            notes.append(f"Cached copies were used, up to {duration_in_words(age)} old")
        return notes

    async def draw_on(self, sources: Sequence[Source]) -> None:
        """Draw on the sources side by side. Once one has ended with an answer, the others get only their grace."""
        began = time.monotonic()
        running = {asyncio.create_task(self._draw_on(source)): source for source in sources}
        try:
            while running:
                grace = max(source.grace_seconds for source in running.values())
                timeout = began + grace - time.monotonic() if self._answered else None
                done, _ = await asyncio.wait(running, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
                if not done:
                    return
                for task in done:
                    del running[task]
                    task.result()
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    async def report(self, message: str, steps_left: int) -> None:
        self._steps_done += 1
        if self._call.request.progress:
            await self._call.request.progress(message, self._steps_done, self._steps_done + steps_left)

    async def _draw_on(self, source: Source) -> None:
        call = self._call
        await self.report(source.activity, steps_left=2)
        while batch := await source.more(self.progress):
            reader = BatchReader(batch, call)
            self._batches.append(reader)
            await reader.run(self._report_reading)
            if time.monotonic() >= call.deadline:
                return
            # With the budget that packing will have, so that it finds this assessment made.
            assessment = await call.ranking.assess(call.deadline, call.request.max_chars)
            judgement = assessment.judgement
            self._open_parts = [part for part in assessment.open_parts if part in call.parts]
            self._answered = judgement.verdict == "answered"
            if self._answered and judgement.confidence >= SURE_CONFIDENCE:
                return

    async def _report_reading(self, left: int) -> None:
        done = sum(len(batch.read) for batch in self._batches)
        await self.report(f"Read {done} of {done + left} pages", steps_left=left + 1)
