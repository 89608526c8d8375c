"""Each host finds the entry that `install` writes, and no longer after `--remove`."""

import re

import pytest

# Each host's command, and the variable that moves its files.
HOSTS = {
    "claude-code": ("claude", "CLAUDE_CONFIG_DIR"),
    "codex": ("codex", "CODEX_HOME"),
    "copilot-cli": ("copilot", "COPILOT_HOME"),
    "gemini-cli": ("gemini", "GEMINI_CLI_HOME"),
    "opencode": ("opencode", "XDG_CONFIG_HOME"),
}
ENTRY = re.compile(r"(?m)^\W*citelode\b")


@pytest.mark.parametrize("moved", [False, True], ids=["at home", "moved"])
@pytest.mark.parametrize("host", HOSTS)
def test_the_host_lists_the_entry_until_it_is_removed(user, host, moved):
    program, variable = HOSTS[host]
    if moved:
        user.variables[variable] = str(user.home / "elsewhere")
        for folder in (".gemini", "opencode"):
            (user.home / "elsewhere" / folder).mkdir(parents=True)

    assert "Added" in user.install(host)
    assert "already" in user.install(host)
    listing = user.run(program, "mcp", "list")
    assert ENTRY.search(listing), listing

    assert "Removed" in user.run("citelode", "install", host, "--remove")
    assert not ENTRY.search(user.run(program, "mcp", "list"))
    assert "is not in" in user.run("citelode", "install", host, "--remove")


@pytest.mark.parametrize("moved", [False, True], ids=["at home", "moved"])
def test_gemini_finds_the_skill(user, moved):
    if moved:
        user.variables["GEMINI_CLI_HOME"] = str(user.home / "elsewhere")
    user.install("skill")
    assert "skills/citelode/SKILL.md" in user.run("gemini", "skills", "list")


def test_opencode_finds_the_skill(user):
    user.install("skill")
    assert "skills/citelode/SKILL.md" in user.run("opencode", "debug", "skill")
