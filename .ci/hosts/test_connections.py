"""Copilot CLI and opencode connect to the server, which they start in the project's folder.

Claude Code and Gemini CLI start none in a folder that their user has yet to trust.
"""

import json

import pytest

from support.site import Reply


@pytest.fixture
def install(user):
    """Adds an entry to a host, and returns the file in which its server will note its folder."""
    note = user.home / "folder"
    (user.home / "probe").mkdir()
    (user.home / "probe" / "sitecustomize.py").write_text(
        f"import os, pathlib; pathlib.Path({str(note)!r}).write_text(os.getcwd())"
    )

    def install(host):
        user.install(host, PYTHONPATH=user.home / "probe")
        return note

    return install


def test_opencode_connects(user, install):
    folder = install("opencode")
    assert "citelode connected" in user.run("opencode", "mcp", "list")
    assert folder.read_text() == str(user.project)


def test_copilot_offers_the_tools_to_its_model(user, install, site):
    folder = install("copilot-cli")
    done = {"choices": [{"index": 0, "delta": {"role": "assistant", "content": "Done."}, "finish_reason": "stop"}]}
    site.add("/v1/chat/completions", Reply(f"data: {json.dumps(done)}\n\ndata: [DONE]\n\n", type="text/event-stream"))
    user.variables |= {"COPILOT_OFFLINE": "true", "COPILOT_PROVIDER_BASE_URL": f"{site.url}/v1"}
    user.run("copilot", "--model", "scripted", "--prompt", "Look it up.")
    offered = {tool["function"]["name"] for tool in site.asked("/v1/chat/completions")[0].json["tools"]}
    assert {"citelode-deep_search", "citelode-read_page"} <= offered
    assert folder.read_text() == str(user.project)
