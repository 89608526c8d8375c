"""Which releases a question about changes needs."""

import pytest

from citelode.core.markdown import headings
from citelode.core.releases import asks_for_releases, releases_in

VERSIONS = ["3.0.0", "2.10.0", "2.9.1", "2.9.0", "2.2.0", "1.0"]


def asked(question, titles):
    text = "# Changes up to 2.10\n\n" + "".join(f"## {title}\n\n### Since 2.9.0\n\nNotes.\n\n" for title in titles)
    return [heading.title for heading in releases_in(question, headings(text)) if asks_for_releases(question)]


@pytest.mark.parametrize("form", ["{}", "v{} (2024-01-02)", "Tidekit {}", "[{}] - 2024-01-02", "{} March 3, 2024"])
@pytest.mark.parametrize(
    ("question", "versions"),
    [
        ("What changed between 2.2.0 and 2.10.0?", ["2.10.0", "2.9.1", "2.9.0"]),
        ("breaking changes when upgrading from Tidekit 2.9 to Tidekit version 3", ["3.0.0", "2.10.0", "2.9.1"]),
        ("What is new since v2.9.1?", ["3.0.0", "2.10.0"]),
        ("Does it run on 2.2 and 2.10?", []),
        ("What changed in 2.9.1?", []),
    ],
)
def test_the_releases_after_the_older_version_up_to_the_newer(form, question, versions):
    assert asked(question, map(form.format, VERSIONS)) == list(map(form.format, versions))


def test_numbered_sections_are_no_releases():
    text = "## 2.3 Installing\n\na\n\n## 2.4. Running\n\nb"
    assert releases_in("What changed between 2.2 and 2.5?", headings(text)) == []
