"""The wheel's command and server on Windows, for a user whose name holds a space and Japanese."""

import json
import re
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

import citelode as package
from support import projects
from support.documents import FACT, QUESTION, article, pdf, unrelated
from support.listing import listing
from support.programs import environment, text_of
from support.site import Reply

ROOT = Path(__file__).parents[2]


def test_it_is_the_wheel_that_is_tested():
    assert Path(package.__file__).is_relative_to(Path.home() / "my tools")
    assert not str(Path.home()).isascii()


def test_the_readmes_first_command_downloads_and_converts_the_models(citelode, hub):
    command = re.search(r"(?m)^uv run --no-dev citelode (.*)", (ROOT / "README.md").read_text("utf-8"))[1]
    printed = citelode(*shlex.split(command, comments=True), cwd=ROOT)
    assert re.search(r"(?m)^\[1\] .* docs\\\S+\.md\n> ", printed), printed
    assert "keywords only" not in printed
    weights = [request.path for request in hub.requests if request.path.endswith(".safetensors")]
    assert weights and len(weights) == len(set(weights))
    assert len(list(Path.home().glob("AppData/Local/citelode/**/model.onnx"))) == len(weights)


@pytest.mark.anyio
async def test_the_entry_that_install_writes_serves_a_real_client(citelode, site):
    config = Path.home() / "AppData/Roaming/Claude/claude_desktop_config.json"
    config.parent.mkdir(parents=True)
    original = '\ufeff{\r\n  "mcpServers": {\r\n    "other": {"command": "é"}\r\n  }\r\n}\r\n'.encode()
    config.write_bytes(original)
    citelode("install", "claude-desktop")
    entry = json.loads(config.read_bytes())["mcpServers"]["citelode"]

    pages = [site.add("/ridge", article()), site.add("/pastry", unrelated(1))]
    site.routes |= listing(pages)
    japanese = site.add("/ja", "<h1>天気</h1><p>今日は晴れです。</p>")
    document = site.add("/a.pdf", Reply(pdf([FACT]), type="application/pdf"))
    with anyio.fail_after(600):
        async with Client(StdioServerParameters(**entry, env=environment(SEARXNG_URL=site.url))) as client:
            assert len((await client.list_tools()).tools) == 4
            assert "今日は晴れです。" in await text_of(client, "read_page", {"url": japanese})
            assert FACT in await text_of(client, "read_page", {"url": document})
            assert pages[0] in await text_of(client, "search_web", {"query": "ridge"})
            assert FACT in await text_of(client, "deep_search", {"query": QUESTION})
            assert FACT not in await text_of(client, "read_page", {"url": sys.executable}, error=True)

    citelode("install", "claude-desktop", "--remove")
    assert config.read_bytes() == original


def test_two_processes_share_one_cache(citelode, site):
    """With searches, since pages from loopback stay off the disk."""
    site.routes |= listing(["https://example.org/"])

    def search(queries):
        return citelode("search", *queries, "--count", 1, SEARXNG_URL=site.url).count("https://example.org/")

    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(search, [("frost", "snow", "hail"), ("rain", "fog", "dew")])) == [3, 3]
    assert search(["frost", "hail", "rain", "dew"]) == 4
    assert len(site.asked("/search")) == 6

    assert "is empty" in citelode("clear-cache")
    search(["frost"])
    assert len(site.asked("/search")) == 7


def test_paths_hold_spaces_and_other_scripts(citelode, tmp_path):
    folder = tmp_path / "мои заметки" / "山 [2024]"
    folder.mkdir(parents=True)
    pages = [folder / f"ridge & café {number}.html" for number in range(5)]
    for page in (*pages, Path.home() / "ridge.html"):
        page.write_text(article(), "utf-8")
    spellings = [pages[0], pages[1].as_posix(), pages[2].as_uri(), pages[3].relative_to(tmp_path)]
    spellings += [f"\\\\?\\{pages[4]}", "~\\ridge.html"]
    printed = citelode("read", *spellings, "--max-chars", 40_000)
    assert printed.count(FACT) == len(spellings), printed
    assert FACT in citelode("ask", QUESTION, "--from", "мои заметки\\", CITELODE_RERANKER="none")


def test_a_library_in_the_projects_environment_is_asked(citelode, tmp_path):
    site_packages = projects.environment(tmp_path / ".venv", "Lib/site-packages")
    projects.pip_install(site_packages, "mill-stone", "1.4.2", projects.MILLSTONE)
    printed = citelode("ask", "What is the default mesh of a sieve?", "--library", "millstone")
    assert "The default mesh is 60" in printed
    assert "1.4.2" in printed


def test_arguments_go_out_as_typed(citelode, site, tmp_path):
    site.routes |= listing([site.add("/page", article())])
    (tmp_path / "plans.txt").touch()
    queries = ["why is $MY_KEY or %MY_KEY% or ${MY_KEY} empty", "~ in paths", "*.txt"]
    citelode("search", *queries, MY_KEY="sesame", SEARXNG_URL=site.url)
    assert {(request.query | request.form)["q"] for request in site.asked("/search")} == set(queries)

    citelode("read", f"{site.url}/page?k=$MY_KEY", MY_KEY="sesame")
    assert site.asked("/page")[0].query == {"k": "$MY_KEY"}


def test_a_pattern_among_paths_gives_its_files(citelode, tmp_path):
    (tmp_path / "docs").mkdir()
    for name in ("a.md", "b.md", "c.txt"):
        (tmp_path / "docs" / name).write_text(f"This is the file {name}.")
    assert re.findall(r"the file (\S+)\.", citelode("read", "docs\\*.md")) == ["a.md", "b.md"]
    reply = json.loads(citelode("ask", "--from", "docs/*.md", "what is docs/*", "--json", CITELODE_RERANKER="none"))
    assert (reply["question"], reply["read"]["pages"]) == ("what is docs/*", 2)


def test_doctor_passes_with_the_extras(citelode, site):
    site.routes |= listing(["https://example.org/"])
    report = json.loads(citelode("doctor", "--json", SEARXNG_URL=site.url, CITELODE_SITE_APIS="none"))
    passed = {finding["part"] for finding in report if finding["verdict"] == "ok"}
    assert passed >= {"cache", "searxng", "model", "converter", "office", "ocr"}, report


def test_a_worker_reads_a_picture_and_an_office_file(citelode, tmp_path):
    from PIL import Image, ImageDraw

    picture = Image.new("RGB", (480, 160), "white")
    ImageDraw.Draw(picture).text((48, 48), "Springtide", "black", font_size=48)
    picture.save(tmp_path / "scan.png")
    (tmp_path / "letter.rtf").write_text(rf"{{\rtf1\ansi {FACT}\par}}")
    printed = citelode("read", "scan.png", "letter.rtf")
    assert "Springtide" in printed
    assert FACT in printed
    assert "rtf1" not in printed
