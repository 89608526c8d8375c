"""A command written on Windows keeps its words in each of its shells. `.ci/windows` has the same for cmd."""

import os
import subprocess
import sys

import pytest

from citelode.cli import shell
from citelode.cli.install import skill

pytestmark = pytest.mark.skipif(os.name != "posix", reason="bash stands in for Git Bash")


def on_windows(function, *arguments):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        return function(*arguments)


def as_bash_reads(line):
    return subprocess.check_output(["bash", "-c", f"printf '%s\\n' {line}"], text=True).splitlines()


def test_git_bash_reads_the_words_back():
    words = ["https://example.org/?a=1&b=2", "C:\\Users\\ann\\", "a;b", "(c)", "it's", "*", "~", "#top", "山 の", ""]
    assert as_bash_reads(on_windows(shell.shell_line, words)) == words


@pytest.mark.parametrize("python", [r"C:\Users\ann\python.exe", r"C:\R&D tools\python.exe", r"\\nas\ann\python.exe"])
def test_the_skills_command_survives_git_bash(python, monkeypatch):
    monkeypatch.setattr(skill, "PROGRAM", (python, "-m", "citelode"))
    line = next(span for span in on_windows(skill.skill_text).split("`") if "python.exe" in span)
    assert as_bash_reads(line) == [python.replace("\\", "/"), "-m", "citelode"]


@pytest.mark.parametrize("word", ["$(calc)", "`n", 'a" & calc', "a” ; calc", "%my_key%", "%41%MY_KEY:~0,9%", "!!"])
def test_a_word_that_some_shell_would_act_on_is_known(word, monkeypatch):
    monkeypatch.setenv("MY_KEY", "sesame")
    assert not on_windows(shell.stays_text, word)
    assert on_windows(shell.stays_text, "https://example.org/caf%C3%A9?a=1&b=100%")
