"""Pinning, TLS and proxies, against loopback servers."""

import socket
import ssl

import pytest
import trustme

from citelode import ReadError, RefusedError, SearchError, SettingsError
from support.documents import FACT, article
from support.proxy import proxy_to
from support.site import Reply

pytestmark = pytest.mark.anyio


class Resolver:
    """Gives each answer once, and then the last again."""

    def __init__(self, *answers):
        self.answers, self.asked = list(answers), []

    async def __call__(self, host):
        self.asked.append(host)
        answer = self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
        if not answer:
            raise socket.gaierror("unknown name")
        return answer


@pytest.fixture
def secure(serve, tmp_path):
    """A site with a certificate for two names, and the file that holds its authority."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("site.test", "raw.githubusercontent.com").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    return serve({"/": article()}, tls=context), tmp_path / "ca.pem"


async def test_the_checked_address_is_the_one_connected_to(connect, site):
    site.add("/", article())
    resolver = Resolver(["127.0.0.1"], ["10.0.0.1"])
    assert FACT in str(await connect(resolver=resolver).read(f"http://site.test:{site.port}/"))
    assert resolver.asked == ["site.test"]
    assert site.requests[0].headers["Host"] == f"site.test:{site.port}"


async def test_a_dead_address_gives_way_to_the_next(connect, site):
    site.add("/", article())
    web = connect(allow_private="site.test", resolver=Resolver(["::1", "127.0.0.1"]))
    assert FACT in str(await web.read(f"http://site.test:{site.port}/"))


async def test_a_silent_address_is_raced(connect, site):
    site.add("/", article())
    try:
        silent = socket.create_server(("127.0.0.2", site.port), backlog=0)
    except OSError:
        pytest.skip("this system has one loopback address")
    with silent, socket.create_connection(silent.getsockname()):  # its queue is full, so the next caller hangs
        web = connect(allow_private="site.test", resolver=Resolver(["127.0.0.2", "127.0.0.1"]))
        assert FACT in str(await web.read(f"http://site.test:{site.port}/"))


async def test_an_unknown_name_is_named(connect):
    with pytest.raises(ReadError, match=r"site\.test does not resolve"):
        await connect(resolver=Resolver([])).read("https://site.test/")


async def test_the_certificate_is_verified_for_the_name(connect, secure):
    site, authority = secure
    web = connect(resolver=Resolver(["127.0.0.1"]), ca_file=authority)
    assert FACT in str(await web.read(f"https://site.test:{site.port}/"))
    with pytest.raises(ReadError, match=r"certificate is not trusted.*other\.test"):
        await web.read(f"https://other.test:{site.port}/")


async def test_an_unknown_authority_is_refused_until_it_is_added(connect, secure):
    site, authority = secure
    url = f"https://site.test:{site.port}/"
    with pytest.raises(ReadError, match=r"certificate is not trusted.*CITELODE_EXTRA_CA_FILE"):
        await connect(resolver=Resolver(["127.0.0.1"])).read(url)
    assert FACT in str(await connect(resolver=Resolver(["127.0.0.1"]), extra_ca_file=authority).read(url))


async def test_a_missing_certificate_file_names_its_variable(connect, tmp_path):
    with pytest.raises(SettingsError, match="SSL_CERT_FILE"):
        await connect(ca_file=tmp_path / "absent.pem").read("https://127.0.0.1:1/")


async def test_a_name_unknown_here_goes_through_the_proxy(connect, site):
    site.add("/page", article())
    web = connect(allow_private="", http_proxy=f"ann:sesame@127.0.0.1:{site.port}", resolver=Resolver([]))
    assert FACT in str(await web.read("http://site.test/page"))
    assert site.requests[0].target == "http://site.test/page"
    assert site.requests[0].headers["Proxy-Authorization"] == "Basic YW5uOnNlc2FtZQ=="


@pytest.mark.parametrize("host", ["10.0.0.1", "2130706433", "localhost", "intranet", "printer.local", "inside.test"])
async def test_private_hosts_are_refused_behind_a_proxy(connect, site, host):
    async def resolver(name):
        return ["192.168.0.9"] if name == "inside.test" else []

    with pytest.raises(RefusedError):
        await connect(allow_private="", all_proxy=site.url, resolver=resolver).read(f"http://{host}/")
    assert not site.requests


@pytest.mark.parametrize(("scheme", "lookups"), [("socks5", 1), ("socks", 1), ("socks5h", 0), ("http", 1)])
async def test_https_goes_through_each_kind_of_proxy(connect, secure, scheme, lookups):
    (site, authority), resolver = secure, Resolver([])
    async with proxy_to(site.port) as (proxy, names):
        web = connect(allow_private="", all_proxy=f"{scheme}://{proxy}", resolver=resolver, ca_file=authority)
        assert FACT in str(await web.read("https://site.test/"))
    assert names == ["site.test"]
    assert len(resolver.asked) == lookups


@pytest.mark.parametrize("entry", ["site.test", ".test", "*", "other.org, site.test"])
async def test_no_proxy_goes_direct(connect, serve, entry):
    site, proxy = serve({"/": article()}), serve()
    web = connect(all_proxy=proxy.url, no_proxy=entry, resolver=Resolver(["127.0.0.1"]))
    assert FACT in str(await web.read(f"http://www.site.test:{site.port}/"))
    assert not proxy.requests


@pytest.mark.parametrize("scheme", ["http", "socks5"])
async def test_a_dead_proxy_is_named_without_its_password(connect, scheme):
    web = connect(all_proxy=f"{scheme}://ann:sesame@127.0.0.1:1", resolver=Resolver([]))
    with pytest.raises(ReadError, match="through the proxy") as raised:
        await web.read("http://site.test/")
    assert "sesame" not in str(raised.value)


async def test_a_proxy_whose_password_has_a_raw_slash_is_refused_without_it(connect):
    resolver = Resolver([])
    with pytest.raises(ReadError, match="proxy's address is not valid") as raised:
        await connect(all_proxy="socks5h://u:/sesame@127.0.0.1:1", resolver=resolver).read("http://site.test/")
    assert "sesame" not in str(raised.value)
    assert not resolver.asked


def test_the_suite_notices_a_way_out_of_loopback(stays_on_loopback):
    with pytest.raises(OSError, match="a test tried to reach"):
        socket.getaddrinfo("site.invalid", 80, flags=socket.AI_NUMERICHOST)
    stays_on_loopback.unlink()


async def test_a_github_file_is_read_raw(connect, secure):
    site, authority = secure
    site.add("/owner/project/main/a.py", Reply("one = 1\ntwo = 2\nthree = 3\n", type="text/plain"))
    async with proxy_to(site.port) as (proxy, names):
        web = connect(all_proxy=f"socks5h://{proxy}", ca_file=authority)
        reading = await web.read("https://github.com/owner/project/blob/main/a.py?plain=1#L2-L2")
    assert names == ["raw.githubusercontent.com"]
    assert reading.excerpts[0].text == "two = 2\n"
    assert reading.page.url.startswith("https://github.com/owner/project/blob/")


async def test_a_get_has_no_content_length(web, site):
    await web.read(site.add("/", article()))
    assert "Content-Length" not in site.requests[0].headers


@pytest.mark.parametrize("status", [403, 502, 503, None])
async def test_a_proxy_before_a_local_provider_is_named(connect, serve, status):
    port = serve({"*": Reply("No route", status)}).port if status else 1
    web = connect(providers="searxng", searxng_urls=serve().url, http_proxy=f"ann:sesame@127.0.0.1:{port}")
    with pytest.raises(SearchError, match=rf"proxy 127\.0\.0\.1:{port}\b.*NO_PROXY") as raised:
        await web.search("tides")
    assert "sesame" not in str(raised.value)
