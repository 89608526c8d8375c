"""Which files of a folder are read, and whether text names a file or a site."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from citelode import ReadError
from citelode.fetch.access import Access
from citelode.fetch.local.files import list_folder
from citelode.fetch.locations import location_of


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def listed(folder):
    return [file.relative_to(folder).as_posix() for file in list_folder(folder).files]


def test_secrets_ignored_paths_and_links_out_are_skipped_and_counted(tmp_path):
    key = "-----BEGIN OPENSSH PRIVATE KEY-----"
    folder = tmp_path / "project"
    write(tmp_path, {"outside/config": "a"})
    write(folder, {"prod.env": "a", "id_rsa": "a", "tls/server.PEM": "a", "deploy": key, ".env": "a"})
    write(folder, {"account.json": f'{{"private_key": "{key}"}}', ".gitignore": "venv/\n", "venv/a.py": "a"})
    write(folder, {"env.md": "a", "guide/secrets.md": f"A key starts with {key}", "notes.txt": "a"})
    for name, target in {"a.txt": "../outside/config", "b": "../outside", "c.txt": ".env", "d": "guide"}.items():
        (folder / name).symlink_to(target)
    (folder / "same.txt").symlink_to("notes.txt")
    assert listed(folder) == ["env.md", "notes.txt", "guide/secrets.md"]
    note = list_folder(folder).note
    for count in ("5 key or env files", "1 path that git ignores", "3 links that lead elsewhere"):
        assert count in note


def test_keys_and_env_files_are_known_as_people_really_keep_them(tmp_path):
    key = "-----BEGIN RSA PRIVATE KEY-----\nMIIE"
    names = ["prod.env~", "prod.env.orig", "prod.env.txt", "app.env.qa", "env.local", "secrets.prod.yaml", "id_rsa.bak"]
    write(tmp_path, dict.fromkeys([*names, "client_secret_123.apps.json", "terraform.tfvars.json"], "a"))
    texts = [
        f"\ufeff{key}",
        f"Bag Attributes\n{key}",
        f"{'certificate' * 500}\n<key>\n  {key}",
        "PuTTY-User-Key-File-3:",
    ]
    texts += ["---- BEGIN SSH2 ENCRYPTED PRIVATE KEY ----", "# created\nAGE-SECRET-KEY-1QQ"]
    write(tmp_path, {f"{n}.{suffix}": text for n, text in enumerate(texts) for suffix in ("crt", "txt", "yaml")})
    kept = ["env.txt", "environment.yaml", "process.env.html", "secrets.py", "secrets.rst.txt", "vite.env.ts"]
    write(tmp_path, dict.fromkeys(kept, "A key starts with `-----BEGIN RSA PRIVATE KEY-----`."))
    assert listed(tmp_path) == kept


def test_ignore_rules_nest_as_in_git(tmp_path):
    write(tmp_path, {".git/info/exclude": "mine.md", ".gitignore": "*.log\n/docs/draft.md\nbuild/\n!\n\\\n"})
    write(tmp_path, {"docs/api/.gitignore": "!kept.log\n/old.md", "build/html/.gitignore": "*"})
    names = ["a.md", "a.log", "draft.md", "mine.md", "old.md", "api/kept.log", "api/old.md", "api/draft.md"]
    write(tmp_path / "docs", dict.fromkeys(names, "a"))
    write(tmp_path, {"build/html/index.html": "a"})
    assert listed(tmp_path / "docs") == ["a.md", "old.md", "api/draft.md", "api/kept.log"]
    assert "build/html/index.html" not in listed(tmp_path)
    assert listed(tmp_path / "build" / "html") == ["index.html"]  # since it is named


def test_a_folder_that_cannot_be_listed_is_counted(tmp_path, monkeypatch):
    write(tmp_path, {"a.md": "a", "locked/b.md": "b"})
    assert list_folder(tmp_path).note == ""
    scandir = os.scandir
    # Permissions would not stop root, so the folder is swapped for one that is not there.
    monkeypatch.setattr(os, "scandir", lambda path: scandir(str(path).replace("locked", "gone")))
    assert "1 unreadable folder" in list_folder(tmp_path).note


@pytest.mark.parametrize(
    ("text", "location"),
    [
        ("docs.astral.sh/uv", "https://docs.astral.sh/uv"),
        ("docs.rs/serde", "https://docs.rs/serde"),
        ("www.gov.pl", "https://www.gov.pl"),
        ("example.org", "https://example.org"),
        ("localhost:8000/a.md", "http://localhost:8000/a.md"),
        ("main.rs", Path("main.rs")),
        ("report.xlsx", Path("report.xlsx")),
        ("notes.md#plans/2027", Path("notes.md#plans/2027")),
        ("src/main.rs", Path("src/main.rs")),
        ("my.project/typo.md", Path("my.project/typo.md")),
    ],
)
def test_text_that_names_no_existing_file(text, location, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my.project").mkdir()
    assert location_of(text, Access(folders="any")) == location


@pytest.mark.anyio
async def test_a_missing_file_that_could_be_a_site_says_how_to_ask_for_the_site(connect):
    async def resolver(host):
        raise AssertionError(f"a file's name was looked up: {host}")

    with pytest.raises(ReadError, match=r"no such file.*write https://docs\.rs"):
        await connect(resolver=resolver).read("docs.rs")


def test_reading_a_file_loads_no_http_library(tmp_path):
    write(tmp_path, {"notes.md": "The tide is high."})
    program = "import asyncio, sys, citelode; print(asyncio.run(citelode.Client().read('notes.md')), *sys.modules)"
    words = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True).split()
    assert "tide" in words
    assert "httpx2" not in words
