"""Pages that need JavaScript, in a real Chromium."""

import asyncio
import os
import signal
import socket
import sys

import pytest

from citelode import ReadError, RefusedError
from citelode.core.site_part import SiteFilter
from citelode.fetch.browser import programs
from support.documents import FACT, PROSE, article
from support.programs import command_line, descendants, eventually
from support.site import Reply, redirect

pytestmark = pytest.mark.anyio


def shell(script):
    return f'<html><head><title>App</title></head><body><div id="root"></div><script>{script}</script></body></html>'


def drawing(text=f"'{FACT}'"):
    return f"root.innerHTML = '<article><p>{' '.join(PROSE).replace(chr(39), '')}</p><p>' + {text} + '</p></article>';"


def browsers():
    return [
        pid
        for pid in descendants(os.getpid())
        if "--remote-debugging-pipe" in (line := command_line(pid)) and "--type=" not in line and "/bin/sh" not in line
    ]


async def test_a_shell_is_rendered_in_a_fresh_context_each_time(web, site, chromium):
    site.add("/api", redirect("/fact"))
    site.add("/fact", Reply(FACT, type="text/plain"))
    script = f"""const visits = (localStorage.visits || '') + document.cookie + 'I'; localStorage.visits = visits;
        document.cookie = 'seen=1'; fetch('/api').then(r => r.text())
        .then(t => {{ {drawing("t + ' Visit ' + visits + '.'")} }})"""
    for path in ("/one", "/two"):
        assert f"{FACT} Visit I." in str(await web.read(site.add(path, shell(script))))
        assert len(site.asked(path)) == 1
    assert site.asked("/api")[0].headers["Cookie"] == "seen=1"
    assert site.asked("/api")[0].headers["User-Agent"].startswith("Citelode/")


async def test_a_whole_page_is_rendered_only_on_request(web, site, chromium):
    url = site.add(
        "/",
        article("<p id='live'>Waiting.</p><script>live.textContent = 'It is ' + 6 * 7 + ' degrees here.'</script>"),
    )
    assert "42 degrees" not in str(await web.read(url))
    assert "42 degrees" in str(await web.read(url, render="always"))


async def test_the_browser_obeys_the_address_policy(connect, site, chromium):
    async def resolver(host):
        return ["127.0.0.1"]

    with socket.create_server(("127.0.0.1", 0)) as inner, socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        place = f"127.0.0.1:{inner.getsockname()[1]}"
        datagrams.bind(inner.getsockname())
        site.add("/hop", redirect(f"http://{place}/"))
        script = f"""
            const tried = [fetch('http://{place}/'), fetch('/hop'), import('http://{place}/a.js'),
                new Promise(done => new WebSocket('ws://{place}/').onclose = done),
                new Promise(done => new Worker(URL.createObjectURL(new Blob(
                    ["new WebSocket('ws://{place}/').onclose = () => postMessage(1)"]))).onmessage = done)];
            navigator.sendBeacon('http://{place}/');
            document.body.insertAdjacentHTML('beforeend', '<iframe src="/hop"></iframe><img src="http://{place}/">'
                + '<link rel="preconnect" href="http://{place}"><link rel="prefetch" href="http://{place}/">');
            try {{ const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:{place}'}}]}});
                peer.createDataChannel('a'); peer.setLocalDescription(); }} catch {{}}
            Promise.allSettled(tried).then(() => {{ {drawing()} }});"""
        site.add("/", shell(script))
        site.add("/away", shell(f"location = 'http://{place}/'"))
        web = connect(allow_private="site.test", resolver=resolver)
        assert FACT in str(await web.read(f"http://site.test:{site.port}/"))
        with pytest.raises(RefusedError):
            await web.read(f"http://site.test:{site.port}/away", render="always")
        for listener, receive in ((inner, inner.accept), (datagrams, lambda: datagrams.recv(1))):
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                receive()


@pytest.mark.skipif(sys.platform != "linux", reason="it looks at /proc")
async def test_one_browser_is_reused_replaced_when_it_dies_and_closed_when_idle(web, site, chromium, monkeypatch):
    url = site.add("/", shell(drawing()))
    await asyncio.gather(web.read(url), web.read(url, refresh=True))
    (browser,) = browsers()
    os.kill(browser, signal.SIGKILL)
    await asyncio.to_thread(eventually, lambda: not browsers())
    monkeypatch.setattr("citelode.fetch.browser.launcher._IDLE_SECONDS", 0.1)
    assert FACT in str(await web.read(url, refresh=True))

    def only_workers_are_left():
        return all("-m citelode." in command_line(pid) for pid in descendants(os.getpid()))

    await asyncio.to_thread(eventually, only_workers_are_left)


async def test_render_never_says_that_the_page_needs_scripts(web, site):
    with pytest.raises(ReadError, match=r"needs JavaScript.*render=auto"):
        await web.read(site.add("/", shell(drawing())), render="never")


async def test_without_the_extra_the_message_says_how_to_get_it(web, site, monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright.async_api", None)
    with pytest.raises(ReadError, match=r"needs JavaScript.*`browser` extra"):
        await web.read(site.add("/", shell(drawing())))


@pytest.mark.parametrize(
    ("program", "cause"), [("absent", "absent, which is not a program"), (sys.executable, "did not start")]
)
async def test_a_browser_that_does_not_start_is_named(connect, site, program, cause):
    with pytest.raises(ReadError, match=cause):
        await connect(browser=program).read(site.add("/", shell(drawing())))


async def test_a_driver_that_dies_at_its_start_is_named(web, site, monkeypatch):
    monkeypatch.setenv("PLAYWRIGHT_NODEJS_PATH", sys.executable)  # which cannot run the driver's JavaScript
    with pytest.raises(ReadError, match="Playwright did not start"):
        await web.read(site.add("/", shell(drawing())))


async def test_the_same_origin_policy_holds(web, serve, chromium):
    closed, shared = Reply("SECRET", type="text/plain"), {"Access-Control-Allow-Origin": "*"}
    consent = shared | {"Access-Control-Allow-Methods": "PUT", "Access-Control-Allow-Headers": "x-app"}
    consent["Set-Cookie"] = "theirs=1"
    other = serve({"/closed": closed, "/unasked": closed, "/open": Reply("shared", headers=consent)})
    sheet = other.add("/a.css", Reply("p::after { content: 'SECRET' }", type="text/css"))
    site = serve(
        {
            "/to-sheet": redirect(sheet),
            "/to-closed": redirect(f"{other.url}/closed"),
            "/to-open": redirect(f"{other.url}/open"),
        }
    )
    script = f"""
        const put = {{method: 'PUT', headers: {{'X-App': '1'}}}};
        const tries = [['{other.url}/closed'], ['/to-closed'], ['/to-closed', {{mode: 'no-cors'}}],
            ['{other.url}/unasked', put], ['{other.url}/open'], ['/to-open'], ['{other.url}/open', put]];
        const link = Object.assign(document.createElement('link'), {{rel: 'stylesheet', href: '/to-sheet'}});
        const rules = new Promise(done => link.onload = () => done(link.sheet.cssRules.length + ' rules'));
        document.head.append(link);
        Promise.all([rules, ...tries.map(each => fetch(...each).then(reply => reply.text()).catch(() => 'denied'))])
            .then(texts => {{ {drawing("texts.join(' ') + document.cookie + '.'")} }});"""
    text = str(await web.read(site.add("/", shell(script))))
    assert "0 rules denied denied denied denied shared shared shared." in text
    assert [request.method for request in other.asked("/unasked")] == ["OPTIONS"]


async def test_a_public_page_reaches_no_private_host_although_the_user_may(connect, serve, site, public, chromium):
    intranet = serve({"*": Reply("SECRET", headers={"Access-Control-Allow-Origin": "*"})})
    script = f"""
        document.body.insertAdjacentHTML('beforeend', '<iframe src="{intranet.url}/frame"></iframe>');
        fetch('{intranet.url}/').then(reply => reply.text()).catch(() => 'denied')
            .then(text => {{ {drawing("text")} }});"""
    site.add("/", shell(script))
    web = connect(**public, no_proxy=f"127.0.0.1:{intranet.port}")
    assert "denied" in str(await web.read("http://site.test/"))
    assert not intranet.requests
    assert "SECRET" in str(await web.read(intranet.url))


async def test_an_incomplete_page_says_so_and_is_not_cached(connect, site, chromium, monkeypatch):
    web = connect(max_page_bytes=50_000)
    long = site.add("/long", shell(drawing("'and again '.repeat(9000)")))
    assert "only its first 0.05 MB were read" in str(await web.read(long))

    monkeypatch.setattr("citelode.fetch.browser.tab._BUSY_SECONDS", 0.3)
    script = f"""{drawing("'Loading…'")} fetch('/api').then(r => r.ok && r.text().then(t => {{ {drawing("t")} }}))"""
    url = site.add("/", shell(script))
    for api, cause in ((Reply(status=503), "HTTP 503"), (site.hang, "no answer in time")):
        site.add("/api", api)
        notice = (await web.read(url)).page.notice
        assert "may be incomplete" in notice
        assert cause in notice
    site.add("/api", Reply(FACT, headers={"Cache-Control": "no-cache"}))
    page = (await web.read(url)).page
    assert FACT in page.markdown
    assert not page.notice
    site.add("/api", "The record fell again.")
    assert "fell again" in str(await web.read(url))


@pytest.mark.skipif(sys.platform == "win32", reason="its stand-in is a shell script")
async def test_a_blocked_sandbox_is_named_and_the_next_browser_is_tried(connect, site, chromium, tmp_path, monkeypatch):
    blocked = tmp_path / "blocked-chromium"
    blocked.write_text("#!/bin/sh\necho 'FATAL: No usable sandbox! If you are running on Ubuntu 23.10+' >&2\nexit 1\n")
    blocked.chmod(0o755)
    url = site.add("/", shell(drawing()))
    with pytest.raises(ReadError, match=r"blocks its sandbox.*AppArmor"):
        await connect(browser=blocked).read(url)
    monkeypatch.setattr(programs, "_PROGRAMS", (str(blocked), *programs._PROGRAMS))
    assert FACT in str(await connect().read(url))


@pytest.mark.parametrize("reason", ["robots.txt", "sites"])
async def test_scripts_cannot_lead_out_of_what_a_read_may_touch(web, site, fetch, chromium, reason):
    site.add("/robots.txt", "User-agent: *\nDisallow: /v2/" if reason == "robots.txt" else "")
    site.add("*", article())
    site.add("/v1/moved", shell("location = '/v2/page'"))
    site.add("/static/app.js", Reply(drawing(), type="text/javascript"))
    site.add("/v1/hop", redirect("/v2/data"))
    script = """document.body.insertAdjacentHTML('beforeend', '<iframe src="/v2/frame"></iframe>');
        Promise.allSettled([fetch('/v2/data'), fetch('hop')]).then(() => import('/static/app.js'))"""
    site.add("/v1/app", shell(script))
    within = SiteFilter.of([f"{site.url}/v1/", f"-{site.url}/v2/"] if reason == "sites" else [])
    assert FACT in (await fetch(web, f"{site.url}/v1/app", picked=True, within=within)).page.markdown
    with pytest.raises(ReadError, match=r"robots\.txt forbids|redirects to"):
        await fetch(web, f"{site.url}/v1/moved", picked=True, within=within)
    assert [request.path for request in site.requests if request.path.startswith("/v2/")] == []


ROUTED = f"""const pages = {{enterprise: 'Seats cost 40 euros.', team: 'Teams have five seats.'}};
    {drawing("(pages[location.hash.split('/')[1]] || 'This is the start page.')")}"""


async def test_a_route_is_a_page_of_its_own(web, site, chromium):
    url = site.add("/docs/", shell(ROUTED))
    site.add("/docs", redirect("/docs/", 301))
    site.add("/plans", redirect("/docs/#/team"))
    for address, route, text in [
        (url, "", "the start page"),
        (f"{url}#/enterprise", "#/enterprise", "40 euros"),
        (f"{url}#!/team", "#!/team", "five seats"),
        (f"{site.url}/docs#/enterprise", "#/enterprise", "40 euros"),
        (f"{site.url}/plans", "#/team", "five seats"),
    ]:
        page = (await web.read(address)).page
        assert text in page.markdown
        assert page.url == url + route


async def test_a_route_is_rendered_although_the_start_page_is_whole_and_else_a_note_says_so(web, site, chromium):
    url = site.add("/", article(f'<div id="root"></div><script>{ROUTED}</script>'))
    assert "not #/enterprise" in str(await web.read(f"{url}#/enterprise", render="never"))
    assert "40 euros" in str(await web.read(f"{url}#/enterprise"))
