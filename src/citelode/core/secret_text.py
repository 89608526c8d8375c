"""Tell text that may be a secret from words and numbers. What cannot be read as either counts as a secret."""

import re

# The words of `apiKey`, `AWS_SECRET` and `prod-db2`.
_WORD = re.compile(r"[A-Z]++(?![a-z])|[A-Z]?[a-z]++")
# These may be joined to another word, as in `dbpassword` and `PHPSESSID`.
_SECRET_WORD = re.compile(
    r".*(?:secret|token|credential|pass(?:word|wd|phrase|code)|(?:api|access|private|ssh)key|sessid|sessionid)s?"
    r"|keys?|creds?|pass|pwd?|auth|jwt|otp|pin"
)
_RUN = re.compile(r"[A-Za-z0-9]{6,}+")  # anything shorter could be guessed
# Words with a short number at either end, as `python311` and `2ndEdition` are, or a number such as an article's.
_WORDS_OR_NUMBER = re.compile(r"[0-9]{0,4}+[A-Za-z]++[0-9]{0,4}+|[0-9]{1,12}+")
_UUID = re.compile(r"-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-", re.IGNORECASE)  # whose pieces can each pass for a number
_UNPRONOUNCEABLE = re.compile(r"[b-df-hj-np-tv-xz]{6}|[a-z]{26}")
_MIN_VOWEL_SHARE = 0.27  # English has 0.4, and random letters 0.23
_MIN_COUNTED_LETTERS = 12  # the share says little of fewer
_MIN_MEAN_WORD_LETTERS = 3  # `getElementById` has 3.5, and random letters of both cases have 2.7


def words_of(name: str) -> list[str]:
    """The words of a variable's or a file's name, in lower case."""
    return [word.lower() for word in _WORD.findall(name)]


def is_secret_word(word: str) -> bool:
    return bool(_SECRET_WORD.fullmatch(word))


def may_hold_token(text: str) -> bool:
    """Whether some run of its letters and digits is neither words nor a number of everyday length."""
    return bool(_UUID.search(text)) or not all(map(_is_readable, _RUN.findall(text)))


def _is_readable(run: str) -> bool:
    if not _WORDS_OR_NUMBER.fullmatch(run):
        return False
    words = words_of(run)
    if len(words) > 1 and sum(map(len, words)) < _MIN_MEAN_WORD_LETTERS * len(words):
        return False
    letters = "".join(words)
    if len(letters) >= _MIN_COUNTED_LETTERS and sum(map(letters.count, "aeiouy")) < _MIN_VOWEL_SHARE * len(letters):
        return False
    return not any(map(_UNPRONOUNCEABLE.search, words))
