"""What Citelode writes for a shell means the same to cmd."""

import json
import os
import subprocess
import sys
from pathlib import Path

from citelode.cli.shell import shell_line

SHOW_ARGUMENTS = "import json, sys; print(json.dumps(sys.argv[1:]))"
ADDRESS = "http://127.0.0.1:1/search?a=1&b=2"


def test_a_printed_command_keeps_its_words(tmp_path):
    (tmp_path / "show.py").write_text(SHOW_ARGUMENTS)
    words = [ADDRESS, "a|b", "x>y", "(c)", "^", "two words", "C:\\my notes\\", "caf%C3%A9"]
    line = shell_line([sys.executable, "show.py", *words])
    run = subprocess.run(line, shell=True, cwd=tmp_path, input=b"", capture_output=True, timeout=120)
    assert json.loads(run.stdout) == words


def test_claude_codes_script_gets_an_address_whole(citelode, tmp_path):
    """npm installs `claude` as such a script."""
    (tmp_path / "told.py").write_text("import json, sys; json.dump(sys.argv[1:], open('told.json', 'w'))")
    programs = tmp_path / "my programs"
    programs.mkdir()
    (programs / "claude.cmd").write_text('@"%THE_PYTHON%" told.py %*\n')
    variables = {"PATH": f"{programs};{os.environ['PATH']}", "THE_PYTHON": sys.executable}
    citelode("install", "claude-code", "--env", f"SEARXNG_URL={ADDRESS}", **variables)
    told = json.loads((tmp_path / "told.json").read_text())
    assert f"SEARXNG_URL={ADDRESS}" in told
    assert told[-5:] == [sys.executable, "-P", "-m", "citelode", "serve"]


def test_the_skills_command_has_no_backslash_for_git_bash_to_drop(citelode):
    assert f'`"{Path(sys.executable).as_posix()}" -P -m citelode`' in citelode("install", "skill", "--print")
