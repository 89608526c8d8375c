"""The tables in docs/providers.md match what the code declares. Run this file as a script to rewrite them."""

import re
from pathlib import Path

from citelode import Settings
from citelode.search.health import RESTS, in_words
from citelode.search.offer import NAMES, provider_named

PAGE = Path(__file__).parents[2] / "docs" / "providers.md"
PART = re.compile(r"(<!-- declared: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def capabilities():
    yield "Provider", "Needs", "Types", "Its own filters", "Pages", "Longest query", "Default pace"
    for each in map(provider_named, NAMES):
        needs = ", ".join(f"`{Settings.variables(name)[0]}`" for name in each.needs)
        pace = each.pace and f"1 in {each.pace.interval:g} s" + f", {each.pace.burst} at once" * (each.pace.burst > 1)
        yield (
            f"{each.title} (`{each.name}`)",
            needs or "nothing",
            ", ".join(each.types),
            ", ".join(each.filters),
            each.paging + f", up to {each.last_page}" * bool(each.last_page),
            f"{each.most_chars:,} characters, {each.most_words} words",
            pace or "none",
        )


def rests():
    yield "Kind", "First rest", "Longest rest", "Asked as a last resort"
    for kind, rest in RESTS.items():
        yield f"`{kind}`", in_words(rest.seconds), in_words(rest.longest), "no" if rest.firm else "yes"


def rewritten(text):
    def table(found):
        header, *rows = {"capabilities": capabilities, "rests": rests}[found[2]]()
        lines = (f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))
        return found[1] + "".join(lines) + found[3]

    text, count = PART.subn(table, text)
    assert count == 2
    return text


def test_the_tables_are_current():
    text = PAGE.read_text(encoding="utf-8")
    assert rewritten(text) == text, "run tests/search/test_tables.py as a script"


if __name__ == "__main__":
    PAGE.write_text(rewritten(PAGE.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
