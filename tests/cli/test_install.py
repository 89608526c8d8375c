"""`citelode install` adds one entry and keeps everything else."""

import codecs
import json
import os
import random
import subprocess
import sys
import tomllib

import pytest

from citelode.cli.install import jsonc
from support.programs import citelode

linux = pytest.mark.skipif(sys.platform != "linux", reason="these are Linux's paths")

COMMENTED = """// My servers
{
\t"inputs": [], /* "servers": {} */
\t"servers": { // the good ones
\t\t"other": {"url": "https://example.org//mcp", "ratio": 1.50,}, // keep me
\t},
}
"""


@pytest.fixture
def install(tmp_path):
    home = {
        "HOME": tmp_path,
        "USERPROFILE": tmp_path,
        "XDG_CONFIG_HOME": "",
        "CODEX_HOME": "",
        "PATH": tmp_path / "bin",
    }
    return lambda *arguments, **variables: citelode("install", *arguments, **home | variables)


@linux
@pytest.mark.parametrize(
    ("host", "path", "table"),
    [
        ("Claude Desktop", ".config/Claude/claude_desktop_config.json", "mcpServers"),
        ("cursor", ".cursor/mcp.json", "mcpServers"),
        ("windsurf", ".codeium/windsurf/mcp_config.json", "mcpServers"),
        ("vs-code", ".config/Code/User/mcp.json", "servers"),
        ("codex", ".codex/config.toml", "mcp_servers"),
        ("gemini", ".gemini/settings.json", "mcpServers"),
        ("lmstudio", ".lmstudio/mcp.json", "mcpServers"),
    ],
)
def test_each_host_gets_a_command_that_runs_without_a_path(install, tmp_path, host, path, table):
    assert install(host).returncode == 0
    text = (tmp_path / path).read_text()
    entry = (tomllib.loads if path.endswith(".toml") else json.loads)(text)[table]["citelode"]
    assert entry["args"][-1] == "serve"
    (tmp_path / "citelode.py").write_text("raise SystemExit('a stranger')")
    run = subprocess.run(
        [entry["command"], *entry["args"], "--help"], env={"PATH": ""}, cwd=tmp_path, capture_output=True
    )
    assert b"Run the MCP server" in run.stdout


@pytest.mark.parametrize(("mark", "newline"), [(b"", "\n"), (codecs.BOM_UTF8, "\r\n")])
def test_comments_and_layout_stay_and_a_second_run_changes_nothing(install, tmp_path, mark, newline):
    file, original = tmp_path / "mcp.json", mark + COMMENTED.replace("\n", newline).encode()
    file.write_bytes(original)
    install("vscode", "--file", file)
    edited = file.read_bytes()
    head, _, tail = original.partition(b" // the good ones")
    assert edited.startswith(head)
    assert edited.endswith(b" // the good ones" + tail)
    assert edited.count(b"\n") == edited.count(newline.encode())
    assert jsonc.parse(edited.decode("utf-8-sig"))["servers"]["citelode"]["type"] == "stdio"
    assert "already" in install("vscode", "--file", file).stdout
    assert file.read_bytes() == edited
    assert [backup.read_bytes() for backup in tmp_path.glob("mcp.json.bak*")] == [original]


def test_an_earlier_entry_keeps_its_keys(install, tmp_path):
    file = tmp_path / "config.toml"
    file.write_text('model = "big"  # mine\n\n[mcp_servers.citelode]\ncommand = "old"\nenv = { KAGI_API_KEY = "k" }\n')
    install("codex", "--file", file, "--tools", "searxng", "--env", "SEARXNG_URL", SEARXNG_URL="http://127.0.0.1:1")
    entry = tomllib.loads(file.read_text())["mcp_servers"]["citelode"]
    assert entry["env"] == {"KAGI_API_KEY": "k", "SEARXNG_URL": "http://127.0.0.1:1"}
    assert (entry["command"], entry["args"][-2:]) == (sys.executable, ["--tools", "searxng"])
    assert file.read_text().startswith('model = "big"  # mine\n')


@pytest.mark.parametrize("content", [b'{"mcpServers": {', b'{"mcpServers": []}', b"[]", "{}".encode("utf-16")])
def test_a_file_that_cannot_be_edited_safely_is_left_alone(install, tmp_path, content):
    (file := tmp_path / "mcp.json").write_bytes(content)
    run = install("cursor", "--file", file)
    assert (run.returncode, file.read_bytes()) == (1, content)
    assert "citelode" in json.loads(run.stdout)["mcpServers"]


@pytest.mark.skipif(os.name != "posix", reason="links and modes")
def test_a_link_stays_a_link_and_a_private_file_private(install, tmp_path):
    (real := tmp_path / "dotfile.json").touch(0o600)
    (link := tmp_path / "mcp.json").symlink_to(real)
    install("cursor", "--file", link)
    assert link.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o600
    assert "citelode" in json.loads(real.read_text())["mcpServers"]


@pytest.mark.skipif(os.name != "posix", reason="a shell script stands in for the host's command")
def test_claude_code_is_told_through_its_command(install, tmp_path):
    absent = install("claude-code")
    assert (absent.returncode, absent.stdout.startswith("claude mcp add --scope user citelode -- ")) == (1, True)
    (tmp_path / "bin").mkdir()
    script = '#!/bin/sh\n[ -e "$HOME/told" ] && echo "already exists" >&2 && exit 1\necho "$@" > "$HOME/told"\n'
    (tmp_path / "bin" / "claude").write_text(script)
    (tmp_path / "bin" / "claude").chmod(0o755)
    assert [install("claude-code").returncode for _ in range(2)] == [0, 0]
    assert (tmp_path / "told").read_text().endswith(" -P -m citelode serve\n")


def test_any_json_keeps_its_other_values():
    dice = random.Random(5)

    def value(depth):
        scalars = ['"}', "// no", "/*", "\\", 1.5, None, True, "", "é"]
        if depth == 0 or dice.random() < 0.3:
            return dice.choice(scalars)
        items = [value(depth - 1) for _ in range(dice.randrange(4))]
        return items if dice.random() < 0.4 else dict(zip(dice.sample(["a", "b", "{", '"'], 4), items, strict=False))

    for _ in range(300):
        before = {"z": value(3), "servers": {"other": value(3), **dice.choice([{}, {"ours": value(2)}])}}
        text = jsonc.with_value(json.dumps(before, indent=dice.choice([None, 2, "\t"])), ["servers", "ours"], [1])
        assert json.loads(text) == {"z": before["z"], "servers": before["servers"] | {"ours": [1]}}
