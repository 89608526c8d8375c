"""What the requests of one read share."""

from dataclasses import dataclass, field
from typing import Literal

import httpx2

from citelode.core.fairness import Slot
from citelode.fetch.access import Access
from citelode.fetch.http.addresses import may_hold_secret, origin_of
from citelode.fetch.http.download import HEADER_ENCODING
from citelode.net.headers import basic_token


@dataclass(eq=False, slots=True)
class Session:
    """The state of one read: its limits, its cookies and logins, and what it has used up. None of it outlives the read.

    `Downloader` takes one with each request. Use it in a `with` block that lasts as long as its bodies are held.
    """

    access: Access
    purpose: Literal["page", "subresource", "robots.txt"] = "page"
    """A subresource is a script, a style sheet or data that a rendered page asks for."""
    max_bytes: int | None = None
    """Replaces the ceiling of the body's format."""
    requests: int = 0
    seconds_used: float = 0.0
    """The time that sites have taken, without the waits for our own turn."""
    private: bool = False
    """An address that may hold a secret, or a host that is not public have had a part in it."""
    cookies: httpx2.Cookies | None = None
    large_body_slot: Slot | None = None
    _basic_tokens: dict[str, str] = field(default_factory=dict)
    _ended: bool = False

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *error: object) -> None:
        self._ended = True
        self.keep(self.large_body_slot)

    def keep(self, slot: Slot | None) -> None:
        """Hold a slot for a large body until the read ends. Its download can outlive that, for another caller."""
        self.large_body_slot = slot
        if slot and self._ended:
            slot.release()

    def request(self, method: str, url: httpx2.URL, headers: httpx2.Headers, body: bytes | None) -> httpx2.Request:
        """A request with the cookies and the login that are due to `url`."""
        origin = origin_of(url)
        if may_hold_secret(str(url)):
            self.private = True
        if url.userinfo:
            self._basic_tokens[origin] = basic_token(url.username, url.password)
            url = url.copy_with(userinfo=b"")
        request = httpx2.Request(method, url, headers=headers, content=body)
        request.headers.encoding = HEADER_ENCODING
        if token := self._basic_tokens.get(origin):  # a login goes to no other origin
            request.headers["Authorization"] = f"Basic {token}"
        if self.cookies:
            self.cookies.set_cookie_header(request)
        return request

    def learn_from(self, response: httpx2.Response) -> None:
        if "Set-Cookie" in response.headers:
            self.cookies = self.cookies or httpx2.Cookies()  # made late, since most reads need none
            self.cookies.extract_cookies(response)
        if response.extensions["private"]:
            self.private = True
