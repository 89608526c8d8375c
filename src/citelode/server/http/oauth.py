"""Citelode as an OAuth resource server, as the MCP authorization specification has it. It issues no tokens."""

import contextlib
import re
import time
from typing import Any
from urllib.parse import urlsplit

import jwt
from mcp.server.auth.routes import build_resource_metadata_url
from pydantic import AnyHttpUrl
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from citelode.errors import CitelodeError, ErrorKind, SettingsError
from citelode.net.network import Network
from citelode.server.http.issuer import Issuer, IssuerUnavailableError
from citelode.settings import Settings

# Public-key signatures only. With `none` or HMAC, anyone who has read the issuer's keys could make a token.
_ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")
# The issuer's clock may be a little ahead of ours, and a new token must work at once. Expiry gets no such leeway.
_CLOCK_SKEW_SECONDS = 10
# Entra ID is asked for the scope `api://ID/search`, and writes `search` in the token.
_ENTRA_APPLICATION = re.compile("^api://.*/")


class InsufficientScopeError(CitelodeError):
    """A valid token lacks a scope that the settings require."""

    kind: ErrorKind = "scope"


class ResourceServer:
    """This server's part in OAuth: it checks JWT access tokens, and tells clients where to get one."""

    def __init__(self, issuer_url: str, settings: Settings, network: Network) -> None:
        if not settings.public_url:
            raise SettingsError(
                "CITELODE_OAUTH_ISSUER needs CITELODE_PUBLIC_URL",
                advice="Set it to the address that hosts are given, such as https://citelode.example.org/mcp.",
            )
        self.issuer = Issuer(issuer_url, network)
        self.resource = settings.public_url
        self.scopes = settings.oauth_scopes
        self.metadata_url = str(build_resource_metadata_url(AnyHttpUrl(self.resource)))
        self._audiences = [*_spellings(self.resource), *settings.oauth_audiences]

    async def subject_of(self, token: str) -> str:
        """Whom a token stands for, or "" if it is not valid.

        Raises `InsufficientScopeError` or `IssuerUnavailableError`.
        """
        claims = await self._verified_claims(token)
        if not claims or int(claims["exp"]) < time.time():
            return ""
        granted = _scopes_in(claims)
        if not all(scope in granted or _ENTRA_APPLICATION.sub("", scope) in granted for scope in self.scopes):
            raise InsufficientScopeError(f"The token must have these scopes: {' '.join(self.scopes)}.")
        # A token that a program got for itself may name only that program.
        return str(claims.get("sub") or claims.get("client_id") or claims.get("azp") or "")

    async def metadata(self, request: Request) -> Response:
        """The protected-resource metadata of RFC 9728."""
        # Clients compare the issuer's name letter for letter, so learn how it spells it.
        with contextlib.suppress(IssuerUnavailableError):
            await self.issuer.keys_for(None)
        document: dict[str, object] = {
            "resource": self.resource,
            "resource_name": "Citelode",
            "authorization_servers": [self.issuer.identifier],
            "bearer_methods_supported": ["header"],
        }
        if self.scopes:
            document["scopes_supported"] = self.scopes
        return JSONResponse(document)

    async def _verified_claims(self, token: str) -> dict[str, Any] | None:
        try:
            header = jwt.get_unverified_header(token)
        except jwt.PyJWTError:
            return None
        algorithm = header.get("alg")
        if algorithm not in _ALGORITHMS:
            return None
        for key in await self.issuer.keys_for(header.get("kid")):
            if key.get("alg", algorithm) != algorithm:
                continue
            with contextlib.suppress(jwt.PyJWTError):
                return jwt.decode(
                    token,
                    jwt.PyJWK(key, algorithm),
                    algorithms=[algorithm],
                    issuer=self.issuer.identifier,
                    audience=self._audiences,
                    leeway=_CLOCK_SKEW_SECONDS,
                    options={"require": ["exp", "iss", "aud"]},
                )
        return None


def _scopes_in(claims: dict[str, Any]) -> list[str]:
    """RFC 9068 has one string in `scope`. Some issuers write `scp`, or a list."""
    scopes = claims.get("scope") or claims.get("scp") or ""
    if isinstance(scopes, list):
        return [str(scope) for scope in scopes]
    return str(scopes).split()


def _spellings(resource: str) -> list[str]:
    """The audiences that mean this server. Clients differ on the last slash, and on the path of a bare origin."""
    spellings = [resource, f"{resource}/"]
    if not urlsplit(resource).path:
        spellings.append(f"{resource}/mcp")
    return spellings
