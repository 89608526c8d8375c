"""A source that is written from docs/contributing.md alone."""

import functools

import pytest

from citelode import Page, ReadError
from citelode.operations.deep_search import run
from citelode.operations.deep_search.source import Account, Batch, Candidate, Source
from support.documents import FACT, PROSE, QUESTION

pytestmark = pytest.mark.anyio


class Logbook(Source):
    """Gives one entry at a time. An entry of None is lost."""

    def __init__(self, *entries):
        self.unread = list(enumerate(entries))

    async def more(self, progress):
        if progress.answered or not self.unread:
            return None
        number, text = self.unread.pop(0)
        location = f"logbook/{number}"
        return Batch([Candidate(location, functools.partial(self.read, location, text))])

    async def read(self, location, text):
        if text is None:
            raise ReadError("it is torn out")
        return Page(url=location, title="The ridge observatory", markdown=text)

    def account(self, progress):
        return Account("logbook", [f"Entries not read: {len(self.unread)}"], ReadError("The logbook is empty"))


@pytest.fixture
def ask(web, monkeypatch):
    async def ask(*plan):
        async def plan_for(call, searcher):
            return plan

        monkeypatch.setattr(run, "plan_for", plan_for)
        return await web.deep_search(QUESTION)

    return ask


async def test_a_source_is_asked_for_more_until_the_question_is_answered(ask):
    evidence = await ask([Logbook(PROSE[0], None, FACT, PROSE[1])])
    assert (evidence.verdict, evidence.provider, evidence.sources[0].url) == ("answered", "logbook", "logbook/2")
    assert evidence.notes == ("Entries not read: 1", "Not read: logbook/1 (it is torn out)")


async def test_a_later_tier_is_drawn_on_only_while_there_is_no_answer(ask):
    needless = Logbook(PROSE[1])
    assert FACT in str(await ask([Logbook(PROSE[0])], [Logbook(FACT)], [needless]))
    assert needless.unread


async def test_a_sources_error_fails_the_call_only_if_no_page_came(ask):
    assert FACT in str(await ask([Logbook(), Logbook(FACT)]))
    with pytest.raises(ReadError, match="is empty"):
        await ask([Logbook()])
