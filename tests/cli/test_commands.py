"""The command, run as people run it."""

import functools
import json
import os
import re
import shlex
import signal
import subprocess
import sys

import pytest

from support.documents import FACT, QUESTION, article, unrelated
from support.listing import listing
from support.programs import CITELODE, citelode, environment, eventually

posix = pytest.mark.skipif(os.name != "posix", reason="it needs signals or a pseudo-terminal")


@pytest.fixture
def saved(tmp_path):
    (tmp_path / "ridge.html").write_text(
        article(f"<p>{FACT} It lies at 47°12′ north, [bold]high[/bold] up.</p>"), "utf-8"
    )
    (tmp_path / "pastry.html").write_text(unrelated(1))
    return tmp_path


def on_a_terminal(*arguments, cwd=None, **variables):
    import pty

    ours, theirs = pty.openpty()
    env = environment(TERM="xterm-256color", NO_COLOR="", **variables)
    with subprocess.Popen([*CITELODE, *arguments], stdout=theirs, stderr=theirs, env=env, cwd=cwd):
        os.close(theirs)
        screen = b""
        try:
            while chunk := os.read(ours, 65536):
                screen += chunk
        except OSError:  # the other end has closed
            pass
    os.close(ours)
    return screen.decode()


def test_ask_searches_and_prints_plain_text_in_a_pipe(serve, site):
    run = citelode("ask", *QUESTION.split(), SEARXNG_URL=serve(listing([site.add("/", article())])).url)
    assert (run.returncode, run.stderr) == (0, "")
    assert FACT in run.stdout
    assert "\x1b" not in run.stdout


def test_ask_takes_the_files_that_a_shell_pattern_gave(saved):
    reply = json.loads(citelode("ask", QUESTION, "--json", "--from", "pastry.html", "ridge.html", cwd=saved).stdout)
    assert (reply["question"], reply["read"]["pages"], reply["sources"][0]["url"]) == (QUESTION, 2, "ridge.html")


@pytest.mark.parametrize(
    ("line", "question", "pages"),
    [
        ("what does setup.py do --from notes.md", "what does setup.py do", 1),
        ("--from notes.md what does setup.py do", "what does setup.py do", 1),
        ("--from notes.md setup.py does what", "setup.py does what", 1),
        ("--from notes.md todo.md what does setup.py do", "what does setup.py do", 2),
        ("what does it do --from notes.md setup.py Makefile", "what does it do", 3),
    ],
)
def test_a_question_that_names_a_file_is_asked_as_typed(tmp_path, line, question, pages):
    for name in ("notes.md", "todo.md", "setup.py", "Makefile"):
        (tmp_path / name).write_text(f"This is {name}. The script builds the package.")
    reply = json.loads(citelode("ask", "--json", *line.split(), cwd=tmp_path, CITELODE_RERANKER="none").stdout)
    assert (reply["question"], reply["read"]["pages"]) == (question, pages)


def test_ask_says_when_the_model_is_not_there(saved):
    away = {"HF_ENDPOINT": "http://127.0.0.1:1", "HF_HOME": saved / ".hub", "CITELODE_MODEL_DIR": saved / ".models"}
    run = citelode("ask", QUESTION, "--from", saved, **away)
    assert FACT in run.stdout
    assert "keywords only" in run.stdout


def test_read_survives_a_legacy_console_encoding(saved):
    assert "47°12′" in citelode("read", saved / "ridge.html", PYTHONIOENCODING="cp1252").stdout


def test_search_runs_each_query(serve):
    searxng = serve(listing(["https://example.org/a"]))
    run = citelode("search", "one two", "three", "--sites", "org", "--count", "1", "--json", SEARXNG_URL=searxng.url)
    assert [search["query"] for search in json.loads(run.stdout)["searches"]] == ["one two", "three"]


@pytest.mark.parametrize(
    ("arguments", "variables", "code", "message"),
    [
        (["ask", "why", "--max-chars", "lots"], {}, 2, "--max-chars must be a whole number"),
        (["ask", "why", "--depht", "wide"], {}, 2, "--depth"),
        (["ask", "why"], {"CITELODE_PROVIDERS": "bing"}, 2, "CITELODE_PROVIDERS is wrong"),
        (["serve"], {"CITELODE_PROVIDERS": "kagi"}, 2, "KAGI_API_KEY"),
        (["ask", "why"], {}, 3, "Check the network"),
        (["read", "absent.pdf"], {}, 4, "Could not read absent.pdf: no such file"),
        (["read", "."], {}, 4, "it is a folder"),
    ],
)
def test_a_failure_has_its_exit_code_and_no_traceback(arguments, variables, code, message):
    run = citelode(*arguments, **variables)
    assert (run.returncode, run.stdout) == (code, "")
    assert message in run.stderr
    assert "Traceback" not in run.stderr


@posix
def test_ctrl_c_ends_it_quietly(site):
    command = [*CITELODE, "ask", QUESTION, "--from", site.add("/", site.hang)]
    # A shell's background job ignores the signal, and so would its children.
    heed = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, env=environment(), stderr=subprocess.PIPE, text=True, preexec_fn=heed) as process:
        eventually(lambda: site.requests)
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().strip() == ""
    assert process.returncode == 130


@posix
def test_a_closed_pipe_ends_it_quietly(saved):
    command = [*CITELODE, "read", saved / "ridge.html"]
    with subprocess.Popen(command, env=environment(), stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@posix
def test_a_terminal_gets_progress_highlights_and_links_to_the_passage(saved, site):
    screen = on_a_terminal("ask", QUESTION, "--from", site.add("/", (saved / "ridge.html").read_text("utf-8")))
    assert "Starting" in screen
    assert "\x1b[1;33mcoldest\x1b[0m" in screen
    assert f";{site.url}/#:~:text=" in screen
    assert "[bold]high" in on_a_terminal("read", "ridge.html", cwd=saved).replace("\\", "")


def test_help_imports_nothing_heavy():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "citelode", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"pydantic", "asyncio", "numpy", "httpx2", "mcp", "rich"}


def test_the_shell_completes_options_and_their_values():
    assert "_CITELODE_COMPLETE=bash_complete" in citelode("completion", "bash").stdout
    run = citelode(_CITELODE_COMPLETE="bash_complete", COMP_WORDS="citelode ask --depth w", COMP_CWORD=3)
    assert run.stdout.split() == ["plain,wide"]


def test_clear_cache_does_not_claim_what_it_cannot_reach():
    assert "Nothing was cleared" in citelode("clear-cache", CITELODE_CACHE="memory").stdout


@posix
def test_a_terminal_gets_the_verdict_and_the_command_for_what_was_left_out(tmp_path):
    steps = "".join(
        f"{n}. Turn valve {n} to drain the boiler. Then wait until it has stopped dripping.\n" for n in range(1, 40)
    )
    (tmp_path / "my notes.md").write_text(f"# Boiler\n\n## Draining $HOME\n\nTo drain the boiler:\n\n{steps}")
    options = {"cwd": tmp_path, "CITELODE_RERANKER": "none"}
    screen = on_a_terminal(
        "ask", "How do I drain the boiler?", "--from", "my notes.md", "--max-chars", "700", **options
    )
    command = re.search(r"Get it with: citelode ([^\x1b]*)", screen)[1]
    assert "valve 39" in citelode(*shlex.split(command), **options).stdout
    assert "Not found: `frost_level`" in on_a_terminal("ask", "What is frost_level?", "--from", ".", **options)


def test_clear_cache(serve):
    searxng = serve(listing(["https://example.org/a"]))
    for command in ("search a --count 1", "search a --count 1", "clear-cache", "search a --count 1"):
        assert citelode(*command.split(), SEARXNG_URL=searxng.url).returncode == 0
    assert len(searxng.asked("/search")) == 2
