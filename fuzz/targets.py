"""What is fuzzed. Each target takes any bytes, and raises if a parser crashes or breaks one of its promises."""

import contextlib
import json
from collections.abc import Callable
from dataclasses import dataclass

import citelode
from citelode.arguments.requests import DeepSearchRequest, ReadRequest, SearchRequest
from citelode.cli.install import jsonc
from citelode.core import dates, markdown
from citelode.core.text import inert
from citelode.operations.read_page.locate import Navigator
from citelode.operations.read_page.phrases import PhraseFinder

_KEYWORDS_ONLY = citelode.Settings(reranker="none")

_HTML = b"""<html lang=en><head><title>Tides | Harbour</title><meta name=author content="Harbour Office">
<script type="application/ld+json">{"@type":"Article","datePublished":"2021-03-04"}</script>
<style>.x{display:none}</style>
</head><body><nav><a href=/>Home</a></nav><article><h1 id=a>Tides</h1><p>High <b>water</b> is 10<sup>2</sup> <s>cm</s>.
<ol start=3 type=a><li>Moor<ul><li><input type=checkbox checked>Fore</ul></ol>
<dl><dt>ebb<dd>Falling <code>tide</code></dl>
<pre class="language-sh"><code>tide --now<br>ok</code></pre><blockquote><p hidden>No</p>Said</blockquote>
<table><caption>Days</caption><tr><th colspan=2>Day<tr><td rowspan=2>Mon<td><img alt=yes src=y.png></table>
<math><mfrac><mi>a</mi><mn>2</mn></mfrac></math><div role=tabpanel aria-labelledby=a>Tab</div><time>4 May 2020</time>
</article></body></html>"""
_MARKDOWN = b"""---
title: Tides
---
# Tides

High water comes twice a day. See [tables](/t "T") and ![chart](c.png). <!-- note -->

Steps
-----

1. Moor the boat:

   ```sh
   tide --now
   ```
   - fore `line`
2. Wait.

> Said the master.

ebb
: The falling tide.

| Day | Water |
| --- | --- |
| Mon | 4.2 |

[Page 2]

    indented
"""


@dataclass(frozen=True)
class Target:
    run: Callable[[bytes], None]
    seed: bytes
    """A valid input that uses most of the syntax, for the fuzzer to start from."""


def _text(data: bytes) -> str:
    return data.decode(errors="replace")


def _converter(name: str) -> Callable[[bytes], None]:
    def convert(data: bytes) -> None:
        for scope, links in (("main", False), ("page", True)):
            with contextlib.suppress(citelode.ReadError):
                page = citelode.extract(data, url=f"https://example.org/{name}", scope=scope, links=links)
                assert inert(page.markdown) == page.markdown, "control or invisible characters got through"
                assert all(0 <= start <= len(page.markdown) for start in page.anchors.values())

    return convert


def _structure(data: bytes) -> None:
    text = _text(data)
    starts = [heading.start for heading in markdown.headings(text)]
    assert starts == sorted(starts)
    end = 0
    for block in markdown.blocks_of(text):
        assert end <= block.start <= block.end <= len(text), "blocks overlap or leave the text"
        end = block.end


def _chunker(data: bytes) -> None:
    question, _, text = _text(data).partition("\0")
    page = citelode.Page(url="a", markdown=text)
    with contextlib.suppress(citelode.UsageError):
        for max_chars in (150, 2000):
            evidence = citelode.select(question, [page], max_chars=max_chars, settings=_KEYWORDS_ONLY)
            assert len(str(evidence)) <= max_chars
            for source in evidence.sources:
                spans = [span for passage in source.passages for span in passage.spans]
                assert all(0 <= start < end <= len(text) for start, end in spans)


def _dates(data: bytes) -> None:
    text = _text(data)
    dates.stated_date(text)
    assert all(0 <= start < end for _, start, end in dates.dates_in(text))


def _jsonc(data: bytes) -> None:
    text = _text(data)
    try:
        before = jsonc.parse(text)
    except ValueError:
        return
    if not isinstance(before, dict):
        return
    before["citelode"] = {"command": "c"}
    edited = jsonc.with_value(text, ["citelode"], before["citelode"])
    # Compared as text, because NaN equals nothing.
    assert json.dumps(jsonc.parse(edited), sort_keys=True) == json.dumps(before, sort_keys=True)


def _arguments(data: bytes) -> None:
    """Gives the text to each argument in turn, as it is and as the JSON that it may spell."""
    values: list[object] = [_text(data)]
    with contextlib.suppress(ValueError):
        values.append(json.loads(data))
    for request in (DeepSearchRequest, SearchRequest, ReadRequest):
        required, *_ = arguments = request.arguments()
        for argument in arguments:
            for value in values:
                with contextlib.suppress(citelode.UsageError):
                    request.of({required.name: "tides", argument.name: value})


def _find(data: bytes) -> None:
    wanted, _, text = _text(data).partition("\0")
    assert all(0 <= start < end <= len(text) for start, end in PhraseFinder(text, wanted).find_all())
    navigator = Navigator(citelode.Page(markdown=text))
    for place in ({"section": wanted}, {"fragment": wanted}):
        with contextlib.suppress(citelode.ReadError):
            span = navigator.locate(**place)
            assert 0 <= span.start <= span.end <= len(text)


TARGETS = {
    "html": Target(_converter("page.html"), _HTML),
    "markdown": Target(_converter("page.md"), _MARKDOWN),
    "csv": Target(_converter("table.csv"), b'Tides\n\nday;water;note\nMon;"4,2";"a ""b""\nc"\nTue;;x|y\n'),
    "structure": Target(_structure, _MARKDOWN),
    "chunker": Target(_chunker, b"How do I moor the boat at high water?\0" + _MARKDOWN),
    "dates": Target(_dates, "4th May 2020, 2021-03-04T10:00+02:00, 12/11/2019, 2020年5月4日, 3 days ago".encode()),
    "jsonc": Target(_jsonc, b'// mine\n{"a": [1, "x\\"",], /* b */ "servers": {"other": {"c": null},},}\n'),
    "arguments": Target(_arguments, b'["docs.example.org/3.11", "-https://b.example:8/x", "2020-01-01..2021-01-01"]'),
    "find": Target(_find, b":~:text=high%20water\0" + _MARKDOWN),
}
