"""Which files of a folder are read, and whether text names a file or a site."""

import gzip
import os
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest

from citelode import Client, ReadError, RefusedError, Settings
from citelode.fetch.access import Access
from citelode.fetch.local.files import list_folder
from citelode.fetch.locations import location_of
from citelode.fetch.options import ReadOptions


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
    write(folder, {"env.md": "a", "guide/secrets.md": f"A key starts with this line: {key}. " * 25, "notes.txt": "a"})
    for name, target in {"a.txt": "../outside/config", "b": "../outside", "c.txt": ".env", "d": "guide"}.items():
        (folder / name).symlink_to(target)
    (folder / "same.txt").symlink_to("notes.txt")
    assert listed(folder) == ["env.md", "notes.txt", "guide/secrets.md"]
    note = list_folder(folder).note
    for count in ("5 files that may hold secrets", "1 path that git ignores", "3 links that lead elsewhere"):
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
    program = "import asyncio, sys, citelode; print(asyncio.run(citelode.Client(files=True).read('notes.md')))"
    program += "; print(*sys.modules)"
    words = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True).split()
    assert "tide" in words
    assert "httpx2" not in words


SECRET_FILES = {
    "prod-secrets.yaml": "db: hunter2",
    "aws_credentials": "[default]\nid = a",
    "secrets/db_password.txt": "The password of the database is hunter2.",
    "secrets/db": "hunter2",
    "secrets/prod/db.json": '{"main": "hunter2"}',
    "notes/Passwords.md": "# Mine\n\n- Bank: k3Jd82hFq0zP1x",
    "passwords.md": "password: hunter2",
    "credentials.html": "<table>" + "<tr><td>Bank</td><td>ann</td><td>sunshine</td></tr>" * 200,
    "credentials-prod.rst": "Bank: hunter2",
    "db password.md": "This is how we log in to the database. " * 20 + "\npassword: k3Jd82hFq0zP1x",
    "token for the build.md": "k3Jd82hFq0zP1x",
    "secrets/bank.md": "hunter2",
    "API keys.xlsx": "PK\x03\x04\x01",
    "Zugangsdaten.pdf": "%PDF-1.4 \x01",
    "Passwörter.txt": "Bank: hunter2",
    "release.sh": "export DB_PASSWORD=k3Jd82hFq0zP1x\n./push",
    "main.tf": 'resource "db" "main" {\n  password = "k3Jd82hFq0zP1x"\n}',
    "web.config": '<add key="ApiKey" value="k3Jd82hFq0"/>',
    "pod.yaml": "env:\n  - name: DB_PASSWORD\n    value: hunter2",
    "calls.http": "GET /tides\nAuthorization: Bearer k3Jd82hFq0zP1x",
    "cookies.txt": "# Netscape HTTP Cookie File\n.a.example\tTRUE\t/\tTRUE\t0\tsid\t1",
    "secrets-staging.json": "{}",
    "githubToken.txt": "abc",
    "api-keys.csv": "a,b",
    "token for github.txt": "abc",
    "values.yaml": "db:\n  rootPassword: hunter2  # rotated in May",
    "appsettings.json": '{"Mail": {"ApiKey": "SG.k3Jd82hFq0", "Port": 25}}',
    "app.properties": "db.url=postgres://app:hunter2@db/app",
    "settings.xml": "<server><password>hunter2</password></server>",
    "export.csv": "name,url,username,password\na,b,c,d",
    "manifest.yml": "apiVersion: v1\nkind: Secret\ndata:\n  a: Yg==",
    "notes.unknown": "SMTP_PWD=hunter2\r\n",
    "mail.conf": "# This is one of very many comments about the server.\n" * 20 + "smtp_pass = hunter2",
    "users.ini": "password = $2y$10$N9qo8uLOickgx2ZMRZoMye",
    "logins.csv": "sep=;\r\nPassword; Site\r\na; b",
    "db.json": '{"port": 5432, "password": "hunter2"}',
    "wp-config.php": "define( 'DB_PASSWORD', 'k3Jd82hFq0zP1x' );",
    "deploy": "ghp_16C7e42F292c6912E7710c838347Ae178B4a\n",
    "local_settings.py": 'SECRET_KEY = "k3Jd82hFq0zP1x"',
    "env.sh": "export API_TOKEN=k3Jd82hFq0zP1x",
}
ORDINARY_FILES = {
    "library/secrets.html": "<style>p { margin: 0 }</style>" * 900 + "<p>This module makes strong random numbers." * 20,
    "auth/passwords.md": "A password is kept only as its hash. " * 20 + "\n\n    password = 'secr3t'",
    "keys.md": "- Quit: ctrl+q",
    "answer-key.pdf": "%PDF-1.4 \x01 k3Jd82hFq0zP1x",
    "password-policy.docx": "PK\x03\x04\x01",
    "secrets/README.md": "How secrets are rotated.",
    "password-policy.txt": "Password: at least twelve characters, changed each year.",
    "how-to-reset-your-password.txt": "Ask the help desk to send you a link.",
    "tokens.txt": "A token is the smallest unit that the lexer knows. " * 12,
    "git-credential.txt": "A helper is given the login like this. " * 20 + "\npassword=secr3t\n",
    "tokenizer.py": "token = next_token(text)\npassword = form.password",
    "auth/password_reset.js": 'const token = "missing";',
    "test_login.py": 'password = "k3Jd82hFq0zP1x"',
    "compose.yaml": "password: ${DB_PASSWORD}\ntoken: <your token>\nmax_token: 512",
    "shortcuts.json": '{"key": "ctrl+k", "password": "Password", "sort_key": "name"}',
    "tokenizer_config.json": '{"pad_token": "[PAD]"}',
    "model.yaml": "max_tokens: 4096\nheader: Bearer ${TOKEN}",
    "build.sh": 'TOKEN="$1"\nmake',
    "monkey.txt": "a",
    "VERSION": "1.2.3",
}


def test_a_file_of_values_is_read_only_if_nothing_suggests_a_secret(tmp_path):
    write(tmp_path, SECRET_FILES | ORDINARY_FILES)
    (tmp_path / "prod.env.gz").write_bytes(gzip.compress(b"A=1"))
    (tmp_path / "dump.gz").write_bytes(gzip.compress(b"DB_PASSWORD=hunter2"))
    (tmp_path / "out.txt").write_text("Token = k3Jd82hFq0", encoding="utf-16")
    assert set(listed(tmp_path)) == set(ORDINARY_FILES)


@pytest.mark.parametrize(
    "home",
    [
        {".config/git/ignore": "*.local.md"},
        {".gitconfig": "[core]\n\texcludesFile = ~/my ignores  # mine", "my ignores": "*.local.md"},
        {".gitconfig": "[include]\npath = more", "more": '[core] excludesfile="~/a"\npath = more', "a": "*.local.md"},
    ],
)
def test_gits_global_ignore_list_holds(tmp_path, monkeypatch, home):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    for variable in ("XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"):
        monkeypatch.delenv(variable, raising=False)
    write(tmp_path, home)
    write(tmp_path / "project", {"a.md": "a", "docs/plans.local.md": "a"})
    assert listed(tmp_path / "project") == ["a.md"]


def test_a_junction_is_not_followed(tmp_path, monkeypatch):
    write(tmp_path, {"project/a.md": "a", "outside/b.md": "b"})
    if sys.platform == "win32":
        subprocess.run("mklink /J project\\shared outside", shell=True, cwd=tmp_path, check=True)
    else:
        (tmp_path / "project" / "shared").symlink_to(tmp_path / "outside")

        def as_junction(path):
            """On Windows a junction is a folder, and no link."""
            is_dir, is_file = (lambda **how: path.is_dir()), path.is_file
            return SimpleNamespace(name=path.name, is_dir=is_dir, is_file=is_file, is_symlink=lambda: False)

        monkeypatch.setattr(os, "scandir", lambda folder: nullcontext(map(as_junction, folder.iterdir())))
    assert listed(tmp_path / "project") == ["a.md"]
    assert "1 link that leads elsewhere" in list_folder(tmp_path / "project").note


@pytest.mark.anyio
async def test_the_limit_for_a_document_holds_for_a_gzipped_one(connect, tmp_path):
    path = tmp_path / "long.rtf.gz"
    path.write_bytes(gzip.compress(rb"{\rtf1\ansi The tide is high.\par}" + b" " * 31_000_000, 1))
    assert "tide is high" in str(await connect(max_document_bytes=40_000_000).read(path))
    with pytest.raises(ReadError, match="limit for a document is 1 MB"):
        await connect(max_document_bytes=1_000_000).read(path)


@pytest.mark.anyio
async def test_an_open_folder_opens_only_what_its_listing_holds(web, tmp_path):
    shut = ["docs/.env", "docs/.git/config", "docs/db_password.txt", "docs/draft.md", "outside.md"]
    write(tmp_path, dict.fromkeys([*shut, "docs/guide/a.md"], "The tide is high.") | {"docs/.gitignore": "draft.md"})
    (tmp_path / "docs" / "link.md").symlink_to(tmp_path / "outside.md")
    access = Access(named=True, folders=(tmp_path / "docs",))
    assert "tide" in (await web._reader.read(tmp_path / "docs/guide/a.md", access, ReadOptions(), 0)).markdown
    for name in (*shut, "docs/link.md", "docs/../outside.md", "absent.md"):
        with pytest.raises(RefusedError):
            await web._reader.read(tmp_path / name, access, ReadOptions(), 0)


@pytest.mark.anyio
async def test_by_default_a_string_is_no_local_path_and_a_path_object_is(tmp_path):
    write(tmp_path, {"docs/notes.md": "The tide is high.", "other.md": "The moon is full."})
    notes = tmp_path / "docs" / "notes.md"
    async with Client(Settings(cache="off", reranker="none")) as web:
        for address in (str(notes), notes.as_uri(), f"<{notes}>"):
            with pytest.raises(ReadError):
                await web.read(address)
        with pytest.raises(ReadError):
            await web.deep_search("How is the tide?", urls=[str(notes.parent)])
        assert "tide is high" in str(await web.deep_search("How is the tide?", urls=[notes.parent]))
        reading = str(await web.read(notes, more_urls=[str(tmp_path / "other.md")]))
        assert "tide is high" in reading
        assert "moon" not in reading
