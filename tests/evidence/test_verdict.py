"""A miss is admitted on the first line, with what to try."""

import pytest

from citelode import Page, Settings, select

SETTINGS = Page(
    url="https://boat.example/settings",
    title="Settings",
    markdown="`pump_ratio`\n: How much of each cycle the pump may run. The default is 0.9.\n\n"
    "`horn_delay`\n: Seconds before the horn sounds. The default is 30.",
)
HISTORY = Page(url="https://boat.example/history", markdown="The yard was founded in 1871, and it is still there.")


@pytest.fixture(params=["models", "keywords"])
def settings(request):
    return Settings(reranker="none") if request.param == "keywords" else Settings.from_environment()


def test_an_answer_has_no_warning(settings):
    evidence = select("What is the default of horn_delay?", [SETTINGS, HISTORY], settings=settings)
    assert (evidence.verdict, evidence.missing_terms) == ("answered", ())
    assert str(evidence).startswith("[1] Settings")


@pytest.mark.parametrize("name", ["pump_delay", "--pump-delay", "pumpDelay", "horn.volume"])
def test_another_settings_default_is_not_passed_off_as_the_answer(settings, name):
    evidence = select(f"What is the default of {name}?", [SETTINGS, HISTORY], settings=settings)
    assert evidence.verdict != "answered"
    assert f"`{name}` is in none of the 2 pages" in str(evidence).splitlines()[0]
    assert (evidence.to_dict()["verdict"], evidence.to_dict()["missing_terms"]) == (evidence.verdict, [name])


def test_a_common_word_is_no_missing_term_but_a_name_is():
    assert select("How long before the horn makes a noise on a Wavecrest?", [SETTINGS]).missing_terms == ("Wavecrest",)


def test_an_escaped_identifier_is_not_missing():
    page = Page(markdown="The default of horn\\_delay is 30.")
    assert select("What is the default of horn_delay?", [page]).missing_terms == ()


def test_pages_in_another_language_are_named_as_the_cause():
    evidence = select("Wie lange dauert es, bis das Horn ertönt?", [SETTINGS, HISTORY])
    assert evidence.verdict != "answered"
    assert str(evidence).splitlines()[0].endswith(": these pages are in English: give `expect` in English.")


def test_a_budget_too_small_for_any_passage_says_so():
    assert str(select("What is the default of horn_delay?", [SETTINGS], 100)).startswith("Uncertain: no passage fits")


def test_a_member_of_another_owner_does_not_stand_in_but_a_users_own_variable_may():
    members = [f"`Boat.{name}()`\n: Makes the boat {name}." for name in ("row", "sail", "moor", "turn", "stop")]
    page = Page(markdown="\n\n".join([*members, "`Gull.dive()`\n: Makes the gull dive."]))
    assert select("What does Boat.dive do?", [page]).missing_terms == ("Boat.dive",)
    assert select("What does mine.dive do?", [page]).missing_terms == ()


def test_a_pasted_error_gets_the_passage_on_the_one_name_that_the_pages_know(settings):
    evidence = select("OSError: bad seek with horn_delay", [SETTINGS, HISTORY], settings=settings)
    assert (evidence.verdict, evidence.missing_terms) == ("uncertain", ("OSError",))
    assert "Seconds before the horn sounds" in str(evidence)


def test_a_rare_word_of_the_askers_own_is_not_taken_for_a_wrong_name():
    first_line = str(select("stop the pump discombobulating", [SETTINGS])).splitlines()[0]
    assert first_line.endswith("`discombobulating` is not in the page. Try other words or sources.")
