"""`citelode install` adds one entry where the host reads it, and keeps everything else."""

import codecs
import json
import os
import subprocess
import sys
import tomllib

import pytest

from citelode.cli.install import jsonc
from support.programs import citelode

posix = pytest.mark.skipif(os.name != "posix", reason="it needs links, modes, owners or a shell script")

MAC = "Library/Application Support"
CLINE_3 = "Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json"
MSIX = "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json"
PLACES = [
    ("linux", "Claude Desktop", ".config/Claude/claude_desktop_config.json", "mcpServers"),
    ("darwin", "claude-desktop", f"{MAC}/Claude/claude_desktop_config.json", "mcpServers"),
    ("win32", "claude-desktop", "AppData/Roaming/Claude/claude_desktop_config.json", "mcpServers"),
    ("win32", "claude-desktop", MSIX, "mcpServers"),
    ("linux", "cursor", ".cursor/mcp.json", "mcpServers"),
    ("linux", "windsurf", ".codeium/windsurf/mcp_config.json", "mcpServers"),
    ("darwin", "windsurf", ".config/devin/mcp_config.json", "mcpServers"),
    ("win32", "devin", "AppData/Roaming/devin/mcp_config.json", "mcpServers"),
    ("linux", "vs-code", ".config/Code/User/mcp.json", "servers"),
    ("darwin", "vscode", f"{MAC}/Code/User/mcp.json", "servers"),
    ("linux", "codex", ".codex/config.toml", "mcp_servers"),
    ("linux", "gemini", ".gemini/settings.json", "mcpServers"),
    ("linux", "antigravity", ".gemini/config/mcp_config.json", "mcpServers"),
    ("linux", "lmstudio", ".lmstudio/mcp.json", "mcpServers"),
    ("linux", "lm-studio", ".cache/lm-studio/mcp.json", "mcpServers"),
    ("darwin", "opencode", ".config/opencode/opencode.json", "mcp"),
    ("win32", "opencode", ".config/opencode/opencode.jsonc", "mcp"),
    ("linux", "copilot-cli", ".copilot/mcp-config.json", "mcpServers"),
    ("linux", "cline", ".cline/data/settings/cline_mcp_settings.json", "mcpServers"),
    ("darwin", "cline", f"{MAC}/{CLINE_3}", "mcpServers"),
    ("linux", "kiro", ".kiro/settings/mcp.json", "mcpServers"),
    ("darwin", "zed", ".config/zed/settings.json", "context_servers"),
    ("win32", "zed", "AppData/Roaming/Zed/settings.json", "context_servers"),
]
GRACE = "mcp_optional_startup_grace_ms"
KEPT_JSON = """// My servers
{
\t"inputs": [], /* "TABLE": {} */
\t"TABLE": { // the good ones
\t\t"other": {"url": "https://example.org//mcp", "ratio": 1.50, "name": "Zoë",}, // keep me
\t},
}
"""
KEPT_TOML = """model = "big"  # mine

[mcp_servers.other]
command = "other"  # keep me

# The projects that I trust
[projects."/home/zoë"]
trust_level = "trusted"
"""


def written(path, content=b""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def parsed(path):
    text = path.read_bytes().decode("utf-8-sig")
    return tomllib.loads(text) if path.suffix == ".toml" else jsonc.parse(text)


@pytest.mark.parametrize(("mark", "newline"), [(b"", "\n"), (codecs.BOM_UTF8, "\r\n")], ids=["unix", "notepad"])
@pytest.mark.parametrize(("platform", "host", "place", "table"), PLACES)
def test_each_hosts_file_is_added_to_and_restored(
    install, home, monkeypatch, platform, host, place, table, mark, newline
):
    text = KEPT_TOML if place.endswith(".toml") else KEPT_JSON.replace("TABLE", table)
    original = mark + text.replace("\n", newline).encode()
    file = written(home / place, original)
    before = parsed(file)
    monkeypatch.setattr(sys, "platform", platform)

    assert f"Added Citelode to {file}" in install(host).said
    edited = file.read_bytes()
    after = parsed(file)
    assert sys.executable in after[table].pop("citelode")["command"]
    after.pop(GRACE, None)
    assert after == before
    assert edited.startswith(mark + text[:8].encode())
    assert edited.count(b"\n") == edited.count(newline.encode())
    assert "already" in install(host).said
    assert [backup.read_bytes() for backup in file.parent.glob("*.bak*")] == [original]

    assert "Removed" in install(host, "--remove").said
    if place.endswith(".toml"):  # tomlkit sets a table off with a blank line
        assert file.read_bytes().split() == original.split()
    else:
        assert file.read_bytes() == original
    assert "is not in" in install(host, "--remove").said


def test_the_entry_runs_without_a_path_and_imports_nothing_from_its_folder(home):
    (home / ".cursor").mkdir()
    assert citelode("install", "cursor").returncode == 0
    entry = parsed(home / ".cursor" / "mcp.json")["mcpServers"]["citelode"]
    (home / "citelode.py").write_text("raise SystemExit('a stranger')")
    run = subprocess.run([entry["command"], *entry["args"], "--help"], env={"PATH": ""}, cwd=home, capture_output=True)
    assert b"Run the MCP server" in run.stdout


def test_hosts_get_the_fields_that_they_require(install):
    options = ("--print", "--env", "SEARXNG_URL=http://localhost:8080")
    program = [sys.executable, "-P", "-m", "citelode", "serve"]
    variables = {"CITELODE_PROJECT": ".", "SEARXNG_URL": "http://localhost:8080"}
    assert json.loads(install("opencode", *options).stdout) == {
        "mcp": {"citelode": {"type": "local", "command": program, "environment": variables}}
    }
    assert json.loads(install("copilot-cli", *options).stdout)["mcpServers"]["citelode"] == {
        "type": "stdio",
        "tools": ["*"],
        "command": program[0],
        "args": program[1:],
        "env": variables,
    }


def test_opencodes_newer_form_is_kept_to(install, home):
    original = '{"mcp": {"servers": {"other": {"type": "remote"}}}}'
    file = written(home / ".config/opencode/opencode.json", original)
    install("opencode")
    assert parsed(file)["mcp"].keys() == {"servers"}
    assert parsed(file)["mcp"]["servers"].keys() == {"other", "citelode"}
    install("opencode", "--remove")
    assert file.read_text() == original


def test_the_packaged_claude_desktop_wins_and_remove_looks_in_both_places(install, home, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    documented = written(home / "AppData/Roaming/Claude/claude_desktop_config.json", '{"mcpServers": {"citelode": {}}}')
    (home / MSIX).parent.mkdir(parents=True)
    install("claude-desktop")
    assert "citelode" in parsed(home / MSIX)["mcpServers"]
    install("claude-desktop", "--remove")
    assert parsed(documented) == parsed(home / MSIX) == {"mcpServers": {}}


def test_a_moved_lm_studio_is_followed(install, home):
    for folder in ("pointed", "named", ".lmstudio"):
        (home / folder).mkdir()
    written(home / ".lmstudio-home-pointer", f"{home / 'pointed'}\n")
    assert str(home / "pointed") in install("lm-studio").said
    assert str(home / "named") in install("lm-studio", LMSTUDIO_HOME=str(home / "named")).said


def test_an_absent_host_is_said_to_be_absent(install, home):
    run = install("cursor")
    assert run.exit_code == 1
    assert "Cursor was not found" in run.said
    assert "Added" not in run.said
    assert not list(home.iterdir())


def test_with_no_host_those_on_the_machine_are_listed(install, home):
    assert "No host was found" in install().said
    (home / ".kiro").mkdir()
    (home / ".codex").mkdir()
    written(home / ".cursor" / "mcp.json", "{")
    install("kiro")
    lines = {line.split()[0]: line for line in install().said.splitlines() if line.startswith("  ")}
    assert lines.keys() == {"kiro", "codex", "cursor"}
    assert [key for key, line in lines.items() if "has Citelode" in line] == ["kiro"]
    assert "cannot be read" in lines["cursor"]


def test_an_earlier_entry_keeps_its_keys_and_options(install, home):
    earlier = '[mcp_servers.citelode]\ncommand = "uvx"\nargs = ["citelode", "serve", "--tools", "searxng"]\n'
    file = written(home / "config.toml", earlier + 'env = { KAGI_API_KEY = "k" }\ntool_timeout_sec = 90\n')

    def entry_after(*options):
        install("codex", "--file", file, *options, SEARXNG_URL="http://127.0.0.1:1")
        entry = parsed(file)["mcp_servers"]["citelode"]
        del entry["tools"]
        return entry

    assert entry_after("--env", "SEARXNG_URL") == {
        "command": sys.executable,
        "args": ["-P", "-m", "citelode", "serve", "--tools", "searxng"],
        "env": {"KAGI_API_KEY": "k", "SEARXNG_URL": "http://127.0.0.1:1"},
        "tool_timeout_sec": 90,
    }
    assert entry_after("--tools", "devtools")["args"][3:] == ["serve", "--tools", "devtools"]
    assert entry_after("--tools", "citelode")["args"][3:] == ["serve"]


def test_codex_is_told_to_wait_and_the_users_own_setting_stays(install, home):
    file = written(home / ".codex" / "config.toml", KEPT_TOML)
    assert f"Also set {GRACE}" in install("codex").said
    assert parsed(file)[GRACE] >= 10_000
    assert "required" not in parsed(file)["mcp_servers"]["citelode"]  # Codex would not start without Citelode

    file.write_text(f"{GRACE} = 10000\n")
    assert GRACE not in install("codex").said
    install("codex", "--remove")
    assert parsed(file) == {GRACE: 10_000}


def test_a_block_for_codex_says_where_its_first_line_goes(install):
    block = install("codex", "--print").stdout
    assert tomllib.loads(block).keys() == {GRACE, "mcp_servers"}
    assert "top of the file" in block.splitlines()[0]


def test_only_a_new_entry_in_a_host_that_works_in_a_project_may_read_its_libraries(install, home):
    def project_after(host, content, *options):
        file = written(home / "mcp.json", content)
        said = install(host, "--file", file, *options).said
        project = parsed(file)["mcpServers"]["citelode"].get("env", {}).get("CITELODE_PROJECT")
        assert ("Set CITELODE_PROJECT=." in said) == (project == ".")
        return project

    assert project_after("gemini-cli", "{}") == "."
    assert project_after("gemini-cli", "{}", "--env", "CITELODE_PROJECT=") == ""
    assert project_after("gemini-cli", "{}", "--tools", "searxng") is None
    assert project_after("gemini-cli", '{"mcpServers": {"citelode": {"command": "citelode"}}}') is None
    assert project_after("claude-desktop", "{}") is None


def test_a_moved_gemini_is_followed(install, home):
    moved = home / "elsewhere"
    (moved / ".gemini").mkdir(parents=True)
    for target in ("gemini-cli", "skill"):
        install(target, GEMINI_CLI_HOME=str(moved))
    assert "citelode" in parsed(moved / ".gemini" / "settings.json")["mcpServers"]
    assert (moved / ".agents/skills/citelode/SKILL.md").is_file()


def test_a_named_file_may_start_with_a_tilde(install, home, monkeypatch):
    monkeypatch.chdir(home)
    install("cursor", "--file=~/mcp.json")
    assert [path.name for path in home.iterdir()] == ["mcp.json"]


def test_a_file_is_drafted_in_its_own_folder(install, home, monkeypatch):
    """On Windows a file keeps the rights of the folder that it was made in, and a temporary one shuts others out."""
    moves = []
    replace = os.replace
    monkeypatch.setattr(os, "replace", lambda draft, target: moves.append(draft) or replace(draft, target))
    file = written(home / ".cursor" / "mcp.json", "{}")
    install("cursor")
    assert [draft.parent for draft in moves] == [file.parent]
    assert sorted(path.name for path in file.parent.iterdir()) == ["mcp.json", "mcp.json.bak"]


def test_a_list_of_allowed_tools_stays(install, home):
    file = written(home / ".copilot/mcp-config.json", '{"mcpServers": {"citelode": {"tools": ["read_page"]}}}')
    install("copilot")
    assert parsed(file)["mcpServers"]["citelode"]["tools"] == ["read_page"]


def test_removing_from_toml_keeps_the_comment_of_the_next_table(install, home):
    ours = '[mcp_servers.citelode]\ncommand = "x"\n\n[mcp_servers.citelode.env]\nA = "b"\n\n'
    file = written(home / "config.toml", ours + "# Mine\n[profiles.fast]\nmodel = 'small'\n")
    install("codex", "--file", file, "--remove")
    assert file.read_text() == "# Mine\n[profiles.fast]\nmodel = 'small'\n"


@pytest.mark.parametrize(
    "content",
    [
        b'{"mcpServers": {',
        b'{"mcpServers": []}',
        b"[]",
        b"{} /* never closed",
        b"[" * 100_000,
        "{}".encode("utf-16"),
        b'{"mcpServers": {"citelode": {"url": "https://example.org/mcp"}}}',
    ],
    ids=lambda content: repr(content[:30]),
)
def test_a_file_that_cannot_be_edited_safely_is_left_alone(install, home, content):
    file = written(home / "mcp.json", content)
    run = install("cursor", "--file", file)
    assert (run.exit_code, file.read_bytes()) == (1, content)
    assert "citelode" in json.loads(run.stdout)["mcpServers"]


@pytest.mark.parametrize("arguments", [["cursor"], ["cursor", "--print"], ["codex", "--print"], ["claude-code"]])
def test_no_secret_is_printed(install, home, arguments):
    written(home / ".cursor" / "mcp.json", "{")
    secrets = {"KAGI_API_KEY": "sesame", "SEARXNG_URL": "http://me:sesame@127.0.0.1:1", "SOME_OTHER": "sesame"}
    options = [word for name in secrets for word in ("--env", name)]
    said = install(*arguments, *options, "--env", "CITELODE_TOKEN=sesame", **secrets).said
    assert "<your KAGI_API_KEY>" in said
    assert "sesame" not in said


def test_a_secret_given_in_place_of_its_name_is_not_printed(install):
    assert "sesame" not in install("cursor", "--env", "tvly-sesame1").said
    assert "KAGI_API_KEY is not set" in install("cursor", "--env", "KAGI_API_KEY").said


@posix
def test_a_link_stays_a_link_and_a_private_file_private(install, home):
    real = home / "dotfile.json"
    real.touch(0o600)
    link = home / "mcp.json"
    link.symlink_to(real)
    install("cursor", "--file", link)
    assert link.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o600
    assert "citelode" in parsed(real)["mcpServers"]


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can write another's files")
def test_root_leaves_the_files_to_their_owner(install, home):
    written(home / ".cursor" / "mcp.json", "{}")
    (home / ".kiro").mkdir()
    for path in (home, *home.rglob("*")):
        os.chown(path, 1234, 5678)
    for target in ("cursor", "kiro", "skill"):
        assert install(target).exit_code == 0
    assert {(path.stat().st_uid, path.stat().st_gid) for path in home.rglob("*")} == {(1234, 5678)}


@posix
def test_claude_code_is_told_through_its_command(install, home):
    absent = install("claude-code")
    assert absent.exit_code == 1
    assert absent.stdout.startswith("claude mcp add --env CITELODE_PROJECT=. --scope user citelode -- ")
    script = """#!/bin/sh
        read -r entry < "$HOME/.claude.json"
        case "$2 $5 ${entry:+present}" in
            "add --env ") echo "Invalid: $6"; exit 1;;
            "add --scope ") echo "$@" > "$HOME/told"; echo '{"mcpServers": {"citelode": {}}}' > "$HOME/.claude.json";;
            "remove citelode present") : > "$HOME/.claude.json";;
            *) echo "Words that change with each version" >&2; exit 1;;
        esac"""
    written(home / "bin" / "claude", script).chmod(0o755)
    written(home / ".claude.json")
    assert "Invalid: KAGI_API_KEY=***" in install("claude-code", "--env", "KAGI_API_KEY=sesame").said
    assert "Added" in install("claude-code").said
    assert "already" in install("claude-code").said
    assert (home / "told").read_text().endswith(" serve\n")
    assert "Removed" in install("claude-code", "--remove").said
    again = install("claude-code", "--remove")
    assert (again.exit_code, again.said) == (0, "Citelode is not in Claude Code.\n")
