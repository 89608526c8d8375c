"""What Citelode takes from Windows itself: its proxy setting, its TLS, and the Visual C++ runtime."""

import json
import ssl
import winreg

import pytest
import trustme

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
