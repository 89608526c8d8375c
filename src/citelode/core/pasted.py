"""Reduce a pasted traceback or log to what is worth asking: its error, and the library that raised it.

The rest is the user's own (paths, hosts, source lines, data). No page holds it, and no provider should see it. So a
line is dropped unless it is recognised, as an error or as the user's question.
"""

import re

from citelode.core.text import inert, one_line

_MAX_ERROR_CHARS = 300  # the rest of a longer message is mostly the user's own data
_MIN_PASTED_LINES = 3  # a typed question seldom has as many

_FRAME = re.compile(
    r"""
      Traceback\ \(most\ recent\ call\ last\):? | File\ "[^"\n]{1,300}",\ line\ \d+(?:,\ in\ \S+)?  # Python
    | (?<!\S)at\ [\w.<>`+]{1,200}+\([^()\n]{0,300}\)\ in\ [^\n]{1,300}?:line\ \d+                    # .NET
    | (?:from\ )?(?<!\S)\S{1,300}?\.rb:\d+:in\ [`'][^'\n]{0,200}':?                                # Ruby
    | (?<!\S)at\ (?:async\ |new\ )?[\w$.<>/]{1,200}+\ ?\([^()\n]{0,300}(?::\d+|Source|Method)\)    # Java, Node
    | goroutine\ \d+\ \[ | stack\ backtrace:                                                       # Go, Rust
    | (?:(?<!\S)at|-->)\ \S{1,300}?:\d+:\d+:?                                                      # Node, Rust
    | (?<!\S)\S{1,300}?\.[a-z]{1,5}:\d++(?::\ in\ \S+|(?::\d+)?:|\ \+0x\w+)                        # pytest, C, Go
    """,
    re.VERBOSE | re.MULTILINE,
)
_TIMESTAMP = re.compile(
    r"\[?(?:\d{4}[-/]\d\d[-/]\d\d[ T]|(?:[A-Z][a-z]{2} +){1,2}\d\d? |\d\d/\w{3}/\d{4}:)"
    r"\d\d:\d\d:\d\d[\d.,:+Z-]*(?: [+-]?\d{4}\b| UTC)?\]?"
    r"(?: [\w.-]+(?= [\w.-]+\[\d+\]:))?"  # syslog's host
)
_COMMAND = re.compile(r"(?<!\S)(?:\S{1,80}@\S{1,200})?\$ (?:sudo )?([a-z][\w-]*(?: [a-z]+(?!\S))?)")
_DAEMON = re.compile(r" ([a-z][\w-]{1,40})\[\d+\]: ")
_LIBRARY = re.compile(
    r"(?:-packages|node_modules|python3\.\d+(?![\d/\\]*\w+-packages)|\.cargo/registry/src/[^/\s]+|pkg/mod/\S+?(?=/[\w.-]+@))"
    r"[/\\]((?:@[\w-]+/)?[a-zA-Z]\w*(?:-[a-z]+)*)"
)

# Where a line starts, in text whose line breaks were lost on the way.
_LINE_START = re.compile(
    r" (?=[\w.]{1,200}(?:Error|Exception|\.[A-Z]\w+): |(?:error|fatal|panic|note|ERROR)(?:\[\w+\])?: |\d+ \| "
    r"|(?i:how|why|what) (?:do|does|can|is) )"
)
_ERROR = re.compile(
    r"(?:Error|Exception|Warning)(?::| \[|$)|^[\w.]+\.[A-Z]\w+: |\b(?:ERROR|FATAL|SEVERE|CRITICAL|ERR!|panicked)"
    r"|(?i:\b(?:error|fatal|panic|emerg|alert|crit)(?: ?\[?[A-Z]*\d+\]?)?[:\]])"
)
_COMPLAINT = re.compile(
    r"\b(?:error|warn(?:ing)?|fail(?:ed|ure)|cannot|can't|could not|couldn't|unable|denied|refus\w+|rejected|invalid"
    r"|not (?:found|allowed|permitted)|no such|timed? ?-?out|killed|fault|unexpected|unknown|exceeded)\b",
    re.IGNORECASE,
)
_QUESTION = re.compile(r"\(?(?:how|what|why|which|is there|can i|i|i'm|we|my)\b[^=|]*$|[^=|]*\w\?\)?$", re.IGNORECASE)
_ABSOLUTE_PATH = re.compile(r"(?<![^\s'\"`(])(?:/[\w.-]+/|[A-Z]:\\)")
# It may be mounted further down, as in `/mnt/c/Users` and `\\wsl$\Ubuntu\home`. In quotes, it may have spaces.
_HOME_PATH = re.compile(
    r"""(?<![^\s'"`(=])(?:file://|[A-Za-z]:)?(?=[\\/])(?:[\\/]++[\w$.-]++){0,2}?[\\/]++(?:home|Users)[\\/]"""
    r"""(?:[^'"`\n]{1,300}+(?<=\S)(?=['"`](?!\w))|[^\s'"`)]+)"""
)
_PASSWORD_IN_ADDRESS = re.compile(r"(://[^\s:/@]{0,100}+):\S{1,200}@")
_PRIVATE = re.compile(
    r"""
      \[(?:pid|client|remote)\b[^\]]{0,80}\] | \[\d+\] | \b(?:client|server|host|request|upstream|referrer):\ .*
    | (?<![^\s'"`(\[=])(?:
          ['"`](?:[A-Za-z]:|[~.]{0,2})[/\\][^'"`]{0,300}['"`]     # a path in quotes, which may have spaces
        | (?!HTTP/|[iI]/[oO]\b|/dev/|/proc/)[^\s'"`(\[=/\\]{0,300}+[/\\]\S*   # any other path or address
        | [\w.+-]{1,80}+@[\w.-]+ | (?:[\w-]{1,63}+\.)+(?:com|net|org|io|local|internal|corp|lan|example)\b(?!\.\w)\S*
        | \d{1,3}(?:\.\d{1,3}){3}\S* | (?=[\w-]{0,80}\d[\w-]{0,80}\d)[\w-]{20,}  # an IP address; an id or a key
      )
    """,
    re.VERBOSE,
)


def is_pasted(text: str) -> bool:
    """Whether `text` holds a program's output, as opposed to being a question in the user's words alone."""
    lines = text.strip().count("\n") + 1
    is_long = lines >= _MIN_PASTED_LINES
    paths = len(_ABSOLUTE_PATH.findall(text))
    has_error = _ERROR.search(text)
    return bool(
        _FRAME.search(text)
        or _COMMAND.match(text)
        or (_TIMESTAMP.search(text) and (has_error or lines > 1 or _DAEMON.search(text)))
        or (has_error and (is_long or paths))
        or (_COMPLAINT.search(text) and paths and (is_long or paths >= _MIN_PASTED_LINES))
    )


def searchable(query: str) -> str:
    """`query` on one line. Of pasted output, only the program or library, the error and the user's question are left.

    Any other query loses only the paths in a user's home folder, and the passwords of its addresses.
    """
    text = _PASSWORD_IN_ADDRESS.sub(r"\1@", inert(query))
    if not is_pasted(text):
        return one_line(_HOME_PATH.sub("", text)) or one_line(text).replace("\\", "/").rpartition("/")[2]
    origin = [name for pattern in (_COMMAND, _DAEMON, _LIBRARY) for name in pattern.findall(text)[-1:]]
    if "\n" not in text:
        text = _LINE_START.sub("\n", text)
    text = _TIMESTAMP.sub("\n", _FRAME.sub("\n", text))
    lines = [line for line in (one_line(_PRIVATE.sub("", one_line(line))) for line in text.split("\n")) if line]
    questions = [line for line in lines if _QUESTION.match(line) and not _ERROR.search(line)]
    errors = _errors_among([line for line in lines if line not in questions])
    # A program's last words are most often why it stopped.
    kept = [*origin, *(errors + questions[-2:] or [one_line(line, _MAX_ERROR_CHARS) for line in lines[-1:]])]
    return " ".join(dict.fromkeys(kept)) or "error"


def _errors_among(lines: list[str]) -> list[str]:
    """The first and the last error. One is the cause and the other the effect, in an order that varies by language."""
    for pattern in (_ERROR, _COMPLAINT):
        numbers = [number for number, line in enumerate(lines) if pattern.search(line)]
        if numbers:
            return [_message_at(lines, number) for number in (numbers[0], numbers[-1])]
    return []


def _message_at(lines: list[str], number: int) -> str:
    goes_on = lines[number].endswith((":", "panicked"))
    return one_line(" ".join(lines[number : number + 1 + goes_on]), _MAX_ERROR_CHARS)
