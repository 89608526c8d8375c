import asyncio
import inspect
import subprocess
import sys

import pytest

from citelode import Client, Settings, UsageError


@pytest.fixture
def notes(tmp_path):
    path = tmp_path / "notes.md"
    path.write_text("# Moorings\n\nMoorings are inspected in April.\n")
    return str(path)


def test_a_method_shows_its_declared_arguments():
    parameters = inspect.signature(Client(Settings(cache="off")).read).parameters
    assert next(iter(parameters)) == "url"
    assert parameters["scope"].default == "main"


@pytest.mark.anyio
async def test_a_second_unnamed_argument_is_a_usage_error(web, notes):
    with pytest.raises(UsageError, match="Only `url`"):
        await web.read(notes, 500)


def test_a_closed_client_serves_another_event_loop(notes):
    client = Client(Settings(cache="memory"), files=True)

    async def read():
        async with client:
            return await client.read(notes)

    assert "April" in str(asyncio.run(read()))
    assert "April" in str(asyncio.run(read()))


def test_an_open_client_refuses_another_event_loop(notes):
    client = Client(Settings(cache="memory"), files=True)
    with asyncio.Runner() as first:
        first.run(client.read(notes))
        with pytest.raises(UsageError, match="another event loop") as raised:
            asyncio.run(client.read(notes))
        first.run(client.aclose())
    assert raised.value.kind == "wrong_loop"


AFTER_A_FORK = """
import asyncio, os, sys, citelode

def ask(client):
    return client.deep_search("When are moorings inspected?", urls=[sys.argv[1]])

async def in_the_child():
    try:
        await ask(parents)
    except citelode.UsageError as error:
        print(error.kind)
    async with citelode.Client(files=True) as own:
        print("April" in str(await ask(own)), flush=True)

parents = citelode.Client(files=True)
with asyncio.Runner() as runner:
    runner.run(ask(parents))
    if os.fork() == 0:
        asyncio.run(in_the_child())
        os._exit(0)
    os.wait()
    print("April" in str(runner.run(ask(parents))))
    runner.run(parents.aclose())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="forking a process with threads is only usual on Linux")
def test_after_a_fork_a_new_client_works_and_the_parents_is_refused(notes):
    finished = subprocess.run([sys.executable, "-c", AFTER_A_FORK, notes], capture_output=True, text=True, timeout=90)
    assert finished.stdout.split() == ["wrong_process", "True", "True"], finished.stderr
