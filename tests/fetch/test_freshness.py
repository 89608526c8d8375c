"""RFC 9111, header by header."""

import email.utils
import time

import pytest

from citelode.fetch.cache.freshness import cache_policy


def date(seconds_from_now):
    return email.utils.formatdate(time.time() + seconds_from_now, usegmt=True)


@pytest.mark.parametrize(
    ("headers", "lifetime"),
    [
        ({}, None),
        ({"cache-control": "public", "age": "9000"}, None),
        ({"cache-control": 'Public, MAX-AGE="600"'}, 600),
        ({"cache-control": "max-age=600", "age": "500"}, 100),
        ({"cache-control": "max-age=600", "age": "700"}, 0),
        ({"cache-control": "max-age=600", "date": -400}, 200),
        ({"cache-control": "max-age=600, max-age=5"}, 600),
        ({"cache-control": "max-age=600, no-cache"}, 0),
        ({"cache-control": 'max-age=600, no-cache="Set-Cookie"'}, 600),
        ({"cache-control": "max-age=0, s-maxage=600"}, 0),
        ({"cache-control": "max-age=soon"}, 0),
        ({"cache-control": "max-age=-1"}, 0),
        ({"cache-control": "max-age=31536000, immutable"}, 86_400),
        ({"cache-control": "max-age=600", "vary": "*"}, 0),
        ({"cache-control": "max-age=600", "expires": "0", "pragma": "no-cache"}, 600),
        ({"expires": 300, "date": 0}, 300),
        ({"expires": 5300, "date": 5000}, 300),
        ({"expires": "0"}, 0),
        ({"pragma": "no-cache"}, 0),
    ],
)
def test_the_lifetime(headers, lifetime):
    headers = {name: date(value) if isinstance(value, int) else value for name, value in headers.items()}
    assert cache_policy(headers, shared=False).lifetime == (lifetime and pytest.approx(lifetime, abs=5))


def test_a_teams_cache_obeys_s_maxage():
    assert cache_policy({"cache-control": "max-age=600, s-maxage=5"}, shared=True).lifetime == 5
