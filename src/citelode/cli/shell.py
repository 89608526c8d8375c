"""Write a command for the user to paste.

On Windows the shell may be cmd, PowerShell or Git Bash. Double quotes are the only quoting that all three share.
"""

import os
import re
import shlex
import sys
from collections.abc import Sequence

_PLAIN_ON_WINDOWS = re.compile(r"[\w./:-]+")
_BACKSLASHES_BEFORE_A_QUOTE = re.compile(r'(\\+)(?="|\Z)')
# One shell or another acts on these even inside double quotes. To PowerShell, a curly quote is a quote.
_ACTIVE_ON_WINDOWS = re.compile(r'[$`!"“”„\n]|%CD%', re.IGNORECASE)


def shell_line(words: Sequence[str]) -> str:
    """Quoted for this system's shell. A word that came from a page must first pass `stays_text`."""
    if sys.platform == "win32":
        return " ".join(map(_quoted_for_windows, words))
    return shlex.join(words)


def stays_text(word: str) -> bool:
    """Whether no shell would run or expand a part of the word, once `shell_line` has quoted it."""
    if sys.platform != "win32":
        return True
    # cmd replaces %NAME% and %NAME:…% if the variable is set, so the escapes in an address are seldom touched.
    names = (between.partition(":")[0].upper() for between in word.split("%")[1:-1])
    return not _ACTIVE_ON_WINDOWS.search(word) and not any(name in os.environ for name in names)


def _quoted_for_windows(word: str) -> str:
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    escaped = _BACKSLASHES_BEFORE_A_QUOTE.sub(r"\1\1", word).replace('"', '""')
    return f'"{escaped}"'
