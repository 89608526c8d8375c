"""Check with uv's resolver that Citelode installs from wheels alone on each platform: python deploy/check_platforms.py

The versions are those pinned in pyproject.toml, the newest of their day. Left free, the resolver would go back to older
ones that have wheels, whereas a user's installer takes the newest and tries to build it from source.
"""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
OLDEST_MACOS = "14.0"  # ONNX Runtime's own floor


class Target(NamedTuple):
    platform: str
    python: str
    has_models: bool = True


TARGETS = [
    Target("x86_64-manylinux_2_28", "3.11"),
    Target("x86_64-manylinux_2_28", "3.15", has_models=False),
    Target("aarch64-manylinux_2_28", "3.14"),
    Target("x86_64-unknown-linux-musl", "3.12", has_models=False),
    Target("aarch64-unknown-linux-musl", "3.14", has_models=False),
    Target("aarch64-apple-darwin", "3.14"),
    Target("aarch64-apple-darwin", "3.15", has_models=False),
    Target("x86_64-apple-darwin", "3.13"),
    Target("x86_64-apple-darwin", "3.14", has_models=False),
    Target("x86_64-pc-windows-msvc", "3.14"),
    Target("x86_64-pc-windows-msvc", "3.15", has_models=False),
    Target("aarch64-pc-windows-msvc", "3.13"),
]


def problem_of(target: Target) -> str:
    command = ["uv", "pip", "compile", "pyproject.toml", "--only-binary", ":all:"]
    command += ["--python", sys.executable, "--python-platform", target.platform, "--python-version", target.python]
    if "musl" in target.platform:
        command += ["--excludes", "deploy/keywords-only.txt"]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    run = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, check=False)
    if run.returncode != 0:
        return run.stderr
    if ("onnxruntime==" in run.stdout) != target.has_models:
        return (
            "ONNX Runtime is left out." if target.has_models else "ONNX Runtime is not expected here: update TARGETS."
        )
    return ""


def main() -> None:
    with ThreadPoolExecutor(4) as pool:
        problems = list(pool.map(problem_of, TARGETS))
    for target, problem in zip(TARGETS, problems, strict=True):
        print(f"{target.platform}, Python {target.python}: {problem or 'installs'}")
    sys.exit(1 if any(problems) else 0)


if __name__ == "__main__":
    main()
