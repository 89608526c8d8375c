"""The output stops when the question is answered, with the best first and nothing twice."""

from citelode import Page, select

QUESTION = "What is the default of pump_ratio?"
ANSWER = "`pump_ratio`\n: How much of each cycle the pump may run. The default is 0.9."
OPTIONS = [
    f"`{name}_{kind}`\n: Sets the {kind} of the {name}, which few boats need to change. The default is {number}."
    for number, (name, kind) in enumerate(
        (name, kind) for name in ("pump", "horn", "lamp", "winch") for kind in ("delay", "limit", "speed", "tone")
    )
]
MANUAL = Page(url="https://boat.example/options", title="Options", markdown="\n\n".join([*OPTIONS, ANSWER]))


def test_a_short_answer_is_short_unless_more_is_asked_for():
    short, long = select(QUESTION, [MANUAL]), select(QUESTION, [MANUAL], 6000)
    assert ANSWER in short.sources[0].passages[0].text
    assert len(str(short)) < 600
    assert len(str(long)) > 2 * len(str(short))


def test_the_best_passage_of_a_page_comes_first():
    early = "## Pumps\n\nA pump has a ratio, which has a default."
    page = Page(markdown=f"{early}\n\n## Lamps\n\nLamps burn oil.\n\n## Reference\n\n{ANSWER}")
    first, second, *_ = select(QUESTION, [page], 2000).sources[0].passages
    assert (first.headings, second.headings) == (("Reference",), ("Pumps",))
    assert first.score == 1 > second.score


def test_a_translation_is_not_quoted_beside_its_original():
    german = "`pump_ratio`\n: Wie viel von jedem Zyklus die Pumpe läuft. Der Standard (default) ist 0.9."
    pages = [
        Page(url="https://boat.example/de/", language="de", markdown=german),
        Page(url="https://boat.example/en/", markdown=ANSWER),
    ]
    assert [source.url for source in select(QUESTION, pages, 4000).sources] == ["https://boat.example/en/"]


def test_a_thread_gives_the_maintainers_post_under_its_author_and_not_every_echo():
    heading = "Comment by harbour-master-of-the-northern-isles · 2024-05-06 · maintainer · +12"
    echoes = [
        f"## Comment by sailor{n} · 2024-04-01\n\nIs there a fix for the pump stall yet? It has blocked us {n} weeks."
        for n in range(60)
    ]
    fix = f"## {heading}\n\nThe fix for the pump stall is to set `prime = true`."
    markdown = "\n\n".join([*echoes, fix])
    thread = Page(markdown=markdown, post_roles=((0, "other"), (markdown.index(fix), "endorsed")))
    text = str(select("fix for the pump stall", [thread]))
    assert f"[1] Untitled\n> # {heading}\n> The fix for" in text
    assert text.count("blocked us") <= 3
