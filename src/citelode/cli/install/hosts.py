"""Where each MCP host keeps its servers."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Host:
    title: str
    file: Callable[[], Path] | None
    """None for a host that is configured through its own command."""
    table: str = "mcpServers"
    typed: bool = False
    """Its entries name their transport."""


def _application_folder() -> Path:
    if sys.platform == "win32":
        return Path(os.environ.get("APPDATA") or Path.home() / "AppData" / "Roaming")
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Application Support"
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


HOSTS = {
    "claude-desktop": Host("Claude Desktop", lambda: _application_folder() / "Claude" / "claude_desktop_config.json"),
    "claude-code": Host("Claude Code", None),
    "cursor": Host("Cursor", lambda: Path.home() / ".cursor" / "mcp.json"),
    "windsurf": Host("Windsurf", lambda: Path.home() / ".codeium" / "windsurf" / "mcp_config.json"),
    "vscode": Host("VS Code", lambda: _application_folder() / "Code" / "User" / "mcp.json", "servers", typed=True),
    "codex": Host(
        "Codex", lambda: Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex") / "config.toml", "mcp_servers"
    ),
    "gemini-cli": Host("Gemini CLI", lambda: Path.home() / ".gemini" / "settings.json"),
    "lm-studio": Host("LM Studio", lambda: Path.home() / ".lmstudio" / "mcp.json"),
}


def host_named(name: str) -> str | None:
    """The key of the host that `name` means, however it is spaced or cased."""
    letters = "".join(filter(str.isalnum, name.lower()))
    return next((key for key in HOSTS if letters in (key.replace("-", ""), key.removesuffix("-cli"))), None)
