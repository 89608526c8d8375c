"""Authorization servers for the tests: a real one, and a stand-in that signs whatever token a test asks for."""

import contextlib
import re
import subprocess
import time

import httpx2
import jwt
from cryptography.hazmat.primitives.asymmetric import ec
from jwt.algorithms import ECAlgorithm

from support.programs import PEERS, node


class RealIssuer(contextlib.AbstractContextManager):
    """The oidc-provider package, which is OpenID certified."""

    def __init__(self):
        command = [node(), PEERS / "issuer.js"]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        announcement = next(line for line in self._process.stdout if line.startswith("Serving at "))
        self.url = announcement.split()[-1]

    def __exit__(self, *error):
        self._process.kill()
        self._process.communicate()


async def log_in(url, user):
    """Do what a person does in the browser that a host opens: fill in the login form, and consent."""
    async with httpx2.AsyncClient(follow_redirects=True) as browser:
        page = await browser.get(url)
        for form in ({"prompt": "login", "login": user, "password": "any"}, {"prompt": "consent"}):
            action = re.search(r'<form[^>]* action="([^"]+)"', page.text)
            assert action, page.text
            page = await browser.post(action[1], data=form)


class SigningIssuer:
    """Publishes metadata and keys on a loopback site."""

    def __init__(self, site, audience, *, path="", metadata_path="/.well-known/oauth-authorization-server"):
        self.site = site
        self.url = site.url + path
        self.audience = audience
        self.keys = {}
        self.add_key("first")
        site.add(metadata_path, {"issuer": self.url, "jwks_uri": site.add("/keys", self._key_set)})

    def add_key(self, key_id):
        self.keys[key_id] = new_key()

    def claims(self, **changes):
        """Good claims, but for `changes`. None leaves one out."""
        claims = {"iss": self.url, "aud": self.audience, "sub": "first-user", "scope": "profile search"}
        claims |= {"exp": int(time.time()) + 600} | changes
        return {name: value for name, value in claims.items() if value is not None}

    def token(self, *, key_id="first", key=None, **changes):
        return signed(self.claims(**changes), key or self.keys[key_id], "ES256", kid=key_id)

    def _key_set(self, asked):
        keys = [ECAlgorithm.to_jwk(key.public_key(), as_dict=True) | {"kid": name} for name, key in self.keys.items()]
        return {"keys": keys}


def signed(claims, key, algorithm, **headers):
    return jwt.encode(claims, jwt.Key.load(key, algorithm), algorithm, headers=headers)


def new_key():
    return ec.generate_private_key(ec.SECP256R1())
