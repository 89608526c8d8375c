"""Credentials in a provider's address."""

import base64
from urllib.parse import unquote


def split_login(address: str) -> tuple[str, str, str]:
    """An address without its credentials, then the user and the password. People paste those unescaped."""
    scheme, _, rest = address.partition("://")
    authority, slash, path = rest.partition("/")
    login, _, host = authority.rpartition("@")
    user, _, password = login.partition(":")
    return f"{scheme}://{host}{slash}{path}", unquote(user), unquote(password)


def basic_token(user: str, password: str) -> str:
    """Credentials as Basic authentication sends them, or "" if there are none."""
    return base64.b64encode(f"{user}:{password}".encode()).decode() if user or password else ""
