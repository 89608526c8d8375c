"""The manual matches the program, and its examples work."""

import json
import re
import runpy
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import citelode as library
from support.documents import article
from support.listing import listing
from support.programs import citelode, environment, over_stdio, text_of

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = "https://example.org"


def blocks(language):
    pattern = rf"(?ms)^```{language}(?: (\w+))?\n(.*?)^```$"
    return [found for page in PAGES for found in re.findall(pattern, page.read_text(encoding="utf-8"))]


COMMANDS = [
    found for _, block in blocks("console") for found in re.findall(r"(?m)^\$ (citelode .*)\n((?:[^$].*\n|\n)*)", block)
]


@pytest.fixture
def variables(site, tmp_path):
    """Puts the examples' web on loopback, and their home in a scratch folder."""
    site.routes |= listing([site.add("/ridge", article())])
    home = {"HOME": tmp_path, "USERPROFILE": tmp_path, "APPDATA": tmp_path, "XDG_CONFIG_HOME": "", "CODEX_HOME": ""}
    return home | {"SEARXNG_URL": site.url, "CITELODE_MODEL_DIR": library.Settings.from_environment().model_dir}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_generated_parts_are_current_and_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    assert runpy.run_path(str(ROOT / "docs" / "generate.py"))["regenerated"](text) == text, "run docs/generate.py"
    for target, anchor in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", text):
        assert (page.parent / target).exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", (page.parent / target).read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize(("command", "shown"), COMMANDS, ids=[command for command, _ in COMMANDS])
def test_each_command_runs_and_prints_what_is_shown(command, shown, site, variables):
    run = citelode(*shlex.split(command.replace(EXAMPLE, site.url))[1:], cwd=ROOT, **variables)
    assert run.returncode == 0, run.stdout + run.stderr
    assert run.stdout.strip()
    for line in shown.splitlines()[:-1]:  # the last is the report, whose counts move with every edit of the pages read
        assert line in run.stdout.replace("\\", "/")


@pytest.mark.parametrize("code", [code for _, code in blocks("python")], ids=lambda code: code.split("\n")[0])
def test_each_program_runs(code, site, variables):
    command = [sys.executable, "-c", code.replace(EXAMPLE, site.url)]
    run = subprocess.run(command, env=environment(**variables), capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
    assert site.url in run.stdout


@pytest.mark.anyio
async def test_each_tool_call_succeeds(site, variables):
    calls = [(tool, text) for tool, text in blocks("json") if tool]
    assert len(calls) >= 4
    async with over_stdio(**variables) as client:
        for tool, text in calls:
            arguments = json.loads(text.replace(EXAMPLE, site.url).replace("example.org", "127.0.0.1"))
            reply = await text_of(client, tool, arguments)
            assert site.url in reply


def test_the_version_is_the_same_everywhere():
    server = json.loads((ROOT / "server.json").read_text())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert {server["version"], server["packages"][0]["version"], project["version"]} == {library.__version__}
    assert f"## {library.__version__}\n" in (ROOT / "CHANGELOG.md").read_text()
    assert f"mcp-name: {server['name']}" in (ROOT / "README.md").read_text(encoding="utf-8")
    assert len(server["description"]) <= 100  # the registry's limit
