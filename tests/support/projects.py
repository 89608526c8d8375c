"""Projects with installed packages, laid out as pip, uv, npm and pnpm lay them out."""

import json
import shutil
import textwrap


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text).lstrip("\n"), "utf-8")
    return folder


def environment(folder, site_packages="lib/python3.12/site-packages"):
    """Make a virtual environment, and return its `site-packages`."""
    write(folder, {"pyvenv.cfg": "home = /usr/bin\n"})
    (folder / site_packages).mkdir(parents=True, exist_ok=True)
    return folder / site_packages


def pip_install(site_packages, name, version, files, *, readme="", fields="", also_listed=()):
    stem = name.replace("-", "_")
    for earlier in site_packages.glob(f"{stem}-*.dist-info"):
        shutil.rmtree(earlier)
    metadata = f"Name: {name}\nVersion: {version}\nDescription-Content-Type: text/markdown\n{fields}\n{readme}"
    record = "".join(f"{path},,\n" for path in (*files, *also_listed))
    write(site_packages, files)
    return write(site_packages / f"{stem}-{version}.dist-info", {"METADATA": metadata, "RECORD": record})


def npm_install(folder, name, version, files, **manifest):
    """`folder` is the package's own, wherever that is."""
    return write(folder, {"package.json": json.dumps({"name": name, "version": version, **manifest}), **files})


MILLSTONE = {
    "millstone/__init__.py": """
        from ._sieve import Sieve
        from ._wheel import grind

        raise SystemExit("This package was imported.")
    """,
    "millstone/_sieve.py": '''
        # Copyright the Millers' Guild. Licensed under the sack licence.
        MAX_MESH = 400


        class Sieve:
            """Separates bran from flour.

            :param mesh: Sets how fine the sieve is, in threads per inch. The default mesh is 60.
            :param shaken: Whether a motor shakes it.
            """

            def __init__(self, mesh: int = 60, shaken: bool = False) -> None:
                if mesh > MAX_MESH:
                    raise ValueError("the gauze would clog at once")
    ''',
    "millstone/_wheel.py": '''
        def grind(grain: str, *, passes: int = 2) -> str:
            """Grind grain into meal. Each further pass makes the meal finer."""
            return grain
    ''',
}
MILLSTONE_README = (
    "# Millstone\n\nTools for millers.\n\n## Storage\n\nKeep flour in a cool, dry loft, away from mice.\n"
)


def with_millstone(project, version="1.4.2", **options):
    site_packages = environment(project / ".venv")
    pip_install(site_packages, "mill-stone", version, MILLSTONE, readme=MILLSTONE_README, **options)
    return site_packages
