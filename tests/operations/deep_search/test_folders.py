"""The cheap pass over a large folder's bytes."""

import gzip

import pytest

from citelode.operations.deep_search.sources.folder import Needles, best_first, count_in_files
from citelode.operations.explore.terms import Terms


def chosen(tmp_path, question, name, data):
    """The best text file, and the files that only conversion can read."""
    for number in range(5):
        (tmp_path / f"{number}.txt").write_text("The dough must rest until morning.")
    (tmp_path / name).write_bytes(data)
    terms = Terms.of(question)
    needles = Needles.of(terms)
    files = count_in_files(sorted(tmp_path.iterdir()), needles)
    return [
        best_first(files, needles, terms.emphases())[0].name,
        *(file.path.name for file in files if file.counts is None),
    ]


@pytest.mark.parametrize(
    "question, name, data",
    [
        ("keel weight", "a.html", b"<p>The <b>KEEL</b> weighs nine tonnes.</p>"),
        ("keel weight", "a.md.gz", gzip.compress(b"The keel weighs nine tonnes.", mtime=0)),
        ("keel weight", "a.txt", "The keel weighs nine tonnes.".encode("utf-16")),
        ("Где стоит маяк?", "a.txt", "МАЯК на мысе.".encode()),
        ("Wo ist die Brücke?", "a.txt", "Eine Brücke am Fluss.".encode("cp1252")),
    ],
)
def test_a_file_is_found_however_it_was_saved(tmp_path, question, name, data):
    assert name in chosen(tmp_path, question, name, data)
