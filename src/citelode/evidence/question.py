"""One question: its wordings, the caller's guess, and whether it is after a fact, a list, a method or a remedy."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self

from citelode.core.text import one_line
from citelode.evidence.languages import language_of_question
from citelode.evidence.terms import identifiers_in, names_in, terms_of

Intent = Literal["fact", "list", "method", "explanation", "error", "other"]

MAX_QUESTION_CHARS = 2000

_FIGURE = re.compile(
    r"\b(how (many|much|long|far|big|old|high|fast|large|often|heavy)|^when|(what|which) (year|date|day|age|version)"
    r"|percent\w*|price|costs?|size|number of|maximum|minimum"
    r"|wie ?viel\w*|wann|cuánt[oa]s?|cuándo|combien|quand|quant[oaie]s?|quando|сколько|когда|كم|متى)\b"
    r"|多[少大久长高远]|几",
    re.IGNORECASE,
)
_NEWS = re.compile(
    r"\b(latest|newest|recent(ly)?|current(ly)?|today|yesterday|news|(this|last) (week(end)?|month|year))\b",
    re.IGNORECASE,
)
_CHANGES = re.compile(
    r"\b(versions?|releas\w+|since|new|change[ds]|changelog|added|introduced|removed|deprecated|renamed|fixed"
    r"|upgrad\w+|migrat\w+|anymore|no longer|v?\d+\.\d+)\b",
    re.IGNORECASE,
)
_DEFAULT = re.compile(r"\b(defaults?|out of the box)\b", re.IGNORECASE)
_STEPS = re.compile(r"\b(steps|step.by.step|procedure|checklist|(what|which) order)\b", re.IGNORECASE)
_PLURAL = r"[\w-]{2,}[^\Wsui]s"
_NOT_A_NOUN = r"(?!(?:is|was|does|has|happens|did|do|can|should)\b)"
_AFTER_A_NOUN = "(can|do|does|are|must|may|did|and|of|come|exist)"
# The first pattern that matches decides.
_INTENTS: dict[Intent, re.Pattern[str]] = {
    "error": re.compile(
        r"(\w(?-i:Error|Exception|Warning)|\b(error|fatal|panic|warning|traceback))\b ?[:\[(]"
        r"|\b(i'm getting|i got|fails with|failed with|errno)\b"
        # These report an error only where they open a clause, unlike "how do I get" and "steps for getting".
        r"|(^|[.,;:] |\b(and|but|why do) )(i get|getting(?! started))\b",
        re.IGNORECASE,
    ),
    "list": re.compile(
        r"\b(steps|step.by.step|procedure|checklist|all (the|of the|possible|available)|list (of|all|the)|^list"
        r"|(what|which) order|in order\W*$|order of|(kinds|types|sorts|ways) (of|to)|each (one|of)"
        r"|(possible|allowed|valid|available|supported|accepted) \w+s|(be set to|choose from))\b"
        rf"|\b(what|which) ({_NOT_A_NOUN}[\w-]+ ){{0,2}}{_NOT_A_NOUN}{_PLURAL},? {_AFTER_A_NOUN}\b"
        rf"|\bwhat are (the )?([\w-]+ ){{0,3}}{_PLURAL}\b"
        r"|\b(modes|values|levels|options|codes|types)( and\b|\W*$)",
        re.IGNORECASE,
    ),
    "explanation": re.compile(
        r"\b(why|explain|describe|compare|comparison|vs|versus|differences?|differ|pros and cons|overview)\b"
        r"|^what (is|are) (an? )?[\w.+#-]+( [\w.+#-]+)?\W*$|\bwork\W*$|^(should|when should) ",
        re.IGNORECASE,
    ),
    "method": re.compile(
        r"\b(how (do|can|should|would) (i|we|you|one)|how to|examples?|show me|script|snippet|set ?up|i (want|need))\b",
        re.IGNORECASE,
    ),
    "fact": re.compile(
        r"\b(what|which|who|whom|whose|when|where|default|how (many|much|long|far|big|old|often|large))\b"
        r"|^(is|are|does|do|did|can|was)\b",
        re.IGNORECASE,
    ),
}

# A figure, with any unit that is joined to it. Digits inside a name, as in `sha256` or `utf-8`, are no figure.
_VALUE = re.compile(r"(?<![\w.-])v?\d[\w.,%]*")
_PRONOUN = re.compile(r"\b(its?|this|that|they|their|them|these|those)\b", re.IGNORECASE)
# What can be asked of anything, and so names nothing.
_ATTRIBUTE = re.compile(
    r"(allowed|default|limit|max|maximum|mean|min|minimum|option|possible|setting|type|used?|valid|value|work)s?"
)
_MAX_TERMS_ABOUT_A_PRONOUN = 2  # as in "is it thread safe?"; with more, the subject is probably among them


@dataclass(frozen=True, slots=True)
class RankingQuery:
    """One text that pages are ranked for: a question, another wording of it, or a guess at its answer."""

    text: str
    language: str
    terms: tuple[str, ...]
    identifiers: tuple[str, ...]
    names: tuple[str, ...]
    """The terms that must be spelled just so: identifiers, words with a capital or a digit, and long numbers."""
    intent: Intent
    wants_changes: bool
    wants_default: bool
    wants_figure: bool
    wants_news: bool
    wants_steps: bool

    @property
    def has_subject(self) -> bool:
        """Whether it says what it is about, which "what is its default?" does not."""
        unsaid = _MAX_TERMS_ABOUT_A_PRONOUN if _PRONOUN.search(self.text) else 0
        return bool(self.names) or sum(not _ATTRIBUTE.fullmatch(term) for term in self.terms) > unsaid


@dataclass(frozen=True, slots=True)
class Question:
    """One question, and all the help that the caller gave with it. Make one with `of`."""

    query: RankingQuery
    """As it was asked."""
    guess: RankingQuery | None = None
    """How the caller expects a page to put the answer. It steers the ranking, and is never evidence."""
    wordings: tuple[RankingQuery, ...] = ()
    subject: tuple[str, ...] = ()
    """Of a part of a request: the terms that set it apart from the others. A passage must be about one of them."""

    @classmethod
    def of(cls, text: str, *, expect: str = "", wordings: Sequence[str] = ()) -> Self:
        query = _query(text)
        # A remembered figure may be wrong, and would then favour a page that is wrong in the same way.
        guess = _query(_VALUE.sub(lambda value: value[0] if value[0] in text else "", expect))
        others = {other.text.lower(): other for other in map(_query, wordings) if other.terms}
        others.pop(query.text.lower(), None)
        return cls(query, guess if guess.terms else None, tuple(others.values()))

    @property
    def text(self) -> str:
        return self.query.text

    @property
    def language(self) -> str:
        return self.query.language

    @property
    def queries(self) -> list[RankingQuery]:
        """The question first, then the guess and the other wordings."""
        return list(filter(None, [self.query, self.guess, *self.wordings]))

    @property
    def terms(self) -> list[str]:
        """All that must be counted in a page."""
        return list(dict.fromkeys([*(term for query in self.queries for term in query.terms), *self.subject]))

    def corrected(self, typos: Mapping[str, str]) -> Self:
        """The same question, with each word that was typed in place of the word that was meant."""
        text = re.sub(r"\w+", lambda word: typos.get(word[0], word[0]), self.text)
        return dataclasses.replace(self, query=_query(text))


def _query(text: str) -> RankingQuery:
    text = one_line(text, MAX_QUESTION_CHARS)
    return RankingQuery(
        text=text,
        language=language_of_question(text),
        terms=tuple(terms_of(text)),
        identifiers=tuple(identifiers_in(text)),
        names=tuple(names_in(text)),
        intent=next((intent for intent, pattern in _INTENTS.items() if pattern.search(text)), "other"),
        wants_changes=bool(_CHANGES.search(text) or _NEWS.search(text)),
        wants_default=bool(_DEFAULT.search(text)),
        wants_figure=bool(_FIGURE.search(text)),
        wants_steps=bool(_STEPS.search(text)),
        wants_news=bool(_NEWS.search(text)),
    )
