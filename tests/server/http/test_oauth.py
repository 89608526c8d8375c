"""`serve --http` as an OAuth resource server."""

import asyncio
import base64
import json
import time

import httpx2
import jwt
import pytest
from mcp import Client
from mcp.client.oauth import BrowserAuth, ClientCredentialsAuth

from citelode.server.http import issuer as issuer_module
from citelode.server.http.issuer import Issuer, IssuerUnavailableError
from citelode.server.http.oauth import ResourceServer
from citelode.settings import Settings
from support.documents import FACT, article
from support.oauth import RealIssuer, SigningIssuer, log_in, new_key, signed
from support.programs import HttpServer, citelode, free_port, text_of
from support.site import Reply, Site

pytestmark = pytest.mark.anyio

PUBLIC_URL = "https://citelode.example.org/mcp"
METADATA_PATH = "/.well-known/oauth-protected-resource/mcp"
RATE_LIMIT = 5


@pytest.fixture(scope="module")
def issuer():
    with Site() as site:
        yield SigningIssuer(site, PUBLIC_URL)


@pytest.fixture(scope="module")
def server(issuer):
    with HttpServer(
        CITELODE_OAUTH_ISSUER=issuer.url,
        CITELODE_PUBLIC_URL=PUBLIC_URL,
        CITELODE_OAUTH_SCOPES="search",
        CITELODE_TOKEN="static-secret",
        CITELODE_CLIENT_RATE_LIMIT=RATE_LIMIT,
        CITELODE_TRUSTED_PROXIES="127.0.0.1",
        CITELODE_CACHE="memory",
        CITELODE_RERANKER="none",
    ) as server:
        yield server


def ping(server, token, **headers):
    if token:
        headers["Authorization"] = f"Bearer {token}"
    return server.post("ping", headers=headers)


def encoded(part):
    return base64.urlsafe_b64encode(json.dumps(part).encode()).rstrip(b"=").decode()


def with_other_claims(issuer):
    header, _, signature = issuer.token().split(".")
    return f"{header}.{encoded(issuer.claims(sub='someone-else'))}.{signature}"


def with_header(issuer, **header):
    return f"{encoded(header)}.{issuer.token().partition('.')[2]}"


WRONG_TOKENS = {
    "expired": lambda issuer: issuer.token(exp=int(time.time()) - 2),
    "never expires": lambda issuer: issuer.token(exp=None),
    "expiry is zero": lambda issuer: issuer.token(exp=0),
    "expiry is no number": lambda issuer: issuer.token(exp="soon"),
    "expiry is a list": lambda issuer: issuer.token(exp=[1]),
    "not valid yet": lambda issuer: issuer.token(nbf=int(time.time()) + 600),
    "another issuer": lambda issuer: issuer.token(iss="https://other.example.org"),
    "part of the issuer": lambda issuer: issuer.token(iss=issuer.url[:-1]),
    "no issuer": lambda issuer: issuer.token(iss=None),
    "another audience": lambda issuer: issuer.token(aud="https://other.example.org/mcp"),
    "another path of our host": lambda issuer: issuer.token(aud=f"{PUBLIC_URL}-other"),
    "an ID token, which is for its client": lambda issuer: issuer.token(aud="some-client-id"),
    "no audience": lambda issuer: issuer.token(aud=None),
    "stands for no one": lambda issuer: issuer.token(sub=None),
    "subject is no text": lambda issuer: issuer.token(sub=["first-user"]),
    "signed with another key": lambda issuer: issuer.token(key=new_key()),
    "changed after signing": with_other_claims,
    "unsigned": lambda issuer: jwt.encode(issuer.claims(), None, "none", headers={"kid": "first"}),
    "signed with a shared secret": lambda issuer: signed(issuer.claims(), "s" * 32, "HS256", kid="first"),
    "algorithm of another key type": lambda issuer: with_header(issuer, alg="RS256", kid="first"),
    "algorithm is no text": lambda issuer: with_header(issuer, alg=["ES256"], kid="first"),
    "key ID is no text": lambda issuer: with_header(issuer, alg="ES256", kid={}),
    "cut short": lambda issuer: issuer.token()[:-8],
    "header is no object": lambda issuer: f"{encoded([1])}.e30.e30",
    "header is deeply nested": lambda issuer: f"{base64.urlsafe_b64encode(b'[' * 9000).decode()}.e30.e30",
    "no JWT": lambda issuer: "opaque",
}


async def test_the_sdks_client_logs_in_at_a_real_authorization_server(site):
    port = free_port()
    url = f"http://127.0.0.1:{port}/mcp"
    logins = []

    async def open_browser(address):
        logins.append(asyncio.create_task(log_in(address, "first-user")))

    variables = {"CITELODE_PUBLIC_URL": url, "CITELODE_OAUTH_SCOPES": "search", "CITELODE_RERANKER": "none"}
    with RealIssuer() as issuer, HttpServer("--port", str(port), CITELODE_OAUTH_ISSUER=issuer.url, **variables):
        person = BrowserAuth("test", open_url=open_browser)
        program = ClientCredentialsAuth(
            url, issuer=issuer.url, client_id="batch-job", client_secret="batch-secret", scopes=["search"]
        )
        for auth in (person, program):
            async with asyncio.timeout(60), Client(url, auth=auth) as client:
                assert FACT in await text_of(client, "read_page", {"url": site.add("/", article())})
    (login,) = logins
    await login


def test_a_caller_without_a_token_is_told_where_to_get_one(server, issuer):
    reply = ping(server, None)
    assert reply.status_code == 401
    challenge = reply.headers["WWW-Authenticate"]
    assert f'resource_metadata="https://citelode.example.org{METADATA_PATH}"' in challenge
    assert "error=" not in challenge
    for path in (METADATA_PATH, METADATA_PATH.removesuffix("/mcp")):
        metadata = httpx2.get(server.base + path, headers={"Host": "citelode.example.org"}).json()
        assert (metadata["resource"], metadata["authorization_servers"]) == (PUBLIC_URL, [issuer.url])


def test_good_tokens_and_static_ones_get_in(server, issuer):
    tokens = [
        issuer.token(),
        issuer.token(aud=["https://other.example.org", f"{PUBLIC_URL}/"]),
        issuer.token(scope=None, scp=["search"]),
        issuer.token(sub=None, client_id="batch-job"),
        issuer.token(nbf=int(time.time()) + 3),
        signed(issuer.claims(), issuer.keys["first"], "ES256"),
        "static-secret",
    ]
    assert [ping(server, token).status_code for token in tokens] == [200] * len(tokens)


@pytest.mark.parametrize("fault", WRONG_TOKENS)
def test_a_wrong_token_is_refused(server, issuer, fault):
    reply = ping(server, WRONG_TOKENS[fault](issuer))
    assert reply.status_code == 401
    assert 'error="invalid_token"' in reply.headers["WWW-Authenticate"]


@pytest.mark.parametrize("scope", [None, "profile", "searching"])
def test_a_token_without_the_scope_is_told_which_it_needs(server, issuer, scope):
    reply = ping(server, issuer.token(scope=scope))
    assert reply.status_code == 403
    assert 'error="insufficient_scope"' in reply.headers["WWW-Authenticate"]
    assert 'scope="search"' in reply.headers["WWW-Authenticate"]


def test_a_token_in_the_address_is_not_read(server, issuer):
    assert httpx2.post(server.url, params={"access_token": issuer.token()}).status_code == 401


def test_the_subject_is_the_client_whatever_its_token_and_address(server, issuer):
    statuses = [
        ping(server, issuer.token(sub="busy-user", jti=str(n)), **{"X-Forwarded-For": f"192.0.2.{n}"}).status_code
        for n in range(RATE_LIMIT + 2)
    ]
    assert (statuses[0], statuses[-1]) == (200, 429)
    assert ping(server, issuer.token(sub="quiet-user")).status_code == 200


def test_an_issuer_that_is_down_does_not_make_hosts_log_in_again(site):
    issuer = SigningIssuer(site, PUBLIC_URL)
    keys = site.routes["/keys"]
    site.add("/keys", Reply(status=500))
    with HttpServer(CITELODE_OAUTH_ISSUER=issuer.url, CITELODE_PUBLIC_URL=PUBLIC_URL) as server:
        assert ping(server, issuer.token()).status_code == 503
        site.add("/keys", keys)
        assert ping(server, issuer.token()).status_code == 200


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ({"CITELODE_OAUTH_ISSUER": "https://login.example.org"}, "CITELODE_PUBLIC_URL"),
        ({"CITELODE_OAUTH_ISSUER": "http://login.example.org", "CITELODE_PUBLIC_URL": PUBLIC_URL}, "https"),
    ],
)
def test_an_unsafe_setup_does_not_start(variables, named):
    run = citelode("serve", "--http", "--port", "0", **variables)
    assert run.returncode == 2
    assert named in run.stderr


async def test_keys_rotate(site, web, monkeypatch):
    issuer = SigningIssuer(site, PUBLIC_URL)
    verifier = ResourceServer(issuer.url, Settings(public_url=PUBLIC_URL), web.network)
    old_token = issuer.token()
    assert all(await asyncio.gather(*(verifier.subject_of(old_token) for _ in range(10))))
    assert len(site.asked("/keys")) == 1

    issuer.add_key("second")
    assert await verifier.subject_of(issuer.token(key_id="second"))

    del issuer.keys["first"]
    monkeypatch.setattr(issuer_module, "_FRESH_SECONDS", 0)
    assert not await verifier.subject_of(old_token)


async def test_unknown_key_ids_cause_few_downloads(site, web):
    issuer = SigningIssuer(site, PUBLIC_URL)
    verifier = ResourceServer(issuer.url, Settings(public_url=PUBLIC_URL), web.network)
    for number in range(30):
        assert not await verifier.subject_of(issuer.token(key_id=str(number), key=new_key()))
    assert len(site.asked("/keys")) <= 6


async def test_known_keys_outlive_a_short_outage_but_not_a_long_one(site, web, monkeypatch):
    issuer = SigningIssuer(site, PUBLIC_URL)
    verifier = ResourceServer(issuer.url, Settings(public_url=PUBLIC_URL), web.network)
    assert await verifier.subject_of(issuer.token())
    site.add("/keys", Reply(status=500))
    monkeypatch.setattr(issuer_module, "_FRESH_SECONDS", 0)
    assert await verifier.subject_of(issuer.token())
    monkeypatch.setattr(issuer_module, "_STALE_SECONDS", 0)
    with pytest.raises(IssuerUnavailableError):
        await verifier.subject_of(issuer.token())


@pytest.mark.parametrize(
    ("path", "metadata_path"),
    [
        ("/realms/team", "/realms/team/.well-known/openid-configuration"),
        ("/tenant", "/.well-known/oauth-authorization-server/tenant"),
        ("/", "/.well-known/openid-configuration"),
    ],
)
async def test_the_issuer_is_found_however_it_publishes_itself(site, web, path, metadata_path):
    issuer = SigningIssuer(site, PUBLIC_URL, path=path, metadata_path=metadata_path)
    verifier = ResourceServer(issuer.url.rstrip("/"), Settings(public_url=PUBLIC_URL), web.network)
    assert await verifier.subject_of(issuer.token())


async def test_another_issuers_metadata_is_not_used(site, web):
    site.add("/.well-known/oauth-authorization-server", {"issuer": "https://other.example.org", "jwks_uri": site.url})
    with pytest.raises(IssuerUnavailableError, match="another issuer's"):
        await Issuer(site.url, web.network).download()


def test_an_entra_id_token_is_taken_for_the_audience_that_is_set(site):
    issuer = SigningIssuer(site, PUBLIC_URL)
    client_id = "6E74172B-be56-4843-9ff4-e66a39bb12e3"
    variables = {"CITELODE_OAUTH_AUDIENCE": client_id, "CITELODE_OAUTH_SCOPES": f"api://{client_id}/search"}
    variables |= {"CITELODE_OAUTH_ISSUER": issuer.url, "CITELODE_PUBLIC_URL": PUBLIC_URL, "CITELODE_RERANKER": "none"}
    with HttpServer(**variables) as server:
        assert ping(server, issuer.token(aud=client_id, scope=None, scp="profile search")).status_code == 200
        assert ping(server, issuer.token(aud=client_id, scope=None)).status_code == 403  # as an ID token has none
        assert ping(server, issuer.token(aud="another-application", scope=None, scp="search")).status_code == 401
