"""Floors under the scores of ranking: on real web pages where CITELODE_TEST_DATA has them, and on a made-up manual."""

import functools
import gzip
import json
import os
import re
from pathlib import Path
from statistics import mean

import pytest
from evidence.manual import PAGES

from citelode import extract, select

# A question, a guess, and what the answer must hold. With nothing there, the manual does not answer it.
MADE_UP = [
    ("how long does Ferryman keep a quiet socket open", "An idle connection is closed after seconds", "default is 75"),
    ("Ferryman upload size limit", "The largest request body; the default is", "default is 16"),
    ("restart Ferryman workers now and then", "A worker is replaced after a number of requests", "worker_quota"),
    ("Which compression does Ferryman use by default?", "Replies are compressed with this algorithm", "zstd"),
    ("run Ferryman in Docker", "An option keeps it in the foreground, for a container", "--attach"),
    ("apply config changes without downtime", "Reloading: send a signal to read the configuration again", "SIGHUP"),
    ("How many old logs are kept?", "Logs are rotated, and the last few are kept", "last nine"),
    ("Ferryman exit status 4", "Exit status and its meaning", "port is taken"),
    ("How do I serve HTTPS with Ferryman?", "To serve HTTPS, name the certificate and its key", "site.key"),
    ("Does Ferryman run on Windows?", "Supported platforms include Windows", ""),
    ("What is the default of retry_budget?", "retry_budget: how often a request is retried; the default is", ""),
    ("How do I limit the bandwidth of one client?", "Throttle each client to bytes per second", ""),
]
REAL_QUESTIONS = 20


def words(text):
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def scores(cases, **options):
    """The share of answers that are quoted, and that of all cases that are called answered without one."""
    found, misled = [], []
    for question, guess, answers, pages in cases:
        evidence = select(question, pages, expect=guess, **options)
        is_found = any(words(answer) in words(str(evidence)) for answer in answers)
        found += [is_found] * bool(answers)
        misled.append(evidence.verdict == "answered" and not is_found)
    return mean(found), mean(misled)


def with_guesses(cases, kind):
    guesses = [guess for _, guess, *_ in cases]
    chosen = {"none": [""] * len(cases), "good": guesses, "wrong": guesses[1:] + guesses[:1]}[kind]
    return [(question, guess, *rest) for (question, _, *rest), guess in zip(cases, chosen, strict=True)]


@pytest.mark.parametrize("kind, floor", [("none", 0.75), ("good", 1), ("wrong", 0.65)])
def test_the_made_up_manual(kind, floor):
    cases = [(question, guess, [answer] * bool(answer), PAGES) for question, guess, answer in MADE_UP]
    found, misled = scores(with_guesses(cases, kind), max_chars=500)
    assert found >= floor
    assert misled <= 0.1


@pytest.fixture(scope="module")
def real_cases():
    folder = Path(os.environ.get("CITELODE_TEST_DATA", ""), "eval")
    if not folder.is_dir():
        pytest.skip("CITELODE_TEST_DATA names no folder with labelled questions")

    @functools.cache
    def page(name):
        return extract(gzip.decompress((folder / f"pages/pages/{name}.html.gz").read_bytes()), scope="page")

    lines = (folder / "questions/technical.jsonl").read_text("utf-8").splitlines()
    rows = map(json.loads, lines[:: len(lines) // REAL_QUESTIONS])
    return [(row["question"], row["wording"], row["answers"], [*map(page, row["page_ids"])]) for row in rows]


@pytest.mark.parametrize("kind, floor", [("none", 0.75), ("good", 0.85)])
def test_real_web_pages(real_cases, kind, floor):
    found, misled = scores(with_guesses(real_cases, kind))
    assert found >= floor
    assert misled <= 0.15
