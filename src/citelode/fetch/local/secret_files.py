"""Recognise key and env files, which a question about a folder must not quote."""

import re
from pathlib import Path

from citelode.convert.formats import BY_SUFFIX

# A key is never saved as a web page, a program or an office file, but it can be in any of these.
_DATA_SUFFIXES = {"json", "txt", "yaml", "yml", "toml", "ini", "cfg", "csv", "xml"}
# Any extension counts, since people add their own after it: `prod.env.orig`, `terraform.tfvars.json`.
_SECRET_EXTENSIONS = {"env", "pem", "key", "p8", "p12", "pfx", "ppk", "jks", "keystore", "kdbx", "tfstate", "tfvars"}
_SECRET_STEM = re.compile(
    r"id_(rsa|dsa|ecdsa|ed25519)(_\w*)?|credentials|secrets?|client_secrets?([_-].*)?|_netrc|htpasswd|kubeconfig"
)
# Under any name: on a line of its own, perhaps after a certificate, or in a cloud service account's JSON.
_PRIVATE_KEY = re.compile(
    rb'(?:^(?:\xef\xbb\xbf)?[ \t]{0,20}|"private_key": ?")'
    rb"(?:-{4,5} ?BEGIN [A-Z2 ]{0,20}PRIVATE KEY|PuTTY-User-Key-File-|AGE-SECRET-KEY-1)",
    re.MULTILINE,
)
_SEARCHED_BYTES = 16_384  # room for a chain of certificates before the key


def is_secret_file(path: Path) -> bool:
    stem, *extensions = path.name.lower().rstrip("~").split(".")
    # `secrets.py` and `process.env.html` are about secrets, and so is a manual's source, `secrets.rst.txt`.
    suffix = extensions[-1] if extensions else ""
    is_document = suffix in BY_SUFFIX and suffix not in _DATA_SUFFIXES
    if is_document or extensions[-2:] in (["rst", "txt"], ["md", "txt"]):
        return False
    if _SECRET_EXTENSIONS.intersection(extensions) or _SECRET_STEM.fullmatch(stem):
        return True
    if stem == "env" and not _DATA_SUFFIXES.intersection(extensions):  # `env`, `env.local`
        return True
    return _holds_private_key(path)


def _holds_private_key(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return bool(_PRIVATE_KEY.search(file.read(_SEARCHED_BYTES)))
    except OSError:  # reading it will say why
        return False
