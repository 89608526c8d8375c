"""Pin every dependency at its newest version, in pyproject.toml: uv run python deploy/renew_pins.py

The pins are uv's `constraint-dependencies`, which `uv run` reads and a user's installer does not. They stand in for
uv.lock, which stays out of git because it records the registry of whoever ran uv.
"""

import subprocess
from collections import Counter
from pathlib import Path

import tomlkit

ROOT = Path(__file__).parent.parent
OLDEST_PYTHON = "3.11"
# uv prefers one version for all platforms, and would hold everyone to the last wheels for Intel Macs.
NEWER_THAN_ON_INTEL_MACS = """
cryptography>=49; python_version < '3.15' and (sys_platform != 'darwin' or platform_machine != 'x86_64')
onnxruntime>=1.24; python_version < '3.15' and (sys_platform != 'darwin' or platform_machine != 'x86_64')
"""


def newest_versions(*sources: str, requirements: str) -> list[str]:
    """A pin for each package that `sources` and `requirements` need, on any platform."""
    command = ["uv", "pip", "compile", "-", *sources, "--universal", "--python-version", OLDEST_PYTHON]
    command += ["--no-config"]  # which hides the old pins
    command += ["--no-header", "--no-annotate", "--quiet"]
    pins = subprocess.check_output(command, input=requirements, cwd=ROOT, text=True).splitlines()
    versions = Counter(name_of(pin) for pin in pins)
    # A pin installs nothing, so it needs its marker only where platforms differ in the version.
    return [pin if versions[name_of(pin)] > 1 else pin.partition(" ;")[0] for pin in pins]


def name_of(pin: str) -> str:
    return pin.partition("==")[0]


def main() -> None:
    path = ROOT / "pyproject.toml"
    project = tomlkit.parse(path.read_text())
    groups = [f"--group={name}" for name in project["dependency-groups"]]
    pins = newest_versions("pyproject.toml", "--all-extras", *groups, requirements=NEWER_THAN_ON_INTEL_MACS)
    build_requirements = [*project["build-system"]["requires"], "editables"]  # hatchling asks for that one later
    build_pins = newest_versions(requirements="\n".join(build_requirements))

    settings = project["tool"]["uv"]
    settings["constraint-dependencies"] = tomlkit.item(pins).multiline(True)
    settings["build-constraint-dependencies"] = tomlkit.item(build_pins).multiline(True)
    path.write_text(tomlkit.dumps(project))


if __name__ == "__main__":
    main()
