"""Download a model's files from the Hugging Face Hub, or from the mirror that `HF_ENDPOINT` names.

`huggingface_hub` gives the addresses and the token. Its own downloader is not used: it retries a stalled connection
for over a minute, and it cannot be told to trust another authority without changing it for the whole process.
"""

import hashlib
import os
import re
import ssl
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

import httpx2

from citelode.errors import ModelError
from citelode.inference.files import PINNED_REVISIONS, HubModel
from citelode.inference.progress import progress_bar
from citelode.net.proxies import Proxies
from citelode.net.tls import ssl_context
from citelode.settings import Settings

_CONNECT_SECONDS = 3
_STALL_SECONDS = 10  # unless HF_HUB_DOWNLOAD_TIMEOUT says otherwise, as it does for the Hub's own library
_SHA256 = re.compile(r"[0-9a-f]{64}")
_COMMIT = re.compile(r"[0-9a-f]{40}")
_OFFLINE_ADVICE = "Copy the model folder from another machine, or set CITELODE_RERANKER=none"


class _ProxiedTransport(httpx2.BaseTransport):
    """Sends each request through the proxy that a page at its address would take."""

    def __init__(self, settings: Settings) -> None:
        self._proxies = Proxies(settings)
        self._trust = ssl_context(settings)
        self._by_proxy: dict[str, httpx2.HTTPTransport] = {}

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        address = self._proxies.for_url(request.url)
        if address not in self._by_proxy:
            proxy_trust = self._trust if address.startswith("https") else None
            proxy = httpx2.Proxy(address, ssl_context=proxy_trust) if address else None
            self._by_proxy[address] = httpx2.HTTPTransport(verify=self._trust, proxy=proxy)
        return self._by_proxy[address].handle_request(request)

    def close(self) -> None:
        for transport in self._by_proxy.values():
            transport.close()


def download(model: HubModel, names: Sequence[str], work: Path, settings: Settings) -> Path:
    """Download the files `names` to a folder under `work`, and return it. What is there already is resumed."""
    from huggingface_hub import constants, get_token, hf_hub_url

    if constants.HF_HUB_OFFLINE:
        raise ModelError("it is not on disk, and HF_HUB_OFFLINE is set", advice=_OFFLINE_ADVICE, kind="offline")
    headers = {"User-Agent": settings.user_agent, "Accept-Encoding": "identity"}
    token = None if model.repository in PINNED_REVISIONS else get_token()  # public models need not learn who asks
    if token:
        headers["Authorization"] = f"Bearer {token}"  # httpx drops it on a redirect to another host
    stall_seconds = float(os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT") or _STALL_SECONDS)
    host = urlsplit(constants.ENDPOINT).hostname

    try:
        with httpx2.Client(
            headers=headers,
            transport=_ProxiedTransport(settings),
            timeout=httpx2.Timeout(stall_seconds, connect=_CONNECT_SECONDS),
            follow_redirects=True,
        ) as client:
            # A branch may move between two files, or two attempts, so all of them are taken from one commit.
            commit = model.revision
            if not _COMMIT.fullmatch(commit):
                reply = client.head(hf_hub_url(model.repository, names[0], revision=commit)).raise_for_status()
                named = _hub_header(reply, "X-Repo-Commit")
                commit = named if _COMMIT.fullmatch(named) else commit
            for name in names:
                address = hf_hub_url(model.repository, name, revision=commit)
                _download_file(client, address, work / commit / name, f"Fetching {model.repository}")
    except httpx2.HTTPStatusError as error:
        raise _refusal(error.response, model) from error
    except httpx2.ReadTimeout as error:
        cause = f"the download from {host} stalled for {stall_seconds:g} s"
        raise ModelError(cause, advice="The next attempt resumes it", kind="timeout") from error
    except httpx2.HTTPError as error:
        raise _unreachable(error) from error
    return work / commit


def _download_file(client: httpx2.Client, address: str, target: Path, label: str) -> None:
    if target.is_file():
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{target.name}.incomplete")
    have = partial.stat().st_size if partial.is_file() else 0

    with client.stream("GET", address, headers={"Range": f"bytes={have}-"} if have else {}) as reply:
        if reply.status_code == httpx2.codes.RANGE_NOT_SATISFIABLE and have:
            partial.unlink()
            _download_file(client, address, target, label)
            return
        reply.raise_for_status()
        if reply.status_code != httpx2.codes.PARTIAL_CONTENT:
            have = 0
        length = reply.headers.get("Content-Length", "")
        total = have + int(length) if length.isdecimal() else None
        with partial.open("ab" if have else "wb") as file, progress_bar(label, have, total) as advance:
            for chunk in reply.iter_bytes():
                file.write(chunk)
                advance(len(chunk))

    checksum = _hub_header(reply, "X-Linked-ETag").strip('"')  # the SHA-256 of a large file
    if _SHA256.fullmatch(checksum):
        with partial.open("rb") as downloaded:
            intact = hashlib.file_digest(downloaded, "sha256").hexdigest() == checksum
        if not intact:
            partial.unlink()
            raise ModelError(f"{target.name} arrived damaged", advice="The next attempt starts anew", kind="damaged")
    partial.rename(target)


def _hub_header(reply: httpx2.Response, name: str) -> str:
    """A header that the Hub sets on its own reply, which for a large file is a redirect to its storage."""
    for step in (*reply.history, reply):
        if name in step.headers:
            return step.headers[name]
    return ""


def _refusal(reply: httpx2.Response, model: HubModel) -> ModelError:
    cause = f"the Hugging Face Hub answered {reply.status_code} for {model.repository}"
    if reply.status_code in (401, 403, 404):  # the Hub answers 401 for a repository that does not exist, too
        advice = "Check the name, and that it has safetensors weights. A private model needs HF_TOKEN"
        return ModelError(cause, advice=advice, kind="not_found")
    return ModelError(cause, advice="Try again later", kind="unavailable")


def _unreachable(error: httpx2.HTTPError) -> ModelError:
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, ssl.SSLCertVerificationError):
            advice = "For a private authority, set CITELODE_EXTRA_CA_FILE"
            return ModelError("the TLS certificate of the Hugging Face Hub is not trusted", advice=advice, kind="tls")
        cause = cause.__cause__ or cause.__context__
    if isinstance(error, httpx2.RemoteProtocolError | httpx2.ReadError):
        return ModelError("the download broke off", advice="The next attempt resumes it", kind="network")
    return ModelError(
        f"the Hugging Face Hub cannot be reached ({type(error).__name__})", advice=_OFFLINE_ADVICE, kind="network"
    )
