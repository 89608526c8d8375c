import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from support.site import Site

PROGRAMS = Path(__file__).parent / "node_modules" / ".bin"
COLOUR = re.compile(r"\x1b\[[\d;]*m")


def pytest_configure():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise pytest.UsageError("The hosts would use the network. Run .ci/hosts/test.sh.")


class User:
    """Someone with a new home folder, at a shell in their project's folder."""

    def __init__(self, home):
        self.home = home
        self.project = home / "my project"
        self.project.mkdir()
        # As after each host's first start.
        for folder in (".codex", ".gemini", ".copilot", ".config/opencode"):
            (home / folder).mkdir(parents=True)
        path = os.pathsep.join([str(PROGRAMS), str(Path(sys.executable).parent), os.environ["NODE_DIR"], os.defpath])
        self.variables = {"HOME": str(home), "PATH": path, "LANG": "C.UTF-8", "TMPDIR": os.environ["TMPDIR"]}

    def run(self, *command):
        """All that the command printed."""
        # A file and not a pipe, which a host's background process could hold open.
        with (self.home / "output").open("w+", encoding="utf-8", errors="replace") as output:
            done = subprocess.run(
                command, cwd=self.project, env=self.variables, stdout=output, stderr=subprocess.STDOUT, timeout=300
            )
            output.seek(0)
            printed = COLOUR.sub("", output.read())
        assert done.returncode == 0, printed
        return printed

    def install(self, host, **variables):
        return self.run("citelode", "install", host, *(f"--env={name}={value}" for name, value in variables.items()))


@pytest.fixture
def user(tmp_path):
    return User(tmp_path)


@pytest.fixture
def site():
    with Site() as site:
        yield site
