"""One question with the caller's help: a guess steers the ranking, and is never evidence."""

import random

import pytest
from evidence.manual import PAGES

from citelode import Page, Settings, select
from support.documents import FACT, QUESTION, article
from support.listing import listing

KEYWORDS = Settings(reranker="none")
# So much text with the question's words that the answer, which has none of them, stays out of the pool.
CHATTER = Page(
    url="https://forum.example/ferryman",
    title="Ferryman forum",
    markdown="\n\n".join(
        f"## Thread {number}\n\nMy memory of the leak in cabin {number} is that Ferryman staff did contain it."
        for number in range(80)
    ),
)


@pytest.fixture(params=["reranker", "keywords"])
def settings(request):
    return KEYWORDS if request.param == "keywords" else Settings.from_environment()


def best_text(evidence):
    return evidence.sources[0].passages[0].text


def test_a_guess_finds_an_answer_that_has_none_of_the_questions_words(settings):
    question, pages = "recycle Ferryman to contain a memory leak", [CHATTER, *PAGES]
    guess = "To contain leaks, a worker process is replaced after serving a number of requests"
    assert "worker_quota" not in str(select(question, pages, 700, settings=settings))
    assert "worker_quota" in str(select(question, pages, 700, expect=guess, settings=settings))


@pytest.mark.parametrize(
    "guess",
    [
        "An idle connection is closed after 8 seconds by default",  # the value of another setting
        "keepalive_timeout closes an idle connection after 60 seconds",
        "The logs are rotated at midnight",
    ],
)
def test_the_page_is_quoted_where_the_guess_is_false_old_or_beside_the_point(guess, settings):
    question = "After how many seconds without traffic does Ferryman close a connection?"
    evidence = select(question, PAGES, 600, expect=guess, settings=settings)
    assert "The default is 75." in best_text(evidence)
    assert evidence.verdict == "answered" or settings is KEYWORDS  # which have less to be sure by
    assert evidence.missing_terms == ()
    assert "keepalive_timeout" not in str(evidence)


@pytest.mark.parametrize(
    "question",
    ["How do I send Ferryman's metrics to a dashboard?", "Are sessions kept in a database?", "license fee per seat"],
)
def test_text_that_fits_only_the_guess_does_not_answer(question, settings):
    guess = "The logs are rotated at midnight, and the last few are kept"
    assert select(question, PAGES, expect=guess, settings=settings).verdict != "answered"


@pytest.mark.parametrize("question", ["shrink what goes over the wire", "use a brotliLike codec"])
def test_text_that_fits_only_the_guess_is_still_shown(question, settings):
    evidence = select(question, PAGES, expect="The algorithm that compresses replies", settings=settings)
    assert evidence.verdict == "uncertain"
    assert "squeeze" in str(evidence)


@pytest.mark.parametrize(
    "question, guess, answer",
    [
        ("Wie groß darf der Inhalt einer Anfrage sein?", "The largest request body in megabytes", "default is 16"),
        ("ログは何世代保存されますか？", "The logs are rotated, and the last ones are kept", "last nine"),
    ],
)
def test_a_guess_bridges_languages(question, guess, answer, settings):
    evidence = select(question, PAGES, 600, expect=guess, settings=settings)
    assert answer in best_text(evidence)
    # Only the embedder can tell that the guess is about the question.
    assert (evidence.verdict == "answered") == (settings is not KEYWORDS)


def test_a_guess_in_another_language_that_is_beside_the_point_does_not_answer():
    guess = "The logs are rotated at midnight, and the last ones are kept"
    assert select("Wie viel kostet eine Lizenz für die Firma?", PAGES, expect=guess).verdict != "answered"


def test_an_english_question_reaches_pages_in_the_language_of_its_guess():
    texts = ["Die Fähre nach Skarvik legt jeden Morgen um 7:40 Uhr ab.", "Das Brot und die Butter sind auf dem Tisch."]
    pages = [Page(markdown=text, language="de") for text in texts]
    evidence = select("When does the ferry leave?", pages, expect="Die Fähre legt jeden Tag um diese Uhrzeit ab")
    assert (best_text(evidence), evidence.verdict) == (texts[0], "answered")


@pytest.fixture
def manual(tmp_path):
    for number, page in enumerate(PAGES):
        (tmp_path / f"{number}.md").write_text(f"# {page.title}\n\n{page.markdown}", encoding="utf-8")
    return [str(path) for path in tmp_path.glob("*.md")]


@pytest.mark.anyio
async def test_another_wording_does_not_hide_that_the_question_has_no_answer(web, manual):
    others = ["Where is the access log of Ferryman written?"]
    evidence = await web.deep_search("How do I send metrics to a dashboard?", urls=manual, more_queries=others)
    assert evidence.verdict != "answered"
    assert "access.log" in str(evidence)


@pytest.mark.anyio
@pytest.mark.parametrize("place", [5, 8])
async def test_every_one_of_more_queries_is_ranked(web, tmp_path, place):
    towers = "\n\n".join(f"## Tower {n}\n\nThe lighthouse on cape {n} is {30 + n} metres tall." for n in range(60))
    (tmp_path / "coast.md").write_text(f"{towers}\n\n## Food\n\nThe bakery opens at 05:30.", encoding="utf-8")
    others = [f"height of the lighthouse on cape {number}" for number in range(9)]
    others[place] = "when the bakery opens"
    evidence = await web.deep_search("How tall is the lighthouse?", urls=[str(tmp_path)], more_queries=others)
    assert "05:30" in str(evidence)


@pytest.mark.anyio
async def test_no_provider_or_site_sees_the_guess(connect, serve, site):
    searxng = serve(listing([{"url": site.add("/ridge", article())}]))
    web = connect(searxng_urls=searxng.url)
    for question in (QUESTION, "Who repairs the gutters?"):
        evidence = await web.deep_search(question, expect="The quetzal dome measures some metres")
        assert "quetzal" not in str(evidence)
    assert FACT in str(await web.read(f"{site.url}/ridge", query=QUESTION, expect="The quetzal dome measures"))
    assert searxng.requests
    assert "quetzal" not in repr([*searxng.requests, *site.requests])


@pytest.mark.parametrize(
    "typed, meant", [("rotaded", "rotated"), ("midnihgt", "midnight"), ("rottated", "rotated"), ("midnigt", "midnight")]
)
def test_a_typo_matches_and_is_reported(typed, meant, settings):
    evidence = select("Are the logs rotated at midnight?".replace(meant, typed), PAGES, settings=settings)
    assert (evidence.verdict, evidence.missing_terms) == ("answered", ())
    assert f"Note: read `{typed}` as `{meant}`" in str(evidence)


@pytest.mark.parametrize("asked", ["idle_cutof", "--attch", "status 414", "SIGHUB", "xzip", "gzip2", "the horse"])
def test_a_number_an_identifier_or_a_real_word_is_never_taken_for_a_typo(asked, settings):
    pages = [*PAGES, Page(markdown="The house is by the quay.")]
    assert select(f"What does {asked} do in Ferryman?", pages, settings=settings).notes == ()


@pytest.mark.parametrize("question", ["what is its default?", "What is the default value?", "how do I stop it"])
def test_a_question_with_no_subject_is_not_answered(question, settings):
    evidence = select(question, PAGES, expect="The default is a number of seconds", settings=settings)
    assert evidence.verdict != "answered"
    assert "does not say what it is about" in str(evidence).splitlines()[0]


def rows_of_a_price_list(seed):
    generator = random.Random(seed)
    rows = [
        f"| SKU{number} | Widget {generator.choice('ABC')} | {generator.randrange(900)}.50 |" for number in range(3000)
    ]
    # These have the question's other word too, which the row that is asked for lacks.
    rows[::50] = [row.replace("Widget", "Price tag SKU") for row in rows[::50]]
    return "| Item | Name | Amount |\n|---|---|---|\n" + "\n".join(rows)


@pytest.mark.parametrize(
    "question, markdown, wanted",
    [
        ("Price of SKU2983?", rows_of_a_price_list(1), "| SKU2983 |"),
        ("what is the price of sku1207", rows_of_a_price_list(2), "| SKU1207 |"),
        (
            "delivery status of order 70412",
            "\n".join(
                f"- {n}: {'delivery status of the order is late' if n % 9 == 0 else 'ok'}" for n in range(70000, 71000)
            ),
            "70412: ok",
        ),
        (
            "Who owns berth B-12?",
            "\n".join(f"- B-{n} {'berth, and the harbour owns it' if n > 119 else 'Lindqvist'}" for n in range(400)),
            "B-12 Lindqvist",
        ),
    ],
    ids=["code", "lower case", "number", "prefix of others"],
)
def test_the_one_row_with_the_exact_name_always_comes(question, markdown, wanted, settings):
    assert wanted in str(select(question, [Page(markdown=markdown)], 900, settings=settings))
