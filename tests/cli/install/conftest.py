import pytest
from click.testing import CliRunner

from citelode.cli.commands import citelode
from citelode.errors import CitelodeError

HOSTS_VARIABLES = (
    "XDG_CONFIG_HOME APPDATA LOCALAPPDATA CODEX_HOME COPILOT_HOME LMSTUDIO_HOME CLAUDE_CONFIG_DIR "
    "GEMINI_CLI_HOME CLINE_DIR CLINE_DATA_DIR CLINE_MCP_SETTINGS_PATH"
)


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home folder, on a machine with no programs."""
    for variable in HOSTS_VARIABLES.split():
        monkeypatch.delenv(variable, raising=False)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return tmp_path


@pytest.fixture
def install(home):
    """Runs `citelode install` in this process. `.said` is all that a user would see."""

    def install(*arguments, **variables):
        run = CliRunner().invoke(citelode, ["install", *map(str, arguments)], env=variables)
        assert isinstance(run.exception, CitelodeError | SystemExit | None), run.exc_info
        run.said = run.output + str(run.exception or "")
        return run

    return install
