"""GitHub's REST API: which addresses it serves, and how it limits and refuses (docs.github.com/rest)."""

import re
from urllib.parse import quote, unquote

import httpx2

from citelode.errors import ReadError
from citelode.fetch.sites.api import SiteApi, Steps, id_in, status_error
from citelode.fetch.sites.github import folders, issues, releases
from citelode.fetch.sites.thread import Thread
from citelode.upstream.messages import HttpReply

_HOSTS = ("github.com", "www.github.com")
_NAME = re.compile(r"[\w.-]{1,100}", re.ASCII)
# GitHub's own pages, whose addresses can have the shape of a repository's.
_NOT_OWNERS = frozenset(
    ("apps", "collections", "enterprises", "features", "marketplace", "orgs", "settings", "sponsors", "topics", "users")
)
_GONE = {
    404: "GitHub has no such page, or it is private",
    410: "it was deleted from GitHub",
    451: "GitHub has blocked it for legal reasons",
}


def is_discussion(url: httpx2.URL) -> bool:
    match _repository_page(url):
        case (_, ["discussions", number]):
            return number.isdigit()
    return False


def _repository_page(url: httpx2.URL) -> tuple[str, list[str]] | None:
    """`owner/repository`, and the percent-encoded segments of the path after it."""
    if url.host not in _HOSTS:
        return None
    raw_path = url.raw_path.partition(b"?")[0].decode()
    segments = [unquote(segment) for segment in raw_path.split("/") if segment]
    # A dot segment would lead the request, and its token, out of the repository.
    if len(segments) < 2 or any(part in (".", "..") for segment in segments for part in segment.split("/")):
        return None
    owner, name, *rest = segments
    if not (_NAME.fullmatch(owner) and _NAME.fullmatch(name)) or owner.lower() in _NOT_OWNERS:
        return None
    return f"{owner}/{name}", [quote(segment, safe="") for segment in rest]


def _steps_for(url: httpx2.URL) -> Steps[Thread] | None:
    page = _repository_page(url)
    if page is None:
        return None
    repository, segments = page
    match segments:
        case ["issues", number] if id_in(number):
            return issues.read_issue(repository, int(number))
        case ["pull", number] | ["pull", number, "files" | "changes" | "commits"] if id_in(number):
            return issues.read_issue(repository, int(number), as_pull_request=True)
        case ["releases"] if "q" not in url.params:
            return releases.read_releases(repository, id_in(url.params.get("page", "")) or 1)
        case ["releases", "latest"]:
            return releases.read_release(repository, "latest")
        case ["releases", "tag", *tag] if tag:
            return releases.read_release(repository, f"tags/{'/'.join(tag)}")
        case ["tree", *ref_and_path] if ref_and_path:
            return folders.read_folder(repository, ref_and_path)
    return None


def _is_throttled(reply: HttpReply) -> bool:
    if reply.status != 403:
        return reply.status == 429
    if "retry-after" in reply.headers or reply.headers.get("x-ratelimit-remaining") == "0":
        return True
    # Other 403s are about one repository, as when an organization requires single sign-on.
    message = reply.json.text("message").lower()
    return not message or "rate limit" in message or "abuse" in message


def _error_in(reply: HttpReply) -> ReadError | None:
    """No message of GitHub's is passed on, since that of a refusal holds the user's IP address."""
    if reply.status == 401:
        return ReadError("the API refused the token", advice="Check CITELODE_GITHUB_TOKEN", kind="unauthorized")
    if reply.status == 403:
        return ReadError("the API refused access to this repository", kind="unauthorized")
    if reply.status in _GONE:
        return ReadError(f"{_GONE[reply.status]} (HTTP {reply.status})", kind="not_found")
    return status_error(reply)


API = SiteApi(
    name="github",
    label="GitHub",
    origin="https://api.github.com",
    headers={"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"},
    steps_for=_steps_for,
    is_throttled=_is_throttled,
    error_in=_error_in,
    probe=issues.probe,
    secret_setting="github_token",
    html_caveat="files or comments may be missing",
)
