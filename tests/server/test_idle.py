"""An idle server ends the processes that it started, and a call starts them again."""

import os
import signal
import sys
from pathlib import Path

import pytest

from support.documents import FACT, QUESTION, article, unrelated
from support.listing import listing
from support.programs import HttpServer, command_line, descendants, eventually, is_alive

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it looks at /proc")


@pytest.fixture
def searxng(serve, site):
    return serve(listing([site.add("/pastry", unrelated(1)), site.add("/ridge", article())])).url


def model_process(server):
    children = descendants(server.process.pid)
    return next((pid for pid in children if "citelode.inference.worker" in command_line(pid)), None)


def assert_reranked(text):
    assert FACT in text
    assert "keywords only" not in text


def test_an_idle_server_has_no_children_and_then_answers_as_before(searxng):
    with HttpServer(SEARXNG_URL=searxng, CITELODE_IDLE_SECONDS=2, CITELODE_CACHE="off") as server:
        first = server.call("deep_search", query=QUESTION)
        assert_reranked(first)
        assert model_process(server)
        eventually(lambda: not descendants(server.process.pid))
        assert server.call("deep_search", query=QUESTION) == first
        assert server.stop() == ""


def test_the_runtime_is_never_in_the_servers_own_process(searxng):
    with HttpServer(SEARXNG_URL=searxng) as server:
        assert_reranked(server.call("deep_search", query=QUESTION))
        assert "onnxruntime" in Path(f"/proc/{model_process(server)}/maps").read_text()
        assert "onnxruntime" not in Path(f"/proc/{server.process.pid}/maps").read_text()


def test_a_model_whose_process_is_killed_is_loaded_again(searxng):
    with HttpServer(SEARXNG_URL=searxng) as server:
        server.call("deep_search", query=QUESTION)
        killed = model_process(server)
        os.kill(killed, signal.SIGKILL)
        eventually(lambda: not is_alive(killed))
        assert_reranked(server.call("deep_search", query=QUESTION))


def test_the_models_process_ends_with_a_server_that_is_killed(searxng):
    with HttpServer(SEARXNG_URL=searxng) as server:
        model = eventually(lambda: model_process(server))
        server.call("deep_search", query=QUESTION)
    eventually(lambda: not is_alive(model))
