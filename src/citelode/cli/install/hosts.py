"""The MCP hosts: where each keeps its servers, and how it writes one down."""

import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

# What each variable stands for when it is not set.
_UNSET_VARIABLES = {
    "$APPDATA": "~/AppData/Roaming",
    "$LOCALAPPDATA": "~/AppData/Local",
    "$XDG_CONFIG_HOME": "~/.config",
    "$CLAUDE_CONFIG_DIR": "~/.claude",
    "$CLINE_DIR": "~/.cline",
    "$CLINE_DATA_DIR": "$CLINE_DIR/data",
    "$CLINE_MCP_SETTINGS_PATH": "$CLINE_DATA_DIR/settings/cline_mcp_settings.json",
    "$CODEX_HOME": "~/.codex",
    "$COPILOT_HOME": "~/.copilot",
    "$GEMINI_CLI_HOME": "~",
}
# APP is the system's folder for settings. CONFIG is that of programs that use ~/.config on macOS too.
_SYSTEM_FOLDERS = {
    "win32": {"APP": "$APPDATA", "CONFIG": "$APPDATA"},
    "darwin": {"APP": "~/Library/Application Support", "CONFIG": "~/.config"},
    "linux": {"APP": "$XDG_CONFIG_HOME", "CONFIG": "$XDG_CONFIG_HOME"},
}

# Codex waits a second for a server, and then begins without its tools. `required = true` would make it wait too, but
# then no session starts once Citelode is moved or uninstalled. The odd value tells our setting from the user's own.
_CODEX_GRACE_MS = 10_001
# Codex cuts the middle out of a long result. It counts four bytes as a token, so this is 40,000 of any characters.
_WHOLE_RESULTS = {"output_token_limit": 40_000}


def path_of(place: str) -> Path:
    """A place is a path that may start with `~`, or with a name from the two tables above."""
    first, _, rest = place.partition("/")
    if first.startswith("$") and (value := os.environ.get(first[1:])):
        return Path(value, rest).expanduser()
    usual = _UNSET_VARIABLES | _SYSTEM_FOLDERS.get(sys.platform, _SYSTEM_FOLDERS["linux"])
    return path_of(usual[first]) / rest if first in usual else Path(place).expanduser()


class ConfigFile:
    """A file that a host reads, or that some versions of it do.

    `signs` are the places of folders that show as well as the file's own that such a host has run here.
    """

    def __init__(self, place: str, *signs: str) -> None:
        self.path = path_of(place)
        self.host_is_present = any(map(os.path.isdir, (self.path.parent, *map(path_of, signs))))


@dataclass(frozen=True)
class Host:
    """A program that starts MCP servers."""

    title: str
    config_files: Callable[[], list[ConfigFile]]
    """Today's place first. Empty for a host that is configured through its own command."""
    table: str = "mcpServers"
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """Fields that the host wants in an entry. Values that the user has given them stay."""
    host_settings: Mapping[str, Any] = field(default_factory=dict)
    """Top-level settings that the entry needs. Each is set if it is absent, and goes with the entry if unchanged."""
    starts_in_project: bool = False
    """It starts its servers in the folder of a project, whose files its model can read anyway."""
    command_holds_args: bool = False
    environment_key: str = "env"
    newer_subtable: str = ""
    """Newer versions also take their servers one level down, under this key."""

    def config_file(self) -> ConfigFile | None:
        """The first file whose host is present, or else today's."""
        return max(self.config_files(), key=lambda file: file.host_is_present, default=None)


def _claude_desktop() -> list[ConfigFile]:
    packaged: list[Path] = []
    if sys.platform == "win32":  # it gives an MSIX package its own copy of %APPDATA%, which hides the documented one
        packaged = sorted(path_of("$LOCALAPPDATA").glob("Packages/Claude_*/LocalCache/Roaming/Claude"))
    return [ConfigFile(f"{folder}/claude_desktop_config.json") for folder in (*packaged, "APP/Claude")]


def _lm_studio() -> list[ConfigFile]:
    pointer = path_of("~/.lmstudio-home-pointer")
    home = "~/.lmstudio"
    if pointer.is_file():
        home = pointer.read_text(encoding="utf-8-sig", errors="replace").strip() or home
    elif path_of("~/.cache/lm-studio").is_dir():
        home = "~/.cache/lm-studio"
    return [ConfigFile(f"{os.environ.get('LMSTUDIO_HOME') or home}/mcp.json")]


def _opencode() -> list[ConfigFile]:
    plain = ConfigFile("$XDG_CONFIG_HOME/opencode/opencode.json")  # on every system
    commented = ConfigFile("$XDG_CONFIG_HOME/opencode/opencode.jsonc")
    return [commented, plain] if commented.path.exists() else [plain]


def _cline() -> list[ConfigFile]:
    """Cline 4 has one file for its editors and its command line. Cline 3 kept one in VS Code's storage."""
    files = [ConfigFile("$CLINE_MCP_SETTINGS_PATH")]
    if not os.environ.get("CLINE_MCP_SETTINGS_PATH"):
        storage = "APP/Code/User/globalStorage/saoudrizwan.claude-dev"
        files.append(ConfigFile(f"{storage}/settings/cline_mcp_settings.json", storage))
    return files


HOSTS = {
    "claude-desktop": Host("Claude Desktop", _claude_desktop),
    "claude-code": Host("Claude Code", list, starts_in_project=True),
    "cursor": Host("Cursor", lambda: [ConfigFile("~/.cursor/mcp.json")]),
    "windsurf": Host(
        "Windsurf (Devin Desktop)",
        lambda: [ConfigFile("CONFIG/devin/mcp_config.json"), ConfigFile("~/.codeium/windsurf/mcp_config.json")],
    ),
    "vscode": Host(
        "VS Code",
        lambda: [ConfigFile("APP/Code/User/mcp.json")],
        table="servers",
        defaults={"type": "stdio"},
        starts_in_project=True,
    ),
    "codex": Host(
        "Codex",
        lambda: [ConfigFile("$CODEX_HOME/config.toml")],
        table="mcp_servers",
        defaults={"tools": dict.fromkeys(("deep_search", "search_web", "read_page"), _WHOLE_RESULTS)},
        host_settings={"mcp_optional_startup_grace_ms": _CODEX_GRACE_MS},
        starts_in_project=True,
    ),
    "gemini-cli": Host(
        "Gemini CLI", lambda: [ConfigFile("$GEMINI_CLI_HOME/.gemini/settings.json")], starts_in_project=True
    ),
    "antigravity": Host(
        "Antigravity",
        lambda: [ConfigFile("~/.gemini/config/mcp_config.json", "~/.gemini/antigravity", "~/.gemini/antigravity-cli")],
    ),
    "lm-studio": Host("LM Studio", _lm_studio),
    "opencode": Host(
        "opencode",
        _opencode,
        table="mcp",
        defaults={"type": "local"},
        starts_in_project=True,
        command_holds_args=True,
        environment_key="environment",
        newer_subtable="servers",
    ),
    "copilot-cli": Host(
        "Copilot CLI",
        lambda: [ConfigFile("$COPILOT_HOME/mcp-config.json")],
        defaults={"type": "stdio", "tools": ["*"]},
        starts_in_project=True,
    ),
    "cline": Host("Cline", _cline),
    "kiro": Host("Kiro", lambda: [ConfigFile("~/.kiro/settings/mcp.json", "~/.kiro")]),
    "zed": Host(
        "Zed",
        lambda: [ConfigFile("CONFIG/Zed/settings.json" if sys.platform == "win32" else "CONFIG/zed/settings.json")],
        table="context_servers",
    ),
}
_OTHER_NAMES = {"gemini": "gemini-cli", "copilot": "copilot-cli", "devin": "windsurf", "devindesktop": "windsurf"}


def host_named(name: str) -> Host | None:
    """The host that `name` means, however it is spaced or cased."""
    letters = "".join(filter(str.isalnum, name.lower()))
    keys = {key.replace("-", ""): key for key in HOSTS} | _OTHER_NAMES
    return HOSTS.get(keys.get(letters, ""))
