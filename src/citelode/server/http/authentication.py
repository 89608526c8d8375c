"""Who is calling: the holder of a static token, the subject of an OAuth token, or anyone if neither is set up."""

import hashlib
import hmac
import math
from collections.abc import Sequence

from pydantic import SecretStr
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from citelode.server.http.issuer import RETRY_SECONDS, IssuerUnavailableError
from citelode.server.http.metrics import Metrics
from citelode.server.http.oauth import InsufficientScopeError, ResourceServer
from citelode.server.http.responses import ErrorReply

_CLIENT_KEY = "citelode.client"


def client_name(scope: Scope) -> str:
    """Whom limits are counted against, for a request that has passed `Authentication`."""
    name: str = scope[_CLIENT_KEY]
    return name


class Authentication:
    """ASGI middleware that lets only known callers through."""

    def __init__(
        self, app: ASGIApp, tokens: Sequence[SecretStr], oauth: ResourceServer | None, metrics: Metrics
    ) -> None:
        self._app = app
        self._digests = [_digest(token.get_secret_value()) for token in tokens]
        self._oauth = oauth
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        outcome = await self._client_or_error(HTTPConnection(scope))
        if isinstance(outcome, ErrorReply):
            await outcome(scope, receive, send)
        else:
            await self._app({**scope, _CLIENT_KEY: outcome}, receive, send)

    async def _client_or_error(self, connection: HTTPConnection) -> str | ErrorReply:
        scheme, _, credentials = connection.headers.get("authorization", "").partition(" ")
        token = credentials.strip() if scheme.lower() == "bearer" else ""
        try:
            client = await self._identify(token, connection.client.host if connection.client else "")
        except IssuerUnavailableError:
            # The token may be good. A 401 would make the host throw it away and send its user to log in again.
            self._metrics.refused("issuer")
            message = "The authorization server's keys cannot be had just now. Try again."
            return ErrorReply(503, message, {"Retry-After": str(math.ceil(RETRY_SECONDS))})
        except InsufficientScopeError as error:
            return self._challenge(403, "insufficient_scope", str(error))
        if client:
            return client

        if self._oauth:
            message = f"Log in with OAuth, or send a token for {self._oauth.resource} that has not expired."
        else:
            message = "Send one of the server's tokens in the header `Authorization: Bearer TOKEN`."
        # RFC 6750, 3.1: no error is named unless a token was sent.
        return self._challenge(401, "invalid_token" if token else "", message)

    async def _identify(self, token: str, address: str) -> str:
        """The client's name, or "" if the token is not valid."""
        if not self._digests and not self._oauth:
            return f"anyone at {address}"
        digest = _digest(token)
        if self._is_static_token(digest):
            return f"token {digest.hex()} at {address}"  # a team often shares one token
        subject = await self._oauth.subject_of(token) if self._oauth else ""
        return f"subject {subject}" if subject else ""

    def _is_static_token(self, digest: bytes) -> bool:
        """Digests are compared, and all of them, so that the time taken tells neither content nor length."""
        matches = [hmac.compare_digest(digest, known) for known in self._digests]
        return any(matches)

    def _challenge(self, status: int, error_code: str, message: str) -> ErrorReply:
        self._metrics.refused("token")
        parameters = {"realm": "citelode", "error": error_code}
        if self._oauth:
            parameters["resource_metadata"] = self._oauth.metadata_url
            parameters["scope"] = " ".join(self._oauth.scopes)
        listed = ", ".join(f'{name}="{value}"' for name, value in parameters.items() if value)
        return ErrorReply(status, message, {"WWW-Authenticate": f"Bearer {listed}"})


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()
