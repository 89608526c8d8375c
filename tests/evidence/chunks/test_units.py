"""Code, steps, definitions and rows come whole, or with a line that says what is missing."""

import re

import pytest

from citelode import Page, Settings, select
from citelode.search.results import TEXT_GAP

KEYWORDS = Settings(reranker="none")
WEATHER = "\n\n".join(f"Paragraph {number} tells of gulls, nets and the weather on the quay." for number in range(12))
DETAIL = "Take care here, as the old fittings are brittle and spares are hard to come by. "
STEPS = [
    "Stop the engine.",
    "Close both seacocks.",
    "Copy the old settings to a card.",
    "Lift the impeller out of its housing.",
    "Grease the new one.",
    "Open the seacocks again.",
]


def ask(question, markdown, max_chars=None):
    text = f"{WEATHER}\n\n## Manual\n\n{markdown}\n\n## Other\n\n{WEATHER}"
    return select(question, [Page(url="https://boat.example/", markdown=text)], max_chars, settings=KEYWORDS)


def best(question, markdown, max_chars=None):
    return ask(question, markdown, max_chars).sources[0].passages[0]


def numbered(steps, detail=""):
    return "\n".join(f"{number}. {step} {detail}".strip() for number, step in enumerate(steps, 1))


@pytest.mark.parametrize("max_chars", [None, 20_000])
def test_a_procedure_has_all_its_steps_although_only_one_matches(max_chars):
    steps = numbered(STEPS, DETAIL * 5)
    passage = best("steps to lift the impeller", f"Go about it like this:\n\n{steps}", max_chars)
    assert f"Go about it like this:\n{steps}" in passage.text
    assert passage.omitted == ""


def test_a_procedure_too_long_for_the_budget_comes_as_its_outline():
    evidence = ask("steps to lift the impeller", numbered(STEPS, DETAIL * 8), 900)
    text = str(evidence)
    assert all(f"> {number}. {step}" in text for number, step in enumerate(STEPS, 1))
    assert '\nLeft out: details of 6 of the 6 numbered items. Get it with read_page section="Manual"\n' in text


def test_steps_that_code_interrupts_are_still_one_list():
    steps = "\n\n".join(f"{n}. {step}\n\n```\nboatctl step {n}\n```" for n, step in enumerate(STEPS, 1))
    text = best("lift the impeller", steps, 700).text
    assert text.startswith("1. Stop the engine.")
    assert "6. Open the seacocks again." in text


def test_a_nested_item_keeps_its_parents():
    others = "\n".join(f"- Boat {number} needs nothing. {DETAIL * 3}" for number in range(12))
    nested = f"- Only on a spare boat. {DETAIL * 6}\n  - When it is ashore. {DETAIL * 6}\n    - Run `scuttle --all`."
    lines = best("scuttle", f"{others}\n{nested}\n{others}", 360).text.split("\n")
    assert lines[0].startswith("- Only on a spare boat.")
    assert lines[1].startswith("  - When it is ashore.")
    assert lines[2].startswith("    - Run `scuttle --all`.")


def test_the_one_function_that_fits_is_whole_and_no_other_has_holes():
    def function(name):
        body = "\n\n".join(f"    {name}_{n} = measure({n})\n    log(bilge, {name}_{n})" for n in range(16))
        return f"def {name}(bilge):\n{body}\n    return bilge"

    markdown = "\n\n".join(f"To {name} it:\n\n```py\n{function(name)}\n```" for name in ("fill", "drain", "sound"))
    evidence = ask("drain the bilge", markdown, 2000)
    (passage,) = evidence.sources[0].passages
    assert f"To drain it:\n```py\n{function('drain')}\n```" in passage.text
    assert passage.text.count("```py") == 1


def test_of_a_long_file_the_function_comes_whole_and_the_cut_is_named():
    functions = [f"def valve_{n}():\n    first = open({n})\n\n    return shut(first)" for n in range(300)]
    functions[150] = wanted = "def drain_bilge():\n" + "\n\n".join(f"    pump({n}, 'slowly')" for n in range(30))
    passage = best("drain bilge", "```py\n" + "\n\n\n".join(functions) + "\n```")
    assert wanted in passage.text
    assert passage.omitted.endswith("lines of code")


@pytest.mark.parametrize(
    "entry",
    [
        "`{name}`\n: {about}\n\n  {detail}\n\n  Default: {value}",
        "- `{name}` {about}\n\n  {detail}\n\n  Default: {value}",
        "**{name}**\n\n{about}\n\n{detail}\n\nDefault: {value}",
        "***{name}***\n\n{about}\n\n{detail}\n\nDefault: {value}",
    ],
)
def test_a_value_comes_with_the_name_of_its_option(entry):
    entries = [
        entry.format(name=name, about="Sets a wait.", detail=DETAIL * 8, value=value)
        for name, value in [("mooring", 10), ("hornDelay", 30000), ("anchor", 20)]
    ]
    text = best("default 30000", "\n\n".join(entries), 320).text
    assert re.search(r"hornDelay[^`]*`?[^`]*Default: 30000", text)


def test_a_question_for_a_list_gets_all_of_it_and_one_for_a_fact_gets_its_row():
    rows = [f"| knot{number} | Holds {number} tonnes when wet, and rather more when dry |" for number in range(40)]
    rows[20] = "| bowline | Makes a loop |"
    table = "| Knot | Use |\n|---|---|\n" + "\n".join(rows)
    assert "\n".join(rows) in best("list all the knots such as bowline", table).text
    assert len(best("What does a bowline make?", table).text) < 600


def test_a_list_that_is_cut_says_how_much_is_missing():
    rows = "\n".join(f"| knot{number} | Holds {number} tonnes |" for number in range(400))
    passage = best("list all the knots", f"| Knot | Use |\n|---|---|\n{rows}", 600)
    assert passage.omitted.endswith(" of 400 entries")


def test_plain_text_with_a_paragraph_on_each_line_is_not_one_paragraph():
    text = WEATHER.replace("\n\n", "\n") * 3 + "\nThe keel weighs nine tonnes.\n" + WEATHER.replace("\n\n", "\n")
    passage = select("What does the keel weigh?", [Page(markdown=text)], settings=KEYWORDS).sources[0].passages[0]
    assert "The keel weighs nine tonnes." in passage.text.split("\n")


def test_no_passage_reaches_across_a_gap_in_a_providers_text():
    page = Page(markdown=f"\n\n{TEXT_GAP}\n\n".join(["To drain the bilge:", "Gulls nest here.", "The bilge is deep."]))
    passages = select("drain the bilge", [page], 2000, settings=KEYWORDS).sources[0].passages
    assert {"To drain the bilge:", "The bilge is deep."} <= {passage.text for passage in passages}


def test_a_list_whose_items_are_subsections_comes_as_their_openings():
    kinds = {"Bowline": "Makes a loop.", "Hitch": "Holds to a post.", "Bend": "Joins two lines."}
    subsections = "\n\n".join(f"### {name}\n\n{use} {DETAIL * 30}" for name, use in kinds.items())
    text = str(ask("Which kinds of knot are there?", f"There are three kinds of knot.\n\n{subsections}"))
    assert all(f"{name}\n> {use}" in text for name, use in kinds.items())


@pytest.mark.parametrize("name", ["bilge_limit", "limit"])
@pytest.mark.parametrize("max_chars", [None, 600])
def test_an_option_under_a_bare_name_comes_with_that_name_and_its_fields(name, max_chars):
    def option(name, default, meaning):
        return f"{name}\n\nType: integer\n\nDefault: {default}\n\n{meaning} {DETAIL * 3}\n\n{DETAIL * 3}"

    others = [option(f"gull_{number}", number, "This sets the cry of a gull.") for number in range(8)]
    wanted = option(name, 20, "This is how much water the bilge may hold.")
    text = best("How much water may the bilge hold?", "\n\n".join([*others[:4], wanted, *others[4:]]), max_chars).text
    assert f"{name}\nType: integer\nDefault: 20\nThis is how much water the bilge may hold." in text
    assert not re.search(r"gull_\d\Z", text)


def test_an_errors_message_comes_with_the_remedy_that_follows_it():
    entry = (
        "You may see this:\n\n```\nPumpError: impeller blocked by weed\n```\n\n"
        "It happens in rivers.\n\nIt is worst in summer.\n\nTo cure it, run `boatctl flush`."
    )
    assert "boatctl flush" in best("PumpError: impeller blocked by weed", entry).text


def test_a_default_that_opens_its_section_comes_with_what_it_is_for():
    section = f"### horn_delay\n\nDefault: 30.\n\nSeconds to wait before it sounds. {DETAIL * 8}"
    assert "Default: 30.\nSeconds to wait before it sounds." in best("default of horn_delay", section, 500).text


def test_an_abbreviation_keeps_its_figure():
    text = (
        "The radio is built in and needs no licence. Its range in open water: Approx. 30 nautical miles or thereabouts."
    )
    assert "30 nautical miles" in best("range of the radio in open water", f"{text} {DETAIL * 8}", 330).text


def test_a_field_in_bold_is_no_heading_for_the_text_below_it():
    text = best("lift the impeller", f"**Source:** pump/manual\n\n{DETAIL * 6}\n\n{STEPS[3]}", 400).text
    assert STEPS[3] in text
    assert "Source" not in text
