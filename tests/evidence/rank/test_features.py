"""What ranking favours beyond the question's words."""

import pytest

from citelode import Page, Settings, select

KEYWORDS = Settings(reranker="none")
MANUAL = Page(url="https://boat.example/horn", title="Horn", markdown="The horn delay is set with a small brass screw.")


@pytest.mark.parametrize(
    "title, heading",
    [("Changelog", "Spring"), ("Boat release notes", "Spring"), ("What's new", "Spring"), ("Boat", "Version 2.1")],
)
def test_a_changelog_comes_after_the_manual_unless_the_question_is_about_changes(title, heading):
    text = f"## {heading}\n\nThe horn delay is set with a lever."
    pages = [Page(url="https://boat.example/log", title=f"{title} for the horn", markdown=text), MANUAL]
    assert select("How is the horn delay set?", pages, settings=KEYWORDS).sources[0].title == "Horn"
    assert select("Since when is the horn delay set?", pages, settings=KEYWORDS).sources[0].title != "Horn"


@pytest.mark.parametrize(
    "statement",
    [
        "The horn delay defaults to 30.",
        "| Setting | Default |\n|---|---|\n| horn delay | 30 |",
        "`horn(delay=30)`\n: Sounds it.",
    ],
)
def test_a_question_about_a_default_gets_the_text_that_states_it(statement):
    pages = [MANUAL, Page(url="https://boat.example/settings", title="Horn settings", markdown=statement)]
    assert "30" in select("horn delay out of the box", pages, settings=KEYWORDS).sources[0].passages[0].text


@pytest.mark.parametrize("heading", ["Timeouts · accepted", "Answer by kim · 2024-05-06 · maintainer"])
def test_only_a_sites_api_can_mark_a_post_as_accepted(heading):
    markdown = f"## Basics\n\nThe horn delay is set by a screw.\n\n## {heading}\n\nThe horn delay is set at the yard."
    evidence = select("How is the horn delay set?", [Page(markdown=markdown)], settings=KEYWORDS)
    plain = select("How is the horn delay set?", [Page(markdown=markdown.replace(" · ", " - "))], settings=KEYWORDS)
    assert [each.score for each in evidence.sources[0].passages] == [each.score for each in plain.sources[0].passages]


def test_a_post_that_the_api_marks_comes_first():
    markdown = "## One\n\nThe horn delay is set with a lever.\n\n## Two\n\nThe horn delay is set with a screw."
    thread = Page(markdown=markdown, post_roles=((0, "other"), (markdown.index("## Two"), "endorsed")))
    assert "screw" in select("How is the horn delay set?", [thread], settings=KEYWORDS).sources[0].passages[0].text
