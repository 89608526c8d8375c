"""A chunk as the models read it: after all that tells what it is about."""

import itertools
import re

from citelode.core.text import one_line
from citelode.evidence.chunks.document import Chunk
from citelode.evidence.chunks.text import without_markup
from citelode.evidence.question import RankingQuery
from citelode.evidence.rank.lexical import PageTerms

MAX_QUESTION_CHARS = 400  # a model's time grows with its tokens, so all that it reads beside a chunk is cut short
_MAX_NAME_CHARS = 70
_MAX_LEAD_IN_CHARS = 140
_MAX_HEADER_CHARS = 80
_MAX_LEAD_INS = 3

# The reranker learned from prose: it reads identifiers best in their parts, and code without its punctuation.
_CODE_MARKS = re.compile(r'(?<=[a-z])(?=[A-Z][a-z])|[_(){}\[\]<>"=;#~─]+|::|-{2,}')
# Each of these is a token, and so costs time, but changes no ranking.
_FILLER = re.compile(r"(?<!\d),|[“”‘!@&|^]|\B'|'\B|(?<=[a-zA-Z])[-./:](?=[a-zA-Z])|(?<!\w)[./:]+|\b[Tt]he ")


def question_for_reranker(question: str) -> str:
    return _CODE_MARKS.sub(" ", question)[:MAX_QUESTION_CHARS]


def passage_for_reranker(page: PageTerms, chunk: Chunk, query: RankingQuery) -> tuple[str, ...]:
    """The context, then each of the chunk's pieces."""
    document = page.document
    texts = [f"{_unstated_subject(page, query)} {_context(page, chunk)}"]
    texts += [without_markup(document.text[piece.start : piece.end]) for piece in document.pieces(chunk)]
    return tuple(" ".join(_FILLER.sub(" ", _CODE_MARKS.sub(" ", text)).split()) for text in texts)


def passage_for_embedder(page: PageTerms, chunk: Chunk) -> str:
    body = without_markup(page.document.text[chunk.start : chunk.end])
    return f"{_context(page, chunk)} {body}".strip()


def _context(page: PageTerms, chunk: Chunk) -> str:
    """The title, the nearest headings, the lead-ins and the table's header."""
    document = page.document
    names = [document.title, *document.headings(chunk.leaf.section)[-2:]]
    path = " - ".join(one_line(name, _MAX_NAME_CHARS) for name in names if name)

    spans = [document.lead_in_span(lead_in) for lead_in in chunk.leaf.lead_ins[-_MAX_LEAD_INS:]]
    if chunk.head:
        spans.append(chunk.head)
    lines = [document.text[start : min(end, start + _MAX_LEAD_IN_CHARS)] for start, end in dict.fromkeys(spans)]
    lines.append(document.header(chunk.leaf)[:_MAX_HEADER_CHARS])
    lead_ins = without_markup("\n".join(lines))
    return f"{path}: {lead_ins}" if path else lead_ins


def _unstated_subject(page: PageTerms, query: RankingQuery) -> str:
    """The terms that the whole page is about although its title lacks them, such as a manual's product."""
    unstated = (page.pervasive | (page.in_address.round() == 1)) & (page.in_title.round() == 0)
    terms = itertools.compress(query.terms, unstated[page.columns(query.terms)])
    return " ".join(term for term in terms if len(term) > 2 and term.isalnum())
