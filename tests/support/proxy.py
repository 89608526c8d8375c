"""A loopback proxy."""

import asyncio
import contextlib


@contextlib.asynccontextmanager
async def proxy_to(port):
    """A SOCKS5 and CONNECT proxy that leads every name to one loopback port, with the list of names asked for."""
    names, tasks = [], set()

    async def pump(reader, writer):
        try:
            while data := await reader.read(65536):
                writer.write(data)
        except OSError:
            pass
        finally:
            writer.close()

    async def handle(reader, writer):
        tasks.add(asyncio.current_task())
        if await reader.readexactly(1) == b"\x05":
            await reader.readexactly((await reader.readexactly(1))[0])
            writer.write(b"\x05\x00")
            name = await reader.readexactly((await reader.readexactly(5))[4])
            await reader.readexactly(2)
            writer.write(b"\x05\x00\x00\x01" + bytes(6))
        else:
            name = (await reader.readuntil(b"\r\n\r\n")).split()[1].partition(b":")[0]
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        names.append(name.decode())
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(pump(reader, far_writer), pump(far_reader, writer))

    server = await asyncio.start_server(handle, "127.0.0.1", 0)
    yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}", names
    server.close()
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
