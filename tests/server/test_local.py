"""Folders and installed libraries, as a real MCP client meets them."""

import os

import pytest

from citelode import Settings
from support.programs import over_stdio, text_of
from support.projects import with_millstone, write

pytestmark = pytest.mark.anyio

PRIVATE = "The safe opens with a left turn."
MESH = {"query": "What is the default mesh of the sieve?", "library": "millstone"}


@pytest.fixture
def home(tmp_path):
    """A folder of notes that is opened, among things that are not."""
    files = {
        "My Notes/oven.md": "# Oven\n\nRye bread bakes at 230 degrees for fifty minutes.",
        "My Notes/.hidden/safe.md": PRIVATE,
        "My Notes/db_password.txt": PRIVATE,
        "My Notes/prod.env": PRIVATE,
        "My Notes/.gitignore": "drafts/\n",
        "My Notes/drafts/safe.md": PRIVATE,
        "My Notes 2/safe.md": PRIVATE,
        "diary/safe.md": PRIVATE,
        "app/safe.md": PRIVATE,
    }
    write(tmp_path, files)
    (tmp_path / "My Notes/linked.md").symlink_to(tmp_path / "diary/safe.md")
    (tmp_path / "My Notes/linked").symlink_to(tmp_path / "diary")
    (tmp_path / "My Notes/harmless.md").symlink_to(tmp_path / "My Notes/prod.env")
    return tmp_path


async def deep_search_tool(client):
    return next(tool for tool in (await client.list_tools()).tools if tool.name == "deep_search")


async def test_a_server_opens_nothing_local_unless_it_is_told_to(home, monkeypatch):
    site_packages = with_millstone(home / "app")
    monkeypatch.chdir(home / "app")
    async with over_stdio() as client:
        assert "library" not in (await deep_search_tool(client)).input_schema["properties"]
        assert "CITELODE_PROJECT" in await text_of(client, "deep_search", MESH, error=True)
        for path in (home / "My Notes/oven.md", site_packages / "millstone/_sieve.py"):
            assert "CITELODE_FOLDERS" in await text_of(client, "read_page", {"url": str(path)}, error=True)


async def test_an_open_folder_is_named_and_can_be_asked_and_read(home):
    notes = home / "My Notes"
    async with over_stdio(CITELODE_FOLDERS=f"{home / 'missing'}, {notes}") as client:
        assert str(notes) in (await deep_search_tool(client)).description
        answer = await text_of(client, "deep_search", {"query": "How hot for rye bread?", "urls": [str(notes)]})
        assert "230 degrees" in answer
        for spelling in (str(notes / "oven.md"), (notes / "oven.md").as_uri(), f"{notes}/drafts/../oven.md"):
            assert "230 degrees" in await text_of(client, "read_page", {"url": spelling})
        answer = await text_of(client, "deep_search", {"query": "How does the safe open?", "urls": [str(notes)]})
        assert "left turn" not in answer


async def test_no_spelling_leads_out_of_an_open_folder_or_a_package(home, monkeypatch):
    notes = home / "My Notes"
    package = with_millstone(home / "app", also_listed=["millstone/linked.md"]) / "millstone"
    (package / "linked.md").symlink_to(home / "diary/safe.md")
    (package / "out").symlink_to(home / "diary")
    os.mkfifo(notes / "pipe.md")
    inside = ["../diary/safe.md", "linked.md", "linked/safe.md", "linked/../diary/safe.md", "../My Notes 2/safe.md"]
    inside += [".hidden/safe.md", ".hidden", "db_password.txt", "prod.env", "PROD.ENV", "harmless.md", "drafts/safe.md"]
    inside += ["drafts", "linked", "..", "pipe.md", "../diary/safe.md#L1", "oven.md\0/../../diary/safe.md"]
    paths = [f"{notes}/{name}" for name in inside]
    paths += [f"{package}/{name}" for name in ("linked.md", "out/safe.md", "out/../diary/safe.md", "..", ".")]
    paths += [str(home / "app/safe.md"), "safe.md", "./safe.md", "~/diary/safe.md", f"{str(notes).upper()}/../diary"]
    paths += [f"{notes.as_uri()}/%2e%2e/diary/safe.md", f"FILE://localhost{home}/diary/safe.md", f"<{home}/diary>"]
    monkeypatch.chdir(home / "app")
    models = Settings.from_environment().model_dir
    async with over_stdio(CITELODE_FOLDERS=notes, CITELODE_PROJECT=".", HOME=home, CITELODE_MODEL_DIR=models) as client:
        for path in paths:
            for tool, arguments in (("read_page", {"url": path}), ("deep_search", {"query": "safe", "urls": [path]})):
                assert "left turn" not in await text_of(client, tool, arguments, error=True), path


async def test_a_projects_library_is_asked_and_what_it_cites_is_read(home):
    with_millstone(home / "app")
    async with over_stdio(CITELODE_PROJECT=home / "app") as client:
        assert "library" in (await deep_search_tool(client)).input_schema["properties"]
        source_line = (await text_of(client, "deep_search", MESH)).splitlines()[0]
        assert source_line.startswith("[1] mill-stone 1.4.2 · ")
        assert "default mesh is 60" in await text_of(client, "read_page", {"url": source_line.split(" · ")[-1]})
