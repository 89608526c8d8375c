"""Recognise the files that may hold a secret, which a question about a folder must not quote.

A document is about secrets, and a file of settings or data holds them. So documents, source code and long prose are
read unless their name and their text both speak against it. Any other file is read only if neither does.
"""

import re
from pathlib import Path

from citelode.convert.formats import BY_SUFFIX
from citelode.core.gunzip import gunzip
from citelode.core.secret_text import is_secret_word, may_hold_token, words_of

_DOCUMENT_FORMATS = {"html", "pdf", "office", "image", "markdown", "notebook"}
_DOCUMENT_SUFFIXES = {"rst", "adoc", "org", "tex"}
# These are printed as code, but hold values and no program.
_SETTINGS_SUFFIXES = {"yaml", "yml", "toml", "ini", "cfg", "hcl"}
# Unlike other source code, these are often written for one machine, with its passwords.
_SCRIPT_SUFFIXES = {"sh", "bash", "zsh", "ps1", "bat", "cmd", "tf"}
_TEXT_SUFFIXES = {"txt", "text", ""}
# Any extension counts, since people add their own after it: `prod.env.orig`, `terraform.tfvars.json`.
_SECRET_EXTENSIONS = {"env", "pem", "key", "p8", "p12", "pfx", "ppk", "jks", "keystore", "kdbx", "tfstate", "tfvars"}
_SECRET_STEM = re.compile(
    r"id_(rsa|dsa|ecdsa|ed25519)(_\w*)?|_?netrc|htpasswd|kubeconfig|pgpass"
    r"|(pass|kenn)w(ort|örter|oerter)|zugangsdaten|contrase[ñn]as?|senhas?|mots?.de.passe|wachtwoorden|парол[ьи]|密码"
)
_SECRET_FOLDER = re.compile(r"(.*[-_.])?(secrets?|credentials?|creds|passwords|keys)", re.IGNORECASE)
# These name a secret only after a qualifier, or before a value that looks like one.
_AMBIGUOUS_WORDS = {"key", "keys", "pass", "pin", "auth", "tokens"}
_KEY_QUALIFIERS = {"api", "access", "private", "secret", "signing", "master", "license", "db", "smtp"}
_COLLECTIONS = {"passwords", "credentials", "secrets"}  # wherever they stand in a short name: `passwords-old`
_SETTINGS_WORDS = {"config", "conf", "settings", "env"}

_SEARCHED_BYTES = 16_384  # room for a chain of certificates before the key
_SEARCHED_DOCUMENT_BYTES = 200_000  # room for a page's styles and menus before its text
# A text with more words than this is about its subject, even under a name such as `passwords.txt`.
_MIN_ARTICLE_WORDS = 100
_MIN_SENTENCE_WORDS = 5  # fewer could be a label and its value
_MIN_TOKEN_CHARS = 10  # the made-up passwords of manuals are shorter
_MAX_LABEL_WORDS = 3  # `prod_db_password` says what a file holds, and `how-to-reset-a-password` what it is about

# Enough words in a row to be part of a sentence, which the lines and cells of a list of logins are not.
_PROSE = re.compile(rf"(?:\b[^\W\d_]++[,.]?(?: |$)){{{_MIN_SENTENCE_WORDS},}}+", re.MULTILINE)
_MARKUP = re.compile(r"<(script|style)\b.*?(?:</\1|\Z)|<[^<>]*+>", re.DOTALL | re.IGNORECASE)

# Secrets that have a form of their own, and so need no name beside them.
_SECRET_FORM = re.compile(
    r"\n[ \t]{0,20}+(?:-{4,5} ?BEGIN [A-Z2 ]{0,20}PRIVATE KEY|PuTTY-User-Key-File-|AGE-SECRET-KEY-1"
    r"|kind: Secret\b"  # Kubernetes
    r"|# Netscape HTTP Cookie File"
    r"|machine [\w.-]++\s++login )"  # .netrc
)
# The header of a password manager's export.
_PASSWORD_COLUMN = re.compile(
    r'(?:^|[,;\t|])[ "]*+(?:login_)?password[ "]*+(?:[,;\t|\r]|$)', re.IGNORECASE | re.MULTILINE
)
# The password in an address, or the token of an `Authorization` header.
_LOGIN = re.compile(r"(?:://[^\s:/@]*+:(?=[^\s@/]++@)|\bBearer (?=[\w.-]{10}))([^\s@\"']++)")
# What stands between the two where a name is itself a value: `name: DB_PASSWORD value: x`, `key="ApiKey" value="x"`.
_VALUE_LABEL = re.compile(r"""["']?,?\s{1,40}+["']?value["']?(?= ?[:=])""")
# A name, and a value that is quoted or is all that follows: `pwd = x`, `<secret>x</secret>`, `define('KEY', 'x');`.
_ASSIGNMENT = re.compile(
    r"""(?<![\w.-])([\w.-]++)["']?[ \t]*+(?:=>|[:=>]|,(?=[^\n,)]*+\)))[ \t]*+"""
    r"""(?=["']([^"'\n]++)["']|([^\s"'<;,]{1,2000}+)(?:[<;]|[ \t\r]*+(?:#|$)))""",
    re.MULTILINE,
)
# What stands in place of a secret: a variable, a path, a call, a type, a small number, or a reminder to fill it in.
_PLACEHOLDER = re.compile(
    r"[$%][{(]?\w++[%})]?|\$[{(].*|[<{\[|>!*~].*|/[\w./-]{0,30}+|[\w.]++[(\[].*[)\]]"
    r"|\d{1,3}|true|false|yes|no|null|none|read|write|str(?:ing)?|pass(?:word)?|secret|token"
    r"|.{0,20}(?:example|your|change.?me|xxx|\.\.\.).{0,20}",
    re.IGNORECASE,
)


def is_secret_file(path: Path, root: Path | None = None) -> bool:
    """`root` is the folder that was asked about. The names of those above it say nothing of the file."""
    name = path.name.rstrip("~").removesuffix(".gz")
    stem, *extensions = name.lower().split(".")
    suffix = extensions[-1] if extensions else ""
    format_name = BY_SUFFIX[suffix].name if suffix in BY_SUFFIX else ""
    is_manuals_source = extensions[-2:] in (["rst", "txt"], ["md", "txt"])
    words = words_of(name.removesuffix(f".{suffix}"))
    folders = (path.parent.name, *path.relative_to(root or path.parent).parent.parts)
    in_secret_folder = any(map(_SECRET_FOLDER.fullmatch, folders))
    is_named_for_secrets = in_secret_folder or any(map(is_secret_word, words))
    if is_manuals_source:
        return False
    if format_name in _DOCUMENT_FORMATS or suffix in _DOCUMENT_SUFFIXES:
        if (in_secret_folder and stem != "readme") or _is_label(stem, words):
            return not _is_article(path)
        if format_name != "markdown" or not is_named_for_secrets:
            return False
        pieces = _start_of(path).split()  # people keep passwords among their notes
        return len(pieces) < _MIN_ARTICLE_WORDS and any(_is_token(piece) for piece in pieces if "/" not in piece)

    is_source = format_name == "code" and suffix not in _SETTINGS_SUFFIXES
    is_env_file = stem == "env" and not format_name  # `env`, `env.local`
    if not is_source and (is_env_file or _SECRET_EXTENSIONS.intersection(extensions) or _SECRET_STEM.fullmatch(stem)):
        return True

    if is_source:  # `secrets.py` may be a module about secrets, or the place where a project keeps its own
        may_keep_values = (
            is_named_for_secrets or suffix in _SCRIPT_SUFFIXES or bool(_SETTINGS_WORDS.intersection(words))
        )
        return may_keep_values and _assigns_token(_start_of(path))

    text = _start_of(path)
    if _SECRET_FORM.search("\n" + text):
        return True
    word_count = _count_words(text) if suffix in _TEXT_SUFFIXES else 0
    if word_count >= _MIN_ARTICLE_WORDS:
        return is_named_for_secrets and _assigns_token(text)
    if is_named_for_secrets:
        is_label = in_secret_folder or (is_secret_word(words[-1]) and len(words) <= _MAX_LABEL_WORDS)
        if is_label or word_count < _MIN_SENTENCE_WORDS:
            return True
    is_lone_token = suffix in _TEXT_SUFFIXES and len(text.split(maxsplit=1)) == 1 and _is_token(text)
    has_password_column = format_name == "csv" and bool(_PASSWORD_COLUMN.search(text))
    return is_lone_token or has_password_column or bool(_secret_values(text))


def _is_article(path: Path) -> bool:
    """Whether a document is about secrets, as a manual's `secrets.html` is, and holds none.

    The text of a PDF or an office file is out of reach here, so neither is ever taken for one.
    """
    text = _MARKUP.sub("\n", _start_of(path, _SEARCHED_DOCUMENT_BYTES))
    return len(" ".join(_PROSE.findall(text)).split()) >= _MIN_ARTICLE_WORDS and not _assigns_token(text)


def _is_label(stem: str, words: list[str]) -> bool:
    """Whether a document's name says that it holds secrets, as `api-keys` does and `answer-key` does not."""
    says_so = _names_secret(words) or not _COLLECTIONS.isdisjoint(words)
    return (says_so and len(words) <= _MAX_LABEL_WORDS) or bool(_SECRET_STEM.fullmatch(stem))


def _names_secret(words: list[str]) -> bool:
    """Most things that are called a key are no secret: `sort_key`, `"key": "ctrl+k"`."""
    *qualifiers, last = words or [""]
    return is_secret_word(last) and (last not in _AMBIGUOUS_WORDS or not _KEY_QUALIFIERS.isdisjoint(qualifiers))


def _count_words(text: str) -> int:
    """The words of a text that is prose, or 0 for one that is mostly something else, such as names and values."""
    pieces = text.split()
    count = sum(map(str.isalpha, pieces))
    return count if count > len(pieces) / 2 else 0


def _assigns_token(text: str) -> bool:
    """Whether a secret is given a real value, and not one such as the `secr3t` of an example."""
    return any(map(_is_token, _secret_values(text)))


def _is_token(value: str) -> bool:
    return len(value) >= _MIN_TOKEN_CHARS and may_hold_token(value)


def _secret_values(text: str) -> list[str]:
    """The values that the text gives to names such as `db_password`, and the passwords in its addresses."""
    values = _LOGIN.findall(text)
    for name, quoted, bare in _ASSIGNMENT.findall(_VALUE_LABEL.sub("", text)):
        words, value = words_of(name), quoted or bare
        if _names_secret(words) or (_AMBIGUOUS_WORDS.intersection(words[-1:]) and _is_token(value)):
            values.append(value)
    return [value for value in values if not _PLACEHOLDER.fullmatch(value)]


def _start_of(path: Path, size: int = _SEARCHED_BYTES) -> str:
    try:
        with path.open("rb") as file:
            start, _ = gunzip(file.read(size), size)
    except OSError:  # reading it will say why
        return ""
    # Without its zero bytes, the ASCII in UTF-16 can be read too, which is what Windows PowerShell writes.
    return start.replace(b"\0", b"").decode("utf-8-sig", "ignore")
