"""Language tags as they are written."""

from citelode.core.language_tags import parse_language_tag


def test_a_tag_gets_its_usual_spelling():
    written = ["EN_us.UTF-8", "zh-hant-tw", "es-419", "de-DE-1996", "fr, en"]
    assert [str(parse_language_tag(tag)) for tag in written] == ["en-US", "zh-Hant-TW", "es-419", "de-DE", "fr"]


def test_other_words_are_no_tags():
    assert parse_language_tag("fr, en", exact=True) is None
