"""Main content, titles and dates, scored against labelled pages, and the features that the model was trained on."""

import gzip
import json
import os
import re
from collections import Counter
from pathlib import Path
from statistics import fmean

import pytest

from citelode.convert.html.content import features, model
from citelode.convert.html.content.stats import PageStats
from citelode.convert.html.page import convert
from citelode.convert.html.parsed import parse_page
from support.pages import BODY, FOOTER, MENU, PROSE, links, words

EVERY_NTH_PAGE = 6
FEATURE_SUMS = Path(__file__).parent / "golden" / "feature_sums.json"
FRAMES = [
    MENU + '<div class="cookie-bar">We use cookies to count our readers.</div><main>{}</main>' + FOOTER,
    f'<div id="top">{links(9, "<span>{}</span> ")}</div>'
    + '<div id="wrap"><div class="col-8">{}</div>'
    + f'<div class="col-4 sidebar"><h3>Popular</h3><ul>{links(5, text="A storm closes pier number")}</ul></div></div>',
    f"<table><tr><td>{links(7, '{}<br>')}<td>" + "{}</table><p><small>© The Courier. All rights reserved.</small></p>",
]


def own_pages():
    """An article, a thread, a manual's page and a product, each in three sites' frames."""
    replies = "".join(
        f'<div class="post"><div class="author"><a href="/u/{n}">skipper</a></div><div class="text">{text}</div></div>'
        for n, text in enumerate(PROSE)
    )
    bodies = {
        "news": (f'<div class="story">{BODY}</div><div class="share">{links(3, "{} ")}</div>', PROSE),
        "forum": (replies, [*PROSE, *["skipper"] * len(PROSE)]),
        "docs": (f"{BODY}<pre>book(seats)</pre><dl><dt>seats<dd>How many.</dl>", [*PROSE, "book seats seats How many"]),
        "product": (f'<div class="price">€40</div><button>Buy</button><div class="about">{BODY}</div>', [*PROSE, "40"]),
    }
    for frame in FRAMES:
        for kind, (body, texts) in bodies.items():
            content = f'<h1>Island ferries</h1><div class="meta"><time>14 March 2021</time></div>{body}'
            truth = {"url": f"https://example.org/{kind}/1", "title": "Island ferries", "date": "2021-03-14"}
            html = "<title>Island ferries | Courier</title>" + frame.replace("{}", content)
            yield html.encode(), truth | {"main_text": " ".join(texts)}


def real_pages():
    folder = Path(os.environ.get("CITELODE_TEST_DATA", ""), "eval", "pages")
    if not folder.is_dir():
        pytest.skip("CITELODE_TEST_DATA names no folder with labelled pages")
    for line in (folder / "truth.jsonl").read_bytes().splitlines()[::EVERY_NTH_PAGE]:
        truth = json.loads(line)
        if truth["main_text"]:
            yield gzip.decompress((folder / "pages" / f"{truth['id']}.html.gz").read_bytes()), truth


def words_in(text):
    return re.findall(r"[^\W_]+", text.lower())


def word_f1(found, wanted):
    found, wanted = Counter(words_in(found)), Counter(words_in(wanted))
    return 2 * (found & wanted).total() / (found.total() + wanted.total())


@pytest.mark.parametrize(
    ("pages", "floors"),
    [
        (own_pages, {"content": 0.97, "title": 1, "date": 1}),
        # The model was trained on these, so the floors guard against a change for the worse, and are no estimate.
        (real_pages, {"content": 0.93, "title": 0.81, "date": 0.86}),
    ],
)
def test_extraction_scores_no_less_than_its_floors(pages, floors):
    marks = {name: [] for name in floors}
    for html, truth in pages():
        page = convert(html, url=truth["url"] or "").page
        marks["content"].append(word_f1(page.markdown, truth["main_text"]))
        if truth["title"]:
            marks["title"].append(words_in(page.title) == words_in(truth["title"]))
        if truth["date"]:
            marks["date"].append(str(page.date).startswith(truth["date"]))
    scores = {name: fmean(values) for name, values in marks.items()}
    assert all(scores[name] >= floor for name, floor in floors.items()), scores


def feature_sums():
    """Over two pages that have a little of everything: wrappers, long and wide text, half-linked lines, comments."""
    long_text = (
        "".join(f"<p>{n} {words(700)}.</p>" for n in range(8)) + f"<p>{words(3000)}</p><p>{'潮の満ち引き。' * 9}</p>"
    )
    extras = (
        f'<p>{words(50)} <a href="/x">{words(120)}</a></p><p>{words(45)} ferries cookies subscribe</p>'
        f'<div class="comments">{BODY.upper()}</div>'
    )
    pages = [
        f'<title>Ferries</title><div class="has-related footer"><div class="related"><h1>Ferries</h1>{BODY * 6}</div>'
        f'<div class="entry">{long_text}{extras}</div></div>{FOOTER}',
        f'<div class="related">{long_text}{extras}</div>{FOOTER}',
    ]
    sums = Counter()
    for html in pages:
        page = parse_page(html, "")
        stats = PageStats(page)
        for name, values in model.describe(stats, page, model.shipped().vocabulary):
            sums[name] += float(abs(features.matrix(iter([(name, values)]), stats.count)).sum(dtype=float))
    return sums


def test_the_features_have_the_values_that_the_model_was_trained_on():
    """If this fails, retrain the model, and then write `feature_sums()` to the file."""
    assert feature_sums() == pytest.approx(json.loads(FEATURE_SUMS.read_bytes()), rel=1e-4, abs=1e-3)
