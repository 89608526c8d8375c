import contextlib
import os
import runpy
import socket
from pathlib import Path

import pytest

from citelode import Client, Settings
from citelode.inference.models import Models
from citelode.net.pinning import system_resolver
from support.programs import Valkey, needs
from support.site import Site

GUARD = Path(__file__).parent / "support" / "guard"
MODEL_DIR = Settings.from_environment().model_dir


def pytest_configure(config):
    """Fetch the models, the suite's only download. Then shut the way out of loopback."""
    if not hasattr(config, "workerinput"):
        models = Models(Settings(model_dir=MODEL_DIR))
        for loader in (*models.loaders(english=True), *models.loaders(english=False)):
            if not loader.on_disk:
                loader.wait()
    for name in Settings.model_fields.keys() - {"model_dir"}:
        for variable in Settings.variables(name):
            os.environ.pop(variable, None)
    os.environ["PYTHONPATH"] = str(GUARD)
    runpy.run_path(str(GUARD / "sitecustomize.py"))


@pytest.fixture(autouse=True)
def stays_on_loopback(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("guard")
    escapes = folder / "escapes"
    monkeypatch.setenv("CITELODE_TEST_ESCAPES", str(escapes))
    monkeypatch.setenv("CITELODE_CACHE_DIR", str(folder / "cache"))
    yield escapes
    assert not escapes.exists(), f"tried to leave loopback:\n{escapes.read_text()}"


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def serve():
    """Starts loopback sites that end with the test."""
    with contextlib.ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(Site(*arguments, **options))


@pytest.fixture
def site(serve):
    return serve()


async def only_localhost(host):
    """A listed range may open any name, so the names in a search are looked up. Those must not leave the machine."""
    if host != "localhost":
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
    return await system_resolver(host)


@pytest.fixture
async def connect(tmp_path):
    """Makes clients that may read from loopback, and that close with the test."""
    async with contextlib.AsyncExitStack() as stack:

        def connect(*, resolver=None, files=True, **settings):
            usual = {"allow_private": "127.0.0.1", "cache_dir": tmp_path / "cache", "model_dir": MODEL_DIR}
            client = Client(Settings(**usual | settings), resolver=resolver or only_localhost, files=files)
            stack.push_async_callback(client.aclose)
            return client

        yield connect


@pytest.fixture
def web(connect):
    return connect()


@pytest.fixture
def valkey(tmp_path):
    with Valkey(tmp_path) as server:
        yield server


@pytest.fixture
def chromium():
    needs("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "microsoft-edge")


@pytest.fixture
def recorded():
    """The folder of real provider responses, which is not part of the project."""
    folder = Path(os.environ.get("CITELODE_TEST_DATA", ""), "recorded")
    if not folder.is_dir():
        pytest.skip("CITELODE_TEST_DATA names no folder with recorded responses")
    return folder
