"""A list comes with every entry and a count, and a chapter with each of its subsections."""

import pytest

from citelode import Page, select

NAMES = ["clove", "bowline", "reef", "sheet", "rolling", "timber", "anchor", "cleat", "carrick", "prusik", "sling"]
DETAIL = "It has been tied aboard for a very long time, and every deck hand learns it in the first season. " * 6
OTHER = "## Ropes\n\n- Hemp rots.\n- Nylon stretches.\n\n## History\n\nSailors have always needed to make things fast."


def page(body):
    return Page(url="https://boat.example/manual", title="Boat manual", markdown=f"{body}\n\n{OTHER}")


def each(form):
    return "".join(form.format(name=name, text=f"Holds a load of {n}0 kg. {DETAIL}") for n, name in enumerate(NAMES, 1))


KNOTS = {
    "headings": each("### {name}\n\n{text}\n\n"),
    "definitions": each("`{name}`\n: {text}\n\n"),
    "bold lines": each("**{name}**\n\n{text}\n\n"),
    "items": each("- `{name}` is next. {text}\n"),
    "rows": "| Knot | Use |\n|-|-|\n" + each("| {name} | {text} |\n"),
    "help text": "```\n" + each("  {name}  {text}\n") + "```",
}


@pytest.mark.parametrize("form", KNOTS)
def test_every_entry_comes_tersely_with_a_count(form):
    evidence = select("List all the supported knots", [page(f"## Supported knots\n\n{KNOTS[form]}")])
    text = str(evidence)
    assert evidence.verdict == "answered"
    assert [name for name in NAMES if name not in text] == []
    assert "Listed: 11 " in text
    assert "110 kg" in text
    assert len(text) < 4500
    assert evidence.to_dict()["sources"][0]["passages"][0]["listed"].startswith("11 ")


def test_a_long_reference_is_narrowed_to_the_entries_that_match():
    old = {"reef", "sling", "timber", "cleat"}
    entries = [
        f"`{name}_{kind}`\n: {'This option is deprecated. ' * (name in old and kind == 'size')}Sets the {kind}."
        for name in NAMES
        for kind in ("size", "colour", "grip")
    ]
    (passage, *_) = (
        select("all deprecated options", [page("## Options\n\n" + "\n\n".join(entries))]).sources[0].passages
    )
    assert passage.listed == '4 entries with "deprecated"'
    assert {name for name in NAMES if name in passage.text} == old


def test_a_list_that_is_cut_says_so_and_is_not_answered():
    entries = "".join(f"`knot_number_{number}`\n: Holds a load.\n\n" for number in range(200))
    evidence = select("List all the supported knots", [page(f"## Supported knots\n\n{entries}")], 1500)
    assert evidence.verdict == "partial"
    assert str(evidence).startswith("Partial: the list is cut.")
    assert " of 200 entries. Get it with read_page" in str(evidence)


@pytest.mark.parametrize("request_", ["What does chapter 2 cover?", "Summarize the chapter on anchoring"])
def test_an_overview_has_each_subsection_with_its_opening(request_):
    def chapter(number, title, topics):
        sections = [f"## {number}.{n} {topic}\n\n{topic} comes first. {DETAIL}" for n, topic in enumerate(topics, 1)]
        return "\n\n".join([f"# {number} {title}\n\nThis chapter is about {title.lower()}.", *sections])

    book = chapter(1, "Sailing", ["Tacking", "Gybing"]) + "\n\n" + chapter(2, "Anchoring", ["Scope", "Seabed", "Drag"])
    evidence = select(request_, [Page(url="https://boat.example/book", markdown=book)])
    text = str(evidence)
    assert evidence.verdict == "answered"
    assert all(f"{line} comes first." in text for line in ("2.1 Scope: Scope", "2.2 Seabed: Seabed", "2.3 Drag: Drag"))
    assert "Listed: 3 sections" in text
    assert "Tacking" not in text


def test_a_list_of_something_else_is_not_offered():
    evidence = select("List all the diesel engines", [page(f"## Supported knots\n\n{KNOTS['definitions']}")])
    assert evidence.verdict != "answered"
    assert "Listed:" not in str(evidence)


def test_a_request_for_all_is_not_answered_without_a_list():
    evidence = select("List all the supported knots", [page("The bowline is one of the supported knots.")])
    assert "bowline" in str(evidence)
    assert evidence.verdict == "uncertain"


def changelog(note):
    releases = [f"## 1.{minor}\n\n### Fixed\n\n- Leak number {minor}.\n- {note}" for minor in range(7, 0, -1)]
    return Page(url="https://boat.example/changes", title="Changelog", markdown="\n\n".join(releases))


def test_the_changes_between_two_versions_are_those_releases_whole():
    evidence = select("What changed between 1.2 and 1.5?", [changelog("A rattle.")])
    passage = evidence.sources[0].passages[0]
    assert [minor for minor in range(1, 8) if f"- Leak number {minor}." in passage.text] == [3, 4, 5]
    assert evidence.verdict == "answered"


def test_releases_that_do_not_fit_are_not_answered():
    evidence = select("What changed between 1.2 and 1.5?", [changelog(DETAIL * 5)])
    assert evidence.verdict == "partial"
    assert "Left out: details of the 3 sections" in str(evidence)
