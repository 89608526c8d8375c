"""Stack Exchange's API: which addresses it serves, and how it limits and refuses (api.stackexchange.com/docs)."""

import re

import httpx2

from citelode.core.text import one_line
from citelode.errors import ReadError
from citelode.fetch.sites.api import SiteApi, Steps, contract_error, status_error
from citelode.fetch.sites.stackexchange import questions
from citelode.fetch.sites.thread import Thread
from citelode.upstream.limits import Quota
from citelode.upstream.messages import HttpReply

_SITE = re.compile(
    r"(?:(?:meta\.)?[a-z0-9-]{1,40}\.(?:meta\.)?stackexchange\.com"
    r"|(?:[a-z]{2}\.)?(?:meta\.)?stackoverflow\.com"
    r"|(?:meta\.)?(?:superuser\.com|serverfault\.com|askubuntu\.com|stackapps\.com|mathoverflow\.net))"
)
_NOT_QUESTION_SITES = ("chat.", "data.", "api.", "area51.")
_ID = r"([0-9]{1,12})"
_QUESTION = re.compile(rf"/questions/{_ID}(?:/[^/]*+(?:/{_ID})?)?/?")
_SHARE_LINK = re.compile(rf"/(q|a)/{_ID}(?:/[0-9]*+)?/?")  # the last number is the user who shared it
_COMMENT = re.compile(rf"/posts/comments/{_ID}/?")

_BAD_PARAMETER = 400
_THROTTLE_VIOLATION = 502
_OUTAGES = (500, 503)
_STATED_WAIT = re.compile(r"available in ([0-9]{1,9}) seconds")
_MAX_MESSAGE_CHARS = 120


def _steps_for(url: httpx2.URL) -> Steps[Thread] | None:
    site = url.host.removeprefix("www.")
    if not _SITE.fullmatch(site) or site.startswith(_NOT_QUESTION_SITES):
        return None
    question = _QUESTION.fullmatch(url.path)
    if question:
        linked_answer = int(question[2]) if question[2] else None
        return questions.read_question(site, int(question[1]), linked_answer)
    share_link = _SHARE_LINK.fullmatch(url.path)
    if share_link:
        return questions.read_question(site, int(share_link[2]), as_answer=share_link[1] == "a")
    comment = _COMMENT.fullmatch(url.path)
    if comment:
        return questions.read_comment(site, int(comment[1]))
    return None


def _is_throttled(reply: HttpReply) -> bool:
    # After heavy use, Cloudflare answers in the API's place.
    from_cloudflare = not reply.json and (reply.status == 403 or "cf-mitigated" in reply.headers)
    return reply.status == 429 or from_cloudflare or reply.json.get("error_id") == _THROTTLE_VIOLATION


def _wait_in(reply: HttpReply) -> float:
    stated = _STATED_WAIT.search(reply.json.text("error_message"))
    return int(stated[1]) if stated else reply.json.whole("backoff") or 0


def _quota_in(reply: HttpReply) -> Quota | None:
    remaining = reply.json.whole("quota_remaining")
    return None if remaining is None else Quota(remaining, reply.json.whole("quota_max"))


def _error_in(reply: HttpReply) -> ReadError | None:
    """Every error comes as HTTP 400, and `error_id` tells which."""
    error_id = reply.json.whole("error_id")
    if error_id is None:
        return status_error(reply)
    message = one_line(reply.json.raw("error_message"), _MAX_MESSAGE_CHARS)
    if error_id in _OUTAGES:
        return ReadError("the API is down", advice="Try again later", kind="unavailable")
    if error_id == _BAD_PARAMETER and "no site" in message.lower():
        return ReadError("Stack Exchange has no such site", kind="not_found")
    if "key" in message.lower().replace("`", " ").split():
        return ReadError("the API refused the key", advice="Check CITELODE_STACKEXCHANGE_KEY", kind="unauthorized")
    return contract_error(f"error {error_id}: {message}")


API = SiteApi(
    name="stackexchange",
    label="Stack Exchange",
    origin="https://api.stackexchange.com",
    steps_for=_steps_for,
    is_throttled=_is_throttled,
    wait_in=_wait_in,
    quota_in=_quota_in,
    error_in=_error_in,
    probe=questions.probe,
    secret_setting="stackexchange_key",
    secret_parameter="key",
    # It has no `html_caveat`, since its robots.txt forbids every page.
    named_only_without_secret=True,
    memory_only=True,
    no_repeat_seconds=60,
)
