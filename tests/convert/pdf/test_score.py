"""Floors for the tables of PDFs, scored as in the ICDAR 2013 competition: by pairs of neighbouring cells."""

import itertools
import json
import os
import random
import re
import statistics
import unicodedata
from collections import Counter
from pathlib import Path

import pytest

from citelode import extract
from support.documents import drawn, rule
from support.typesetting import cells, flush_right, grid, lines, paragraph

PLACES = [
    "North ridge",
    "Mill pond",
    "School",
    "Pass above the/old quarry road",
    "Lake",
    "Harbour wall and/signal mast",
]
NOTES = ["Dry", "Read at dawn/and at dusk", "Iced over", "Moved after the/storm in May"]


def neighbours(tables):
    pairs = Counter()
    for rows in tables:
        plain = [[re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", cell).lower()) for cell in row] for row in rows]
        for is_column, runs in enumerate([plain, itertools.zip_longest(*plain)]):
            for run in runs:
                pairs.update((is_column, *pair) for pair in itertools.pairwise(cell for cell in run if cell))
    return pairs


def f1(documents):
    """Each document is its bytes and its true tables."""
    precisions, recalls = [], []
    for data, tables in documents:
        found = neighbours(cells(block.replace("\\|", "")) for block in extract(data).markdown.split("\n\n"))
        true = neighbours(tables)
        precisions.append((found & true).total() / max(found.total(), 1))
        recalls.append((found & true).total() / true.total())
    return statistics.harmonic_mean([statistics.mean(precisions), statistics.mean(recalls)])


def made_up(seed):
    """A table between two paragraphs, with wrapped and blank cells, in one of three styles of rules."""
    dice = random.Random(seed)
    years = [str(2020 + column) for column in range(dice.randint(2, 4))]
    rows = [["Station", *years, "Note"]]
    for place in dice.sample(PLACES, dice.randint(3, 6)):
        figures = [f"{dice.uniform(0, 2000):,.1f}" if dice.random() > 0.15 else "" for _ in years]
        rows.append([place, *figures, dice.choice(NOTES)])
    size, padding, pitch = dice.choice([8, 9, 10]), dice.choice([1, 3, 6]), dice.choice([50, 65])
    xs = [45, *(150 + pitch * column for column in range(len(years) + 1)), 520]
    page, ys = [paragraph(50, 80)], [150]
    for number, (place, *figures, note) in enumerate(rows):
        y, font = ys[-1] + size + padding / 2, "text" if number else "bold"
        page += [lines(x + 5, y, text.split("/"), 1.2 * size, size, font) for x, text in [(45, place), (xs[-2], note)]]
        page += [flush_right(x - 5, y, text, size, font) for x, text in zip(xs[2:], figures, strict=False)]
        ys.append(ys[-1] + padding + 1.2 * size * (2 if "/" in place + note else 1))
    styles = [[], [grid(xs, ys)], [rule(45, y, 520, y) for y in (*ys[:2], ys[-1])]]
    page += [*styles[seed % 3], paragraph(50, ys[-1] + 30)]
    return drawn(page), [[[cell.replace("/", " ") for cell in row] for row in rows]]


def test_made_up_tables_keep_their_score():
    assert f1(map(made_up, range(30))) > 0.97


def test_the_icdar_tables_keep_their_score():
    folder = Path(os.environ.get("CITELODE_TEST_DATA", ""), "eval", "tables")
    if not folder.is_dir():
        pytest.skip("CITELODE_TEST_DATA names no folder with tables")
    truths = map(json.loads, (folder / "truth.jsonl").read_bytes().splitlines())
    assert f1(((folder / truth["file"]).read_bytes(), truth["tables"]) for truth in truths) > 0.958
