"""What holds for a call of any tool."""

import asyncio

import pytest
from mcp import Client

from citelode.arguments.requests import StatusRequest
from citelode.core.fairness import current_call
from citelode.server import app, calls
from citelode.server.tool import Tool, ToolSet
from support.programs import text_of

pytestmark = pytest.mark.anyio


def serving(run, web):
    return Client(app.build_server(ToolSet(web.settings, [Tool("work", "Work.", StatusRequest, run)], ""), web))


async def test_a_late_call_is_answered_even_if_its_work_is_slow_to_stop(web, monkeypatch):
    monkeypatch.setattr(calls, "CALL_SECONDS", 0.05)
    answered = asyncio.Event()
    stopped = asyncio.Event()

    async def stubborn(client, request):
        try:
            await asyncio.Event().wait()
        finally:
            await answered.wait()
            stopped.set()

    async with asyncio.timeout(30), serving(stubborn, web) as client:
        assert "timed out" in await text_of(client, "work", error=True)
        answered.set()
        await stopped.wait()


async def test_a_bug_is_a_result_that_quotes_nothing(web):
    async def faulty(client, request):
        raise TimeoutError("embarrassing")

    async with serving(faulty, web) as client:
        text = await text_of(client, "work", error=True)
    assert "bug (TimeoutError)" in text
    assert "embarrassing" not in text


async def test_the_operations_of_one_call_queue_as_one(web, monkeypatch):
    seen = []

    async def search_status(*arguments):
        seen.append(current_call())

    async def twice(client, request):
        await asyncio.gather(client.status(), client.status())
        return "done"

    monkeypatch.setattr("citelode.operations.search_status.run.search_status", search_status)
    async with serving(twice, web) as client:
        await text_of(client, "work")
        await text_of(client, "work")
    assert seen[0] is seen[1] is not seen[2] is seen[3]
