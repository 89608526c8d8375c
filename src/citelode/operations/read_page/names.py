"""Which entries of a page a name may mean, and how surely."""

import enum
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from citelode.core.entries import Entry
from citelode.core.markdown import plain_title
from citelode.operations.read_page.titles import NUMBERED, VERSION, as_version, names_in, with_fewer_owners

_PATH_SEPARATOR = re.compile(" [>›] ")
_QUALIFIED = re.compile(r"(?:.*(?:\.|::))?(?P<owner>[^\W\d]\w*+)(?:\.|::|#|->)(?P<member>[^\W\d][\w!?]*+)")
_WORD = re.compile(r"\d++(?:\.\d++)*+|[^\W\d_]++")  # a number is whole, so that 1.4.0 is not 1.40
_JOINED_DIGITS = re.compile(r"(?<=\d) (?=\d)")
_MINOR_KINDS = ("label", "item")
"""A bold line or a list item may only mention what a term or a heading defines."""
_PLAIN_NAME = re.compile(r"[^<>=+*|!~^%]++")
"""In another, such as `operator+=`, punctuation tells it from its neighbours."""


class Fit(enum.IntEnum):
    """How well a name fits an entry, best first."""

    NAMED = 0
    """It is the title, or what the title defines: a function, an option, a number, a version."""
    LOOSELY_NAMED = 1
    """The same but for punctuation or a number's label, or it is the first word of a term, or a minor entry's name."""
    HELD = 2
    """The title holds it, as whole words."""
    BEGUN = 3
    """A word of the heading begins with it."""


class Doubts(NamedTuple):
    """What speaks against an entry, beside others that fit as well. The gravest is first, so that they sort."""

    is_minor: bool = False
    """It is only a bold line or a list item."""
    has_other_case: bool = False
    lacks_id: bool = False
    """Of two entries that show `os.open`, the one with that id is the one that the page links to."""
    nesting: int = 0
    """A heading comes before a term, and that before a term in its definition."""
    level: int = 0
    """For a number: chapter 2 comes before the second step of a procedure."""


class Match(NamedTuple):
    """An entry that a name may mean."""

    fit: Fit
    doubts: Doubts
    entry: Entry


def matches_of(name: str, entries: Sequence[Entry], ids: Mapping[int, list[str]], page_title: str) -> list[Match]:
    """The entries that fit `name` best, with the likeliest first. It may be a path, or a member with its class.

    `ids` has those of each entry, by its start.
    """
    name = plain_title(name.strip()).removesuffix("()") or name
    matches = list(_matches(name, entries, ids))
    *parents, own = _PATH_SEPARATOR.split(name)
    member = _QUALIFIED.fullmatch(name)
    is_unsettled = all(match.fit > Fit.NAMED for match in matches)
    if is_unsettled and parents:
        inside = [entry for entry in entries if _lies_under(entry.parents, parents)]
        inside = inside or [entry for entry in entries if _lies_under((page_title, *entry.parents), parents)]
        matches = list(_matches(own.rstrip("…") or own, inside, ids)) or matches
    elif is_unsettled and member:
        inside = _members_of(member["owner"], entries, page_title)
        matches = [match for match in _matches(member["member"], inside, ids) if match.fit < Fit.HELD] or matches
    matches.sort(key=lambda match: (match.fit, match.doubts))
    return [match for match in matches if match.fit == matches[0].fit]


def words_of(text: str) -> str:
    """A text without its case and punctuation. Each word has a space on either side."""
    return "".join(f" {word}" for word in _WORD.findall(text.casefold())) + " "


def _matches(name: str, entries: Sequence[Entry], ids: Mapping[int, list[str]]) -> Iterator[Match]:
    forms = _forms_of(name)
    # Most entries lack the name altogether, and are spared the look at their titles' parts.
    clue = max((*words_of(forms[-1]).split(), ""), key=len).partition(".")[0]
    for entry in entries:
        own_ids = ids.get(entry.start, [])
        if clue not in " ".join([*entry.titles, *own_ids]).casefold():
            continue
        names = {defined for title in entry.titles for defined in names_in(title)}
        names_in_ids = {each for anchor in own_ids for each in with_fewer_owners(anchor)}
        names |= names_in_ids
        fit = _fit(name, forms, entry, names)
        is_minor = entry.kind in _MINOR_KINDS
        if fit in (Fit.NAMED, Fit.LOOSELY_NAMED):
            level = entry.heading.level if entry.heading else len(entry.parents) + 1
            doubts = Doubts(
                is_minor,
                has_other_case=names.isdisjoint([name, *forms]),
                lacks_id="." in name and name not in names_in_ids,
                nesting=0 if entry.heading else entry.nesting + 1,
                level=level if forms[-1].isdigit() else 0,
            )
            yield Match(fit, doubts, entry)
        elif fit:
            yield Match(fit, Doubts(is_minor), entry)


def _fit(name: str, forms: list[str], entry: Entry, names: set[str]) -> Fit | None:
    folded = {each.casefold() for each in names}
    is_short_option = len(name) == 2 and name[0] == "-"  # -a is not -A
    if name in names or (forms[0].casefold() in folded and not is_short_option):
        return Fit.LOOSELY_NAMED if entry.kind in _MINOR_KINDS else Fit.NAMED
    if name.startswith("-") or not _letters(name):  # --prune is not the heading "Prune", nor --prune-late
        return None
    numbered = NUMBERED.match(entry.titles[0])
    has_other_label = numbered and numbered["label"]
    is_respelled = _PLAIN_NAME.fullmatch(name) and _letters(name) in map(_letters, names)
    is_first_word = not entry.heading and any(title.partition(" ")[0] == name for title in entry.titles)
    if is_respelled or is_first_word or (forms[-1].casefold() in folded and not has_other_label):
        return Fit.LOOSELY_NAMED
    title = entry.title.casefold()
    if re.search(rf"(?<![\w.-]){re.escape(name.casefold())}(?![\w-]|\.\w)", title) and not NUMBERED.fullmatch(name):
        return Fit.HELD
    if entry.heading and not any(map(str.isdigit, name)):
        # Chinese and Japanese have no spaces between words.
        begins_word = words_of(name).rstrip() in words_of(title) or (not name.isascii() and name.casefold() in title)
        return Fit.BEGUN if begins_word and "(" not in title else None
    return None


def _forms_of(name: str) -> list[str]:
    """The name as `names_in` would give it, and then, for "chapter 6", without its label."""
    version, numbered = VERSION.fullmatch(name), NUMBERED.fullmatch(name)
    if numbered and not numbered["rest"] and numbered["label"]:
        return [f"{numbered['label']} {numbered['number']}", numbered["number"]]
    if version:
        return [as_version(version[1])]
    return [numbered["number"] if numbered and not numbered["rest"] else name]


def _letters(name: str) -> str:
    return "".join(_JOINED_DIGITS.sub("_", words_of(name)).split())


def _lies_under(titles: Sequence[str], parents: list[str]) -> bool:
    """For `Parent > Child`, as a passage cites it. Titles may be shortened, and parents left out."""
    above = iter(titles)  # one iterator, so the parents must come in order
    return all(any(words_of(parent).rstrip() in words_of(title) for title in above) for parent in parents)


def _members_of(owner: str, entries: Sequence[Entry], page_title: str) -> list[Entry]:
    """The entries inside one that defines `owner`. Failing that, those under any title that has the word."""
    titles = {page_title, *(title for entry in entries for title in entry.parents)}
    holding = {title for title in titles if re.search(rf"\b{owner}\b", title)}
    owning = {title for title in holding if owner in names_in(title)} or holding
    return [entry for entry in entries if not owning.isdisjoint((page_title, *entry.parents))]
