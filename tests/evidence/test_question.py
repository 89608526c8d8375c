"""What a question is taken to ask."""

import pytest

from citelode import Page, select
from citelode.evidence.languages import language_of_question
from citelode.evidence.question import Question


@pytest.mark.parametrize(
    "question, language",
    [
        ("La La Land director", "en"),
        ("la la land director", "en"),
        ("Las Vegas to Los Angeles by train", "en"),
        ("des moines la quinta hotel", "en"),
        ("café au lait recipe", "en"),
        ("Die Hard cast", "en"),
        ("What does 東京 mean in the name of the city?", "en"),
        ("¿Quién dirigió La La Land?", "es"),
        ("Wie hoch ist der Turm?", "de"),
        ("git 如何只克隆最近的提交", "zh"),
        ("灯台の高さは", "ja"),
    ],
)
def test_language(question, language):
    assert language_of_question(question) == language


def test_a_title_of_foreign_words_is_ranked_as_english():
    evidence = select("La La Land director", [Page(markdown="La La Land was directed by a young man from Providence.")])
    assert (evidence.reranked, evidence.verdict) == (True, "answered")


@pytest.mark.parametrize(
    "question, intent",
    [
        ("What are the steps to replace an impeller?", "list"),
        ("Which knots can I use on a wet rope?", "list"),
        ("Why does the pump stall?", "explanation"),
        ("How do I drain the bilge?", "method"),
        ("What is the default of pump_ratio?", "fact"),
        ("drain bilge", "other"),
        ("PumpError: the impeller is blocked", "error"),
        ("fatal: no such berth, what now?", "error"),
        ("Which error does a blocked pump raise?", "fact"),
        ("I get a blocked impeller on start", "error"),
        ("getting E41 from the pump", "error"),
        ("The pump hums, and I got no water", "error"),
        ("How do I get water out of the bilge?", "method"),
        ("Where can I get all the charts?", "list"),
        ("steps for getting the mast down", "list"),
        ("getting started with the pump", "other"),
    ],
)
def test_intent(question, intent):
    assert Question.of(question).query.intent == intent
