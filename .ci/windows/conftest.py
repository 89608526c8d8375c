import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.programs import environment
from support.site import Reply, Site

HUB = Path(__file__).parent / ".installed" / "hub"
LAUNCHER = Path(sys.executable).with_name("citelode.exe")


def pytest_configure():
    if sys.platform != "win32":
        raise pytest.UsageError("These tests are for Windows. Run .ci/windows/test.sh.")


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session", autouse=True)
def hub():
    """The Hugging Face Hub, on loopback, for every program that the tests start."""

    def file(asked):
        return Reply((HUB / asked.path.lstrip("/")).read_bytes(), type="application/octet-stream")

    with Site({"*": file}) as site:
        os.environ |= {"HF_ENDPOINT": site.url, "HF_HUB_DOWNLOAD_TIMEOUT": "120"}
        yield site


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def citelode(tmp_path):
    """Runs citelode.exe in the test's folder, and returns what it printed."""

    def citelode(*arguments, cwd=tmp_path, code=0, **variables):
        run = subprocess.run(
            [LAUNCHER, *map(str, arguments)],
            cwd=cwd,
            env=environment(**variables),
            input="",
            capture_output=True,
            encoding="utf-8",
            timeout=240,
        )
        assert run.returncode == code, run.stdout + run.stderr
        return run.stdout

    return citelode
