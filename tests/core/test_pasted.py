"""A pasted traceback or log is reduced to its error, and nothing of the user's own is left."""

import pytest

from citelode.core.pasted import searchable

PYTHON = """Traceback (most recent call last):
  File "/home/kim/tides/sync.py", line 9, in <module>
    table = client.get(HARBOUR_URL)
  File "/home/kim/.venv/lib/python3.12/site-packages/httpx/_client.py", line 1054, in get
    raise mapped(message) from error
httpx.ReadTimeout: The read operation timed out"""
WINDOWS = r"""Traceback (most recent call last):
  File "C:\Users\Kim Lee\tides\load.py", line 2, in <module>
    open(HARBOUR)
FileNotFoundError: [Errno 2] No such file or directory: 'D:\Kim Lee\harbour tides.csv'"""
NODE = """TypeError: Router.use() requires a middleware function
    at Function.use (/srv/tides/node_modules/express/lib/router/index.js:469:13)
    at Object.<anonymous> (/srv/tides/harbour.js:12:5)"""
JAVA = """Exception in thread "main" java.lang.IllegalStateException: could not start
\tat com.kim.tides.Harbour.run(Harbour.java:14)
Caused by: java.sql.SQLException: Connection is not available
\tat com.kim.tides.Store.open(Store.java:96)"""
RUST = """thread 'main' panicked at src/harbour.rs:4:37:
called `Option::unwrap()` on a `None` value"""
GO = """panic: assignment to entry in nil map

goroutine 1 [running]:
main.addHarbour(...)
\t/home/kim/tides/main.go:8 +0x2c"""
SHELL = """kim@harbour:~/tides$ git merge old/trunk
fatal: refusing to merge unrelated histories"""
SERVER = """2027/01/03 10:00:00 [notice] 31#31: reloading tides
2027/01/03 10:00:01 [error] 31#31: *5 upstream sent too big header, client: 10.1.2.3, server: harbour.example"""
SYSLOG = """Jan  3 11:02:10 harbour-2 sshd[22]: error: connect to kim@tides.example port 22 failed from 10.1.2.3
why does it fail?"""

NOTEBOOK = """KeyError                                  Traceback (most recent call last)
Cell In[3], line 1
----> 1 harbour['depth']
File ~/tides/.venv/lib/python3.11/site-packages/pandas/core/frame.py:40, in DataFrame.__getitem__(self, key)
KeyError: 'depth'"""
DOTNET = r"""System.InvalidOperationException: Sequence contains no elements
   at Tides.Harbour.Run() in D:\Kim Lee\Run.cs:line 22"""
RUBY = """/srv/tides/app.rb:4:in `harbour': undefined method `sum' for nil (NoMethodError)
\tfrom /srv/tides/run.rb:3:in `harbours'"""
WSL = "EACCES: permission denied, open '/mnt/c/Users/kim/My Tides/harbour.json'"


@pytest.mark.parametrize("lines_kept", [True, False])
@pytest.mark.parametrize(
    ("pasted", "kept"),
    [
        (PYTHON, "httpx.ReadTimeout: The read operation timed out"),
        (WINDOWS, "FileNotFoundError: [Errno 2] No such file or directory"),
        (NODE, "express TypeError: Router.use() requires a middleware function"),
        (JAVA, "java.sql.SQLException: Connection is not available"),
        (RUST, "called `Option::unwrap()` on a `None` value"),
        (NOTEBOOK, "KeyError: 'depth'"),
        (DOTNET, "InvalidOperationException: Sequence contains no elements"),
        (RUBY, "undefined method `sum' for nil"),
        (WSL, "EACCES: permission denied"),
        ("why does postgres://app:kim@tides@db/app time out", "postgres://app@db/app"),
        (GO, "panic: assignment to entry in nil map"),
        (SHELL, "git merge fatal: refusing to merge unrelated histories"),
        (SERVER, "upstream sent too big header"),
        (SYSLOG, "failed from why does it fail?"),
    ],
)
def test_only_the_error_is_left(pasted, kept, lines_kept):
    reduced = searchable(pasted if lines_kept else " ".join(pasted.split()))
    assert kept in reduced
    assert not [word for word in ("kim", "tides", "harbour", "10.1.2.3") if word in reduced.lower()]


@pytest.mark.parametrize(
    "question",
    [
        "What goes in /etc/hosts?",
        "is 2024-01-01 10:00:00 valid ISO 8601?",
        "what listens on example.com:8080",
        "TypeError: 'NoneType' object is not subscriptable",
        "why does https://example.com/home/start redirect",
        "How much is $5 in euros?",
    ],
)
def test_a_question_stays_as_it_is(question):
    assert searchable(question) == question


def test_a_question_loses_a_path_in_a_home_folder():
    assert searchable("why can't vim write /home/kim/diary.txt today") == "why can't vim write today"
