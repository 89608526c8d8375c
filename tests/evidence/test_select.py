"""What `select` finds, with the real reranker."""

import dataclasses
import datetime
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from citelode import Page, Settings, UsageError, select
from citelode.evidence.pack.options import PackOptions
from citelode.evidence.select import loaders_for, scorers_of
from citelode.evidence.selection import Selection
from citelode.inference.models import Models

KEYWORDS = Settings(reranker="none")
FILLER = [
    "The harbour office sells postcards and keeps a list of lost umbrellas.",
    "Gulls nest on the old crane from April until late summer.",
    "A bakery on the quay is known for its rye bread and almond buns.",
    "Fishing nets are mended in the long shed behind the church.",
    "The museum shows ship models built by retired sailors.",
    "Cyclists may leave their bicycles in the rack by the fountain.",
]
LIGHTHOUSE = "The Skarvik lighthouse is 47 metres tall and was first lit in 1871."
QUESTION = "How tall is the Skarvik lighthouse?"


def page(name, *blocks, **fields):
    padding = [f"## Notice {number}\n\n{line}" for number, line in enumerate(FILLER)]
    markdown = "\n\n".join([*padding[:3], "## Details", *blocks, *padding[3:]])
    return Page(**{"url": f"https://{name}.example/", "title": name.title(), "markdown": markdown} | fields)


@pytest.fixture(scope="module")
def scorers():
    models = Models(Settings.from_environment())
    for loader in loaders_for(Selection(QUESTION).queries, models):
        loader.wait()
    yield scorers_of(models)


@pytest.fixture
def pack(scorers):
    def pack(question, pages, more_queries=(), **options):
        selection = Selection(question, more_queries)
        for rank, one in enumerate(pages):
            selection.add(one, rank)
        return selection.pack(selection.assess(scorers), PackOptions(**options))

    return pack


@pytest.fixture(params=["reranker", "keywords"])
def settings(request):
    return KEYWORDS if request.param == "keywords" else Settings.from_environment()


def test_the_answer_comes_first_under_its_source(settings):
    pages = [page("town"), page("coast", LIGHTHOUSE, date=datetime.date(2024, 5, 6))]
    evidence = select(QUESTION, pages, 600, settings=settings)
    assert str(evidence).startswith(f"[1] Coast · 2024-05-06 · https://coast.example/\n> # Details\n> {LIGHTHOUSE}\n")
    assert evidence.reranked == (settings is not KEYWORDS)
    assert evidence.notes == ()
    assert str(evidence).endswith(f" chars from 2 pages, ~{evidence.tokens} tokens")


def test_the_reranker_finds_an_answer_in_other_words():
    pages = [
        page("shop", "A mug with a tall lighthouse on it is sold in Skarvik."),
        page("coast", "Skarvik's lighthouse stands 47 metres high."),
    ]
    assert select(QUESTION, pages, settings=KEYWORDS).sources[0].title == "Shop"
    assert select(QUESTION, pages).sources[0].title == "Coast"


def test_nothing_relevant_is_said_with_no_padding(settings):
    evidence = select("Which enzyme splits lactose?", [page("town"), page("coast", LIGHTHOUSE)], settings=settings)
    assert evidence.sources == ()
    assert evidence.verdict == "not_found"
    assert str(evidence).startswith("Not found: ")


def test_the_output_stops_when_the_rest_is_irrelevant():
    assert not any(line in str(select(QUESTION, [page("coast", LIGHTHOUSE), page("town")])) for line in FILLER)


def test_a_fact_is_given_once_but_a_disagreement_twice(settings):
    copies = [
        page(f"copy{number}", LIGHTHOUSE.replace("is 47", f"is {word} 47")) for number, word in enumerate(["", "a"])
    ]
    other = page("other", "The Skarvik lighthouse is 52 metres tall and was first lit in 1871.")
    text = str(select(QUESTION, [*copies, page("third", LIGHTHOUSE), other], settings=settings))
    assert (text.count("47 metres"), text.count("52 metres")) == (1, 1)


def test_keyword_spam_is_dropped(settings):
    spam = page("spam", "Skarvik lighthouse tall, best lighthouse, cheap lighthouse, lighthouse height. " * 4)
    evidence = select(QUESTION, [spam, page("coast", LIGHTHOUSE)], settings=settings)
    assert "cheap lighthouse" not in str(evidence)
    assert LIGHTHOUSE in str(evidence)


def test_what_another_wording_asks_is_covered_too(pack):
    towers = [f"The Skarvik lighthouse has {n} tall windows on floor {n}, and a tall door." for n in range(2, 20)]
    pages = [page("coast", LIGHTHOUSE, *towers), page("boats", "The ferry leaves every day at 07:40 from pier two.")]
    text = str(pack(QUESTION, pages, ["ferry departure time"], max_chars=700))
    assert "lighthouse" in text
    assert "07:40" in text


@pytest.mark.parametrize(
    "question, answer, other",
    [
        (
            "Wie hoch sind die Leuchttürme?",
            "Der Leuchtturm ist 47 Meter hoch.",
            "Das Brot und die Butter sind auf dem Tisch.",
        ),
        ("Какова высота маяка?", "Высотой маяк достигает 47 метров.", "В пекарне продают ржаной хлеб."),
        ("灯塔有多高", "这座灯塔高47米，建于十九世纪。", "码头的面包店出售黑麦面包。"),
        ("灯台の高さは", "この灯台の高さは47メートルです。", "港のパン屋はライ麦パンで有名です。"),
        ("كم ارتفاع المنارة؟", "يبلغ ارتفاع منارة الميناء 47 مترا.", "يبيع المخبز خبز الجاودار كل صباح."),
        ("ประภาคารสูงเท่าไร", "ประภาคารแห่งนี้สูง 47 เมตร", "ร้านขนมปังเปิดทุกวัน"),
    ],
)
def test_other_languages(question, answer, other):
    evidence = select(question, [Page(markdown=other), Page(markdown=answer)])
    assert evidence.sources[0].passages[0].text == answer
    assert evidence.reranked
    assert evidence.notes == ()


def test_newest_first_with_undated_pages_last():
    dates = {"old": datetime.date(2019, 1, 1), "undated": None, "new": datetime.date(2024, 1, 1)}
    pages = [
        page(name, f"In survey {number} the Skarvik lighthouse was {40 + number} metres tall.", date=date)
        for number, (name, date) in enumerate(dates.items())
    ]
    assert [source.title for source in select(QUESTION, pages, order="newest").sources] == ["New", "Old", "Undated"]


def test_limits_on_excerpts(pack):
    sections = [f"## Survey {n}\n\nIn {1900 + n} the Skarvik lighthouse was {40 + n} metres tall." for n in range(8)]
    addresses = ["https://a.coast.org/", "https://b.coast.org/", "https://other.org/"]
    pages = [Page(url=url, markdown="\n\n".join(sections[at::3])) for at, url in enumerate(addresses)]

    def passages(**limits):
        sources = pack(QUESTION, pages, max_chars=4000, **limits).sources
        return sorted(source.url[-9:] for source in sources for _ in source.passages)

    assert len(passages()) == 8
    assert passages(per_site=1) == ["oast.org/", "ther.org/"]
    assert len(passages(max_excerpts=3)) == 3


def test_the_verdict_needs_the_answer_and_not_only_the_subject(scorers):
    selection = Selection(QUESTION)
    assert selection.assess(scorers).judgement.verdict == "not_found"
    selection.add(page("town", "Skarvik is a popular place for weddings and picnics."), 0)
    assert selection.assess(scorers).judgement.verdict != "answered"
    selection.add(page("coast", LIGHTHOUSE), 1)
    assert selection.assess(scorers).judgement.verdict == "answered"


def test_asking_again_scores_only_what_is_new(scorers):
    seen = []

    class Watched(type(scorers.reranker)):
        def score(self, question, passages):
            seen.extend(passages)
            return scorers.reranker.score(question, passages)

    watched = dataclasses.replace(scorers, reranker=Watched(scorers.reranker.loader))
    selection = Selection(QUESTION)
    for rank, name in enumerate(["town", "coast", "bay"]):
        selection.add(page(name, LIGHTHOUSE), rank)
        selection.assess(watched)
    assert len(seen) == len(set(seen)) == 3 * (len(FILLER) + 1)


def test_the_order_of_arrival_changes_nothing(scorers):
    pages = [page(f"site{n}", f"Survey {n} found the Skarvik lighthouse {40 + n} metres tall.") for n in range(8)]
    selection = Selection(QUESTION)

    def arrive(rank):
        selection.add(pages[rank], rank)
        selection.assess(scorers)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(arrive, reversed(range(8))))
    assert selection.pack(selection.assess(scorers, 900), PackOptions(max_chars=900)) == select(QUESTION, pages, 900)


def test_notes_give_way_to_evidence(pack):
    notes = [f"https://slow{number}.example/{'page/' * 20} could not be read: too slow" for number in range(30)]
    text = str(pack(QUESTION, [page("coast", LIGHTHOUSE)], max_chars=600, notes=notes, provider="searxng"))
    assert len(text) <= 600
    assert LIGHTHOUSE in text
    assert "Note: https://slow0.example/" in text
    assert "Note: and 29 more\n" in text
    assert text.endswith(", via searxng")


def test_json_holds_spans_links_and_the_snippet_mark():
    snippet = Page(url="https://user:secret@coast.example/a", title="Coast", markdown=LIGHTHOUSE, kind="snippet")
    evidence = select(QUESTION, [snippet])
    (source,) = json.loads(json.dumps(evidence.to_dict()))["sources"]
    assert source["snippet"]
    assert source["passages"][0]["spans"] == [[0, len(LIGHTHOUSE)]]
    assert source["passages"][0]["link"] == (
        "https://coast.example/a#:~:text=The%20Skarvik%20lighthouse%20is%2047,was%20first%20lit%20in%201871."
    )
    assert str(evidence).startswith("[1] Coast · snippet only · https://coast.example/a\n")


@pytest.mark.parametrize(
    "arguments, named",
    [
        ({"question": " \n"}, "question"),
        ({"question": None}, "question"),
        ({"pages": "text"}, "pages"),
        ({"pages": ["text"]}, "pages"),
        ({"pages": Page()}, "pages"),
        ({"pages": [Page(markdown=b"text")]}, "markdown"),
        ({"pages": [Page(markdown="text", date="2024-01-01")]}, "date"),
        ({"max_chars": 0}, "max_chars"),
        ({"max_chars": "many"}, "max_chars"),
        ({"order": "oldest"}, "order"),
    ],
)
def test_bad_arguments_are_named(arguments, named):
    with pytest.raises(UsageError, match=named):
        select(**{"question": "tides", "pages": [], "settings": KEYWORDS} | arguments)


def test_pages_may_lack_an_address_and_a_title():
    assert str(select(QUESTION, [Page(url=None, title=None, markdown=LIGHTHOUSE)])).startswith("[1] Untitled\n> The")
