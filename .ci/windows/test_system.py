"""What Citelode takes from Windows itself: its proxy setting, its TLS, and the Visual C++ runtime."""

import json
import os
import ssl
import winreg

import pytest
import trustme

from citelode import Client, RefusedError, Settings
from support.documents import FACT, QUESTION, article
from support.listing import listing
from support.site import Site

INTERNET_SETTINGS = r"Software\Microsoft\Windows\CurrentVersion\Internet Settings"


@pytest.fixture
def system_proxy(site):
    """`site`, set as the proxy in Windows' settings."""
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, INTERNET_SETTINGS) as settings:
        winreg.SetValueEx(settings, "ProxyServer", 0, winreg.REG_SZ, f"127.0.0.1:{site.port}")
        winreg.SetValueEx(settings, "ProxyEnable", 0, winreg.REG_DWORD, 1)
        yield site
        winreg.SetValueEx(settings, "ProxyEnable", 0, winreg.REG_DWORD, 0)


def test_the_systems_proxy_is_used_and_checked(citelode, system_proxy):
    system_proxy.routes |= listing(["https://example.org/"])
    variables = {"SEARXNG_URL": "http://searxng.test", "CITELODE_SITE_APIS": "none", "CITELODE_RERANKER": "none"}
    report = {finding["part"]: finding for finding in json.loads(citelode("doctor", "--json", **variables))}
    assert system_proxy.asked("/search")[0].target.startswith("http://searxng.test/")
    assert f"127.0.0.1:{system_proxy.port}" in report["proxy"]["detail"]


@pytest.mark.anyio
@pytest.mark.parametrize("setting", ["project", "folders"])
async def test_a_share_that_a_model_names_is_refused_unseen(setting, tmp_path, monkeypatch):
    """One look at it would have Windows send the user's login there. Here no look gets as far as Windows."""
    seen = []

    def spy_on(look):
        def spy(path, **options):
            if "stranger" in str(path):
                seen.append(path)
                path = tmp_path / "absent"
            return look(path, **options)

        return spy

    for name in ("exists", "isfile", "isdir", "realpath"):
        monkeypatch.setattr(os.path, name, spy_on(getattr(os.path, name)))
    shares = [r"\\stranger\s\a.md", "//stranger/s/a.md", r"\\?\UNC\stranger\s\a.md", r"\??\UNC\stranger\s\a.md"]
    async with Client(Settings(**{setting: str(tmp_path)})) as client:
        for path in (*shares, "file:////stranger/s/a.md"):
            with pytest.raises(RefusedError):
                await client.read(path)
    assert not seen


def test_a_password_after_two_slashes_is_not_taken_for_a_share(citelode, site):
    printed = citelode("ask", "frost", "--from", "//ann:open sesame@wiki/page", "--from", site.add("/", article()))
    assert "wiki/page" in printed
    assert "sesame" not in printed


def test_a_page_is_read_over_tls(citelode, tmp_path):
    """Wine accepts any authority, so this shows the handshake and the name check, and not whom Windows trusts."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("localhost", common_name="localhost").configure_cert(context)
    with Site({"/": article()}, tls=context) as site:
        addresses = [f"https://{host}:{site.port}/" for host in ("localhost", "127.0.0.1")]
        variables = {
            "CITELODE_EXTRA_CA_FILE": tmp_path / "authority.pem",
            "CITELODE_ALLOW_PRIVATE": "localhost,127.0.0.1",
        }
        printed = citelode("read", *addresses, **variables)
    assert printed.count(FACT) == 1
    assert f"{addresses[1]}: the TLS certificate is not trusted" in printed


@pytest.fixture
def no_cpp_runtime():
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, r"Software\Wine\DllOverrides") as overrides:
        winreg.SetValueEx(overrides, "*msvcp140", 0, winreg.REG_SZ, "")  # an empty value forbids loading it
        yield
        winreg.DeleteValue(overrides, "*msvcp140")


def test_a_missing_visual_cpp_runtime_is_named(citelode, tmp_path, no_cpp_runtime):
    (tmp_path / "ridge.html").write_text(article(), "utf-8")
    printed = citelode("ask", QUESTION, "--from", "ridge.html")
    assert FACT in printed
    assert "Visual C++" in printed
