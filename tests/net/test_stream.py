"""Our connection under httpcore: HTTP/2, large bodies, and servers that hang up."""

import asyncio
import contextlib
import socket
import ssl
import threading

import h2.config
import h2.connection
import h2.events
import httpx2
import pytest
import trustme

from citelode import Settings
from citelode.net.failures import TransportError
from citelode.net.network import Network
from support.site import Reply

pytestmark = pytest.mark.anyio


@pytest.fixture
def tls(tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    return context


@pytest.fixture
async def ask(tls, tmp_path):
    network = Network(Settings(ca_file=tmp_path / "ca.pem"))
    yield lambda url, body=None, seconds=30: network.ask(httpx2.Request("POST", url, content=body), seconds)
    await network.aclose()


@contextlib.contextmanager
def raw_server(handle):
    """Calls `handle` with each connection in turn, on a thread, and yields the host and port."""

    def accept():
        with contextlib.suppress(OSError):
            while True:
                with listener.accept()[0] as connection:
                    handle(connection)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield f"127.0.0.1:{listener.getsockname()[1]}"


async def test_large_bodies_cross_in_both_directions(ask, serve, tls):
    body = bytes(range(256)) * 30_000
    for context in (None, tls):
        site = serve({"/": lambda asked: Reply(asked.body)}, tls=context)
        assert (await ask(site.url, body)).body == body


async def test_a_tls_body_may_end_with_the_connection(ask, serve, tls):
    site = serve({"/": Reply(iter([b"a" * 900_000] * 3))}, tls=tls)
    assert len((await ask(site.url)).body) == 2_700_000


async def test_http2_requests_share_a_connection_and_survive_a_cancelled_one(ask, tls):
    tls.set_alpn_protocols(["h2"])
    connections = []

    def speak_http2(connection):
        connections.append(connection)
        protocol = h2.connection.H2Connection(h2.config.H2Configuration(client_side=False))
        protocol.initiate_connection()
        with tls.wrap_socket(connection, server_side=True) as secure:
            while data := secure.recv(65536):
                for event in protocol.receive_data(data):
                    if isinstance(event, h2.events.RequestReceived) and dict(event.headers)[b":path"] != b"/hang":
                        protocol.send_headers(event.stream_id, [(":status", "200")])
                        protocol.send_data(event.stream_id, dict(event.headers)[b":path"], end_stream=True)
                secure.sendall(protocol.data_to_send())

    with raw_server(speak_http2) as host:
        await ask(f"https://{host}/first")
        hanging = asyncio.create_task(ask(f"https://{host}/hang"))
        for _ in range(2):
            replies = await asyncio.gather(*(ask(f"https://{host}/{n}") for n in range(8)))
            assert [reply.body.decode() for reply in replies] == [f"/{n}" for n in range(8)]
            hanging.cancel()
            await asyncio.wait([hanging])
    assert len(connections) == 1


async def test_a_connection_that_closed_while_the_loop_stood_still_is_not_reused(ask):
    may_close, closed = threading.Event(), threading.Event()

    def answer_once(connection):
        connection.recv(65536)
        connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
        may_close.wait(30)
        connection.close()
        closed.set()

    with raw_server(answer_once) as host:
        await ask(f"http://{host}/")
        may_close.set()
        closed.wait(30)  # which blocks the loop
        assert (await ask(f"http://{host}/")).body == b"ok"


@pytest.mark.parametrize("greeting", [b"", b"HTTP/1.1 400 Bad Request\r\n\r\n"])
async def test_a_server_that_speaks_no_tls_is_a_connection_error(ask, greeting):
    with raw_server(lambda connection: connection.sendall(greeting)) as host, pytest.raises(TransportError) as raised:
        await ask(f"https://{host}/")
    assert raised.value.kind == "connection"


async def test_tls_passes_through_a_proxy_that_is_itself_behind_tls(serve, tls, tmp_path):
    site = serve({"/": "through"}, tls=tls)

    async def pump(reader, writer):
        with contextlib.suppress(OSError), contextlib.closing(writer):
            while data := await reader.read(65536):
                writer.write(data)

    async def tunnel(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", site.port)
        await asyncio.gather(pump(reader, far_writer), pump(far_reader, writer))
        ended.set()

    ended = asyncio.Event()
    async with await asyncio.start_server(tunnel, "127.0.0.1", 0, ssl=tls) as proxy:
        address = f"https://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
        network = Network(Settings(ca_file=tmp_path / "ca.pem", https_proxy=address))
        assert (await network.ask(httpx2.Request("GET", site.url), 30)).body == b"through"
        await network.aclose()
        await ended.wait()


async def test_the_loop_runs_on_while_the_system_checks_a_certificate(serve, tls, tmp_path, monkeypatch):
    loop, answered = asyncio.get_running_loop(), []

    class CheckedBySystem(ssl.SSLObject):
        def do_handshake(self):
            super().do_handshake()
            answer = threading.Event()
            loop.call_soon_threadsafe(answer.set)
            answered.append(answer.wait(5))

    class SystemContext(ssl.SSLContext):
        sslobject_class = CheckedBySystem

    context = SystemContext(ssl.PROTOCOL_TLS_CLIENT)
    monkeypatch.setattr(httpx2, "create_ssl_context", lambda: context)
    network = Network(Settings(extra_ca_file=tmp_path / "ca.pem"))
    assert (await network.ask(httpx2.Request("GET", serve({"/": "ok"}, tls=tls).url), 30)).body == b"ok"
    await network.aclose()
    assert answered == [True]


async def test_a_tls_body_that_is_cut_short_is_an_error(ask, tls):
    def hang_up_early(connection):
        with tls.wrap_socket(connection, server_side=True) as secure:
            secure.recv(65536)
            secure.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf")

    with raw_server(hang_up_early) as host, pytest.raises(TransportError, match="before the reply was complete"):
        await ask(f"https://{host}/")
