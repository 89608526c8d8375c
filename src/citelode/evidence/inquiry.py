"""The questions that a request comes to, and what the pages say to each."""

import dataclasses
from collections.abc import Sequence

from citelode.core.pasted import is_pasted, searchable
from citelode.core.text import one_line
from citelode.evidence.answer import Answer, answer
from citelode.evidence.contrast import contrasted, own_terms, page_named, with_lead, with_subjects
from citelode.evidence.findings import Finding, page_names
from citelode.evidence.lists.choose import best_listing, says_all, topic_of, wants_overview
from citelode.evidence.parts import Part, for_each_page, parts_of, without_instructions
from citelode.evidence.question import MAX_QUESTION_CHARS, Question
from citelode.evidence.rank.cascade import POOL_SIZE
from citelode.evidence.rank.lexical import PageTerms
from citelode.evidence.rank.scorers import ScoreCache, Scorers
from citelode.evidence.terms import names_in, terms_of
from citelode.evidence.verdict import ANSWERED_CONFIDENCE, Judgement

_PART_POOL_SIZE = 24  # a part is narrower than a question, and the models read a pool for each
_PAGE_POOL_SIZE = 8  # for one named page by itself
_FEW_NAMED_PAGES = 5  # a pool for each of these costs about as much as one for all
_MAX_PAGE_QUESTIONS = 60  # pages times parts


class Inquiry:
    """A request with the caller's help, as questions that can each be ranked. It holds no pages."""

    def __init__(self, request: str, more_queries: Sequence[str], expect: str, parts: Sequence[str]) -> None:
        self._is_pasted = is_pasted(request)
        self.text = one_line(searchable(request) if self._is_pasted else request, MAX_QUESTION_CHARS)
        asked = without_instructions(self.text)
        self._expect = expect
        self._more_queries = more_queries
        self._are_parts_given = bool(parts)
        is_divisible = not (self._is_pasted or wants_overview(asked))
        found = parts_of(asked, parts) if parts or is_divisible else []

        self.whole = Question.of(topic_of(asked), expect=expect, wordings=more_queries)
        self.parts = {part: Question.of(part.question, expect=expect) for part in found}
        names_things = parts or any(names_in(f"about {part.label}") for part in found)
        self._for_each_page = {
            part: Question.of(for_each_page(part.question) or part.question, expect=expect)
            for part in (found or [Part(self.text, "")])
            if for_each_page(asked) and not names_things
        }
        self.questions = [self.whole, *self.parts.values(), *self._for_each_page.values()]
        self.terms = list(dict.fromkeys(term for question in self.questions for term in question.terms))

    def findings(
        self, pages: Sequence[PageTerms], named: Sequence[PageTerms], scorers: Scorers, cache: ScoreCache, pool: int
    ) -> list[Finding]:
        """`named` are those of `pages` that the caller named. `pool` is the size for a single question."""

        names = page_names([page.document for page in named])

        def ask(question: Question, among: Sequence[PageTerms], usual_pool: int) -> Answer:
            return answer(question, among, scorers, cache, max(usual_pool * pool // POOL_SIZE, _PAGE_POOL_SIZE))

        def of_page(part: Part, question: Question, page: PageTerms, *, is_required: bool) -> Finding:
            address = page.document.page.url
            asked = [term for term in question.query.terms if page.in_name[page.terms.index(term)] < 1]
            found = contrasted(with_lead(ask(question, [page], _PAGE_POOL_SIZE), question, page), (), asked, [page])
            label = ": ".join(filter(None, [names[page.document], part.label]))
            return Finding(Part(f"{part.question} ({address})", label), question.query, found, is_required)

        def of_all(part: Part, question: Question, found: Answer) -> Finding:
            query = question.query
            if self._are_parts_given and says_all(self.text) and not self._is_pasted:  # a part seldom repeats "all"
                query = dataclasses.replace(query, intent="list")
            listing = best_listing(part.question, query, pages, found, scorers, cache)
            # No one passage reads like the answer to "all the X", so a list that fits is better proof. But no list
            # makes up for a name that is missing.
            if listing and found.judgement.verdict != "answered" and not found.judgement.turns_on_missing:
                found = found._replace(judgement=Judgement("answered", ANSWERED_CONFIDENCE))
            return Finding(part, question.query, found, listing=listing)

        request = Part(self.text, "")
        questions = self._for_each_page
        if questions and 1 < len(named) <= _MAX_PAGE_QUESTIONS // len(questions):
            return [of_page(*each, page, is_required=True) for page in named for each in questions.items()]

        if not self.parts:
            whole = self._without_own_names(pages) if self._is_pasted else self.whole
            finding = of_all(request, whole, ask(whole, pages, POOL_SIZE))
            few = named if 1 < len(named) <= _FEW_NAMED_PAGES and not finding.listing else ()
            return [finding, *(of_page(request, whole, page, is_required=False) for page in few)]

        findings = []
        siblings = with_subjects(list(self.parts.values()), pages)
        for part, question in zip(self.parts, siblings, strict=True):
            found = ask(question, pages, _PART_POOL_SIZE if len(siblings) > 1 else POOL_SIZE)
            if page := next(filter(None, (page_named(name, pages) for name in question.subject)), None):
                found = with_lead(found, question, page)
            if len(siblings) > 1:
                found = contrasted(found, question.subject, own_terms(question, siblings), pages)
            findings.append(of_all(part, question, found))
        # Parts that we found ourselves may be wrong, so the request is also ranked as it stands.
        if not self._are_parts_given and all(finding.judgement.verdict == "not_found" for finding in findings):
            return [of_all(request, self.whole, ask(self.whole, pages, POOL_SIZE))]
        if not self._are_parts_given or self._more_queries:
            findings.append(
                Finding(request, self.whole.query, ask(self.whole, pages, _PART_POOL_SIZE), is_required=False)
            )
        return findings

    def _without_own_names(self, pages: Sequence[PageTerms]) -> Question:
        """An error holds the user's own names, which no page can have. They go, unless most of it is unknown."""
        unknown = {term for term in self.whole.query.terms if not any(page.holds(term) for page in pages)}
        words = self.whole.text.split()
        known = [word for word in words if unknown.isdisjoint(terms_of(word))]
        shorter = Question.of(" ".join(known), expect=self._expect, wordings=self._more_queries)
        is_usable = 2 * len(known) > len(words) and set(shorter.terms) <= set(self.terms)
        return shorter if is_usable else self.whole
