"""Keep a page's text from being read as Markdown syntax, with as few backslashes as will do."""

import re

from citelode.core.markdown import fence_for

_MAY_NEED_ESCAPES = re.compile(r"[\\*_`<\]&~]")
_TAG_OR_LINK = r"<(?=[A-Za-z/!?][^<>]*+>)|\](?=\()"
_INLINE_SYNTAX = re.compile(
    rf"""
      \\(?=[!-'*-/:-@\\^-`|~]|$)   # a backslash before punctuation, but for the brackets that delimit TeX
    | {_TAG_OR_LINK}
    | &(?=\#?\w{{2,32}};)          # a character reference
    | ~(?=~\S)                     # the start of struck text
    | `
    """,
    re.VERBOSE,
)
_SYNTAX_IN_TEX = re.compile(_TAG_OR_LINK)
_STARS = re.compile(r"(?<=\S)\*|\*(?=\S)|^\*|\*$")
_OPENING_UNDERSCORES = re.compile(r"(?<!\w)_++(?!\s)")
_CLOSING_UNDERSCORE = re.compile(r"[^\s_]_++(?!\w)")
_TEX = re.compile(
    r"""(
      \$\$[^$`]{1,2000}+\$\$
    | \$(?!\s)[^$`]{1,300}+(?<!\s)\$(?!\d)   # not two prices
    | \\\((?:[^\\`]|\\[^()]){1,500}+\\\)
    | \\\[(?:[^\\`]|\\[^][]){1,2000}+\\\]
    )""",
    re.VERBOSE,
)
# A line that starts like a list item is left alone: its author meant one.
_BLOCK_SYNTAX = re.compile(
    r"""^(?=
      \#{1,6}(?:[ ]|$)          # a heading
    | >                         # a quotation
    | ~~~                       # a fence
    | [-=_* ]++$                # a rule, or the line under a heading
    | \|?[ ]?:?-++:?[ ]?\|      # the line under a table's header
    | \[[^]\n]++\]:[ ]?\S++$    # the definition of a link
    | <[A-Za-z/!?]              # a block of HTML
    )""",
    re.MULTILINE | re.VERBOSE,
)


def collapsed(text: str) -> str:
    """`text` with each run of white space as one space, and none at its ends."""
    # Most text is only indented, and checking for that is quicker than splitting it into words.
    text = text.strip()
    if text.isprintable() and "  " not in text:
        return text
    return " ".join(text.split())


def may_need_escapes(text: str) -> bool:
    return bool(_MAY_NEED_ESCAPES.search(text))


def escape(text: str, among_marks: bool = False) -> str:
    """Escape inline syntax, but not in TeX. A lone star is harmless unless it stands `among_marks`."""
    if not _MAY_NEED_ESCAPES.search(text):
        return text
    stars_may_pair = among_marks or text.count("*") > 1
    underscores_may_pair = "_" in text and bool(_CLOSING_UNDERSCORE.search(text))
    parts = _TEX.split(text)  # prose and TeX, by turns
    parts[::2] = [_escape_prose(prose, stars_may_pair, underscores_may_pair) for prose in parts[::2]]
    parts[1::2] = [_SYNTAX_IN_TEX.sub(_with_backslash, tex) for tex in parts[1::2]]
    return "".join(parts)


def _escape_prose(text: str, stars: bool, underscores: bool) -> str:
    text = _INLINE_SYNTAX.sub(_with_backslash, text)
    if stars:
        text = _STARS.sub(_with_backslash, text)
    if underscores:
        text = _OPENING_UNDERSCORES.sub(lambda run: r"\_" * len(run[0]), text)
    return text


def _with_backslash(match: re.Match[str]) -> str:
    return "\\" + match[0]


def escape_line_starts(text: str) -> str:
    """Escape what would turn a line of a paragraph into a heading, quotation, rule or table."""
    if text[:1].isalnum() and "\n" not in text:
        return text
    return _BLOCK_SYNTAX.sub(_with_backslash, text)


def code_span(code: str) -> str:
    """`code` between backticks."""
    if "`" not in code:
        return f"`{code}`"
    fence = fence_for(code, 1)
    return f"{fence} {code} {fence}"
