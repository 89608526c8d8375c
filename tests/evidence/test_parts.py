"""Each part of a request gets its own evidence and its own verdict."""

import random

import pytest

from citelode import Page, UsageError, select
from citelode.evidence.parts import parts_of


def manual(name, level, *more):
    blocks = [
        f"# {name}\n\n{name} packs files into smaller ones.",
        f"## Levels\n\nThe default compression level of {name} is {level}. Higher levels are slower.",
        "## Authors\n\nMany people have sent patches over the years.",
    ]
    return Page(url=f"https://{name}.example/{name}", title=f"{name} manual", markdown="\n\n".join([*blocks, *more]))


SQUASH, CRUSH, SHRINK = manual("squash", 3), manual("crush", 6), manual("shrink", 9)
PARTS = [f"default compression level of {name}" for name in ("squash", "crush", "shrink")]
COMPARISON = "squash vs crush vs shrink default compression level"


@pytest.mark.parametrize(
    ("request_", "parts"),
    [
        ("sloop vs ketch upwind speed", ["sloop upwind speed", "ketch upwind speed"]),
        ("difference between --wet and --dry", ["--wet", "--dry"]),
        ("Gull X2 vs Tern Pro price", ["Gull X2 price", "Tern Pro price"]),
        ("price, weight and battery life of the X2", [f"{a} of the X2" for a in ("price", "weight", "battery life")]),
        (
            "Compare jib and genoa on area, cost and weight",
            [f"{sail} on {point}" for sail in ("jib", "genoa") for point in ("area", "cost", "weight")],
        ),
        ("How tall is the mast? When does the ferry leave?", ["How tall is the mast?", "When does the ferry leave?"]),
        (
            "In Skarvik, how deep is the harbour, and who sells diesel?",
            ["In Skarvik: how deep is the harbour", "In Skarvik: who sells diesel?"],
        ),
        ("nets and ropes for sale", []),
        ("My pump hums, so how do I prime it?", []),
        ("Why does drain(fast, quiet) and then stall?", []),
    ],
)
def test_the_parts_that_are_found(request_, parts):
    assert [part.question for part in parts_of(request_)] == parts


@pytest.mark.parametrize("seed", range(5))
def test_any_text_has_at_most_twelve_parts(seed):
    words = ["a", "B", "x_y", ",", ", ", " and ", " or ", " vs ", "?", ": ", "(", ")", " what ", " ", ". ", "compare "]
    chance = random.Random(seed)
    for _ in range(300):
        parts = parts_of("".join(chance.choices(words, k=chance.randint(1, 40))))
        assert len(parts) <= 12


@pytest.mark.parametrize("parts", [PARTS, []], ids=["given", "found"])
def test_each_part_is_answered_from_its_own_page_although_they_read_alike(parts):
    evidence = select(COMPARISON, [CRUSH, SHRINK, SQUASH], parts=parts)
    assert evidence.verdict == "answered"
    assert [source.url for source in evidence.sources] == [SQUASH.url, CRUSH.url, SHRINK.url]
    assert [(part.verdict, part.sources) for part in evidence.parts] == [("answered", (n,)) for n in (1, 2, 3)]
    assert evidence.to_dict()["parts"][2] == {
        "question": evidence.parts[2].question,
        "verdict": "answered",
        "sources": [3],
    }


@pytest.mark.parametrize("parts", [PARTS, []], ids=["given", "found"])
def test_the_first_line_names_the_part_that_is_missing_and_no_other(parts):
    evidence = select(COMPARISON, [SQUASH, CRUSH], parts=parts)
    first_line = str(evidence).partition("\n")[0]
    assert evidence.verdict == "partial"
    assert first_line.startswith("Partial: ")
    assert ["squash" in first_line, "crush" in first_line, "shrink" in first_line] == [False, False, True]
    assert [part.verdict == "answered" for part in evidence.parts] == [True, True, False]


def test_an_answer_to_one_attribute_does_not_pass_for_another():
    parts = ["squash default compression level", "squash encryption cipher"]
    evidence = select("squash default compression level, encryption cipher", [SQUASH], parts=parts)
    assert evidence.verdict == "partial"
    assert "cipher" in evidence.advice


def test_a_passage_that_answers_two_parts_is_printed_once():
    page = manual("squash", 3, "## Blocks\n\nThe default block size is 64 KB, and the maximum block size is 4 MB.")
    evidence = select("block sizes", [page], parts=["squash default block size", "squash maximum block size"])
    assert str(evidence).count("64 KB") == 1
    assert [part.sources for part in evidence.parts] == [(1,), (1,)]


@pytest.mark.parametrize("max_chars", range(150, 1000, 85))
def test_a_small_budget_is_shared_and_a_part_that_does_not_fit_is_not_answered(max_chars):
    evidence = select(COMPARISON, [SQUASH, CRUSH, SHRINK], max_chars, parts=PARTS)
    text = str(evidence)
    assert len(text) <= max_chars
    assert all(part.sources or part.verdict != "answered" for part in evidence.parts)
    assert (evidence.verdict == "answered") == all(f"is {level}." in text for level in (3, 6, 9))


def test_a_single_question_has_no_parts():
    assert select(PARTS[0], [SQUASH]).parts == ()


def test_more_than_twelve_parts_are_refused():
    with pytest.raises(UsageError, match="at most 12"):
        select(COMPARISON, [SQUASH], parts=[f"part {number}" for number in range(13)])


def test_the_users_own_names_in_a_traceback_are_not_missing():
    page = manual("squash", 3, "## Errors\n\nA LevelError says that the level is out of range. Use a level up to 19.")
    pasted = """Traceback (most recent call last):
  File "/home/kim/nightly_backup.py", line 9, in pack_ledgers
    squash.pack(ledger_rows, level=backup_level)
LevelError: level out of range for ledger_rows"""
    evidence = select(pasted, [page])
    assert "up to 19" in str(evidence)
    assert (evidence.verdict, evidence.missing_terms) == ("answered", ())
    assert "kim" not in evidence.question


def gauge(name, text):
    return Page(url=f"https://{name.lower()}.example/", title=f"{name} gauge", markdown=text)


def test_a_link_that_names_the_subject_is_no_answer():
    page = gauge("Kestrel", "The Kestrel gauge weighs 410 grams.\n\nMarlin Gauge shop")
    parts = [f"How much does the {name} gauge weigh?" for name in ("Kestrel", "Marlin")]
    evidence = select("gauge weights", [page], parts=parts)
    assert [part.verdict == "answered" for part in evidence.parts] == [True, False]


def test_an_attribute_of_one_subject_does_not_pass_for_that_of_another():
    pages = [
        gauge("Kestrel", "The weight of the Kestrel gauge is 410 grams."),
        gauge("Marlin", "The height of the Marlin gauge is 520 millimetres."),
    ]
    parts = [f"{what} of the {name} gauge" for name in ("Kestrel", "Marlin") for what in ("weight", "height")]
    evidence = select("Compare the gauges", pages, parts=parts)
    assert [part.verdict == "answered" for part in evidence.parts] == [True, False, False, True]
