"""The names that a title may be asked for by: its number, its version, its options, or what its signature defines."""

import re
from collections.abc import Iterator

NUMBERED = re.compile(
    r"""(?:(?P<label>chapter|section|part|appendix|annex|article|clause|§)[ ]?)?
    (?P<number>
        \d++(?:(?:\.\d++)++(?:-\d++)?)?            # 6, 6.2, 6.2-1
      | (?-i:[A-Z](?:\.\d++)++|[A-Z](?=[.:)]|$))   # B.1, and B where it cannot be a word
      | (?(label)(?:[ivxlc]++|[a-z])|(?!))         # after a label, any letter or Roman numeral
    )
    (?:[.:)]?(?:[ ][-–—])?[ ](?P<rest>.+)|[.:)]?$)""",
    re.IGNORECASE | re.VERBOSE,
)
VERSION = re.compile(r"(?<![\w.])(?:v|version |release )?(\d++(?:\.\d++)++[\w+-]*+(?:\.\d++)?)", re.IGNORECASE)
_REMARK = re.compile(r"\((?!v?[\d.]++\)).*")  # "(since 1.2)", but not the version in "2023-05-16 (3.42.0)"
_ZEROS_AT_END = re.compile(r"(?:\.0)+$")
_OPTION = re.compile(r"(?:^|(?<=[,|/ ]))(?P<dashes>--?|\+)(?:\[(?P<negation>no-?)])?(?P<name>[\w?@#][\w.-]*+)")

# A signature is read with each pair of brackets as one sign. Titles hold no control characters of their own.
_ROUND = "\x01"
_OTHER = "\x02"
_INNERMOST_BRACKETS = re.compile(r"(?<=.)(?:\([^()]*+\)|<[^<>]*+>|\[[^][]*+]|\{[^{}]*+})")
_MAX_BRACKET_DEPTH = 6  # each level takes a pass over the title
_RESULT = re.compile(r"→|⇒|=>| :: | where ")
_CALLED = re.compile(rf"(?<![^\s*&])([^\s*&{_ROUND}{_OTHER}]++){_OTHER}?( ?){_ROUND}")
_PHRASE_END = re.compile(rf"[,;|]|=(?!{_ROUND})|: | [-–—] ")
_PARAMETERS = re.compile(rf"[{_ROUND}{_OTHER}]| &\w")
_KEYWORDS = re.compile(
    r"^(?:(?:pub|public|static|final|abstract|async|const|var|val|let|class|struct|enum|union|trait|interface|type"
    r"|typedef|newtype|data|exception|property|macro|module|#define|fn|def|func|function)\W? )++",
    re.IGNORECASE,
)
_OWNER_END = re.compile(r"(?:\.|::|[#:])(?!\d)")
_MAX_QUALIFIED_CHARS = 200  # each owner gives another copy of the name


def names_in(title: str) -> Iterator[str]:
    """`-f` and `--force` for "-f, --force=<how>"; `open` for "os.open(path)"; `2.1` and `Tides` for "2.1 Tides"."""
    yield title
    for version in VERSION.findall(_REMARK.sub("", title))[:1]:
        yield as_version(version)
    numbered = NUMBERED.match(title)
    if numbered:
        title = numbered["rest"] or ""
        yield from (numbered["number"], f"{numbered['label']} {numbered['number']}", title)
    if title.startswith(("-", "+")):
        for dashes, negation, name in _OPTION.findall(title):
            yield from (dashes + name, dashes + negation + name)
    yield from _names_declared(title)


def _names_declared(signature: str) -> Iterator[str]:
    # An operator is made of the signs that part other names: `operator<=(other)`, `(<?>) :: Parser a`.
    yield signature.partition("(")[0].strip(" #")
    yield signature.partition(" :: ")[0]

    head = signature.replace("->", "→")  # which would close an angle bracket
    for _ in range(_MAX_BRACKET_DEPTH):
        head = _INNERMOST_BRACKETS.sub(lambda brackets: _ROUND if brackets[0][0] == "(" else _OTHER, head)
    head = _RESULT.split(head, maxsplit=1)[0]

    # What stands before its parameters, as in "timeout connect <delay>" and "Function: exit [sb-ext]".
    for phrase in _PHRASE_END.split(head.partition(" = ")[0]):
        declared = _PARAMETERS.split(phrase.lstrip(f" {_ROUND}{_OTHER}"))[0].strip()
        yield from with_fewer_owners(_KEYWORDS.sub("", declared))
    # What is called, whatever its type or result: "char *strdup(s)", "[t, k] = rank (x)".
    for called, space in _CALLED.findall(head):
        if not space or not _is_prose(head):
            yield from with_fewer_owners(called)


def _is_prose(head: str) -> bool:
    """Whether brackets after a space hold a remark, as in "Getting started (optional)", and no parameters."""
    return head[:1].isupper() and " " in head.partition(_ROUND)[0].strip() and ":" not in head and "_" not in head


def with_fewer_owners(name: str) -> list[str]:
    """`os.path.join`, `path.join` and `join`."""
    if " " in name or len(name) > _MAX_QUALIFIED_CHARS:
        return [name]
    return [name, *(name[owner.end() :] for owner in _OWNER_END.finditer(name))]


def as_version(number: str) -> str:
    """1.4 is 1.4.0, but neither is chapter 1."""
    short = _ZEROS_AT_END.sub("", number)
    return short if "." in short else f"{short}.0"
