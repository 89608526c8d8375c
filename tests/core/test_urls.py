"""No password is printed, and no address without one is changed."""

import random
import string

import pytest

from citelode.core.urls import (
    address_without_credentials,
    split_addresses,
    without_credentials,
)


def test_a_password_of_any_characters_is_removed():
    for seed in range(3000):
        chance = random.Random(seed)
        noise = "".join(chance.choices(string.punctuation + "  //##??@@é7", k=chance.randint(0, 6)))
        host = chance.choice(["example.org", "127.0.0.1:8080", "localhost", "[::1]:80"])
        address = f"{chance.choice(['ann', 'ann.lee', ''])}:Pq{noise}Zx@{host}/a?b"
        assert address_without_credentials(f"http://{address}") == f"http://{host}/a?b"


@pytest.mark.parametrize("password", ["/x", "#x", " x", "123/x", "12#x", "a://b", "a http://b", "a https://b:c/d"])
def test_a_password_that_begins_like_a_port_is_removed(password):
    assert address_without_credentials(f"https://ann:{password}@example.org/") == "https://example.org/"


@pytest.mark.parametrize(
    "text",
    [
        "https://example.org/@ann",
        "https://example.org:8443/@scope/pkg@1.2",
        "http://localhost:8080/pkg@1.2.3/x.js",
        "http://wiki:8080/mail?to=ann@example.org",
        "http://[::1]:80/ann@example.org",
        "C:\\mail\\ann@example.org.txt",
        "c:/mail/ann@example.org.txt",
    ],
)
def test_an_at_sign_after_the_host_stays(text):
    assert address_without_credentials(text) == text


def test_each_address_loses_its_own_login():
    assert without_credentials("http://a:b/c@x.org/1 and http://token@y.org/2") == "http://x.org/1 and http://y.org/2"
    assert address_without_credentials("ann:p#w@example.org/a") == "example.org/a"
    assert address_without_credentials("//ann:p#w@example.org/a") == "//example.org/a"


@pytest.mark.parametrize("first", ["http://ann:a@x.org/", "http://wiki:8080", "a b.md", "C:\\a.md", "http://[::1]"])
def test_a_list_is_cut_between_addresses(first):
    others = ["http://bob:pw@y.org/", "https://z.org/@ann"]
    assert split_addresses(f"{first} {others[0]}, {others[1]}") == [first, *others]


@pytest.mark.parametrize("address", ["http://ann:a http://b@x.org/", "ann:a, http://b@x.org"])
def test_a_list_is_never_cut_inside_a_password(address):
    assert split_addresses(address) == [address]


@pytest.mark.parametrize("login", ["ann.lee:123/x", "ann.lee:8080#x", "ann:12?x=", "ann@corp.example:1/x"])
def test_an_error_hides_what_may_be_a_login(login):
    assert address_without_credentials(f"http://{login}@127.0.0.1:81/a") == "http://127.0.0.1:81/a"


@pytest.mark.parametrize("address", ["http://localhost:81/pkg@1.2", "https://a.org/b@c.org", "C:\\ann@example.org.txt"])
def test_an_error_keeps_what_cannot_be_a_login(address):
    assert address_without_credentials(address) == address


@pytest.mark.parametrize("before", ["", "//", "http://", "http://archive.example/web/http://", "/go?to=https://"])
@pytest.mark.parametrize("login", ["u:/b", "u:b", "ann:a/b", "u:/b@c"])
def test_a_login_goes_wherever_its_address_stands(before, login):
    assert address_without_credentials(f"{before}{login}@host/a") == f"{before}host/a"
