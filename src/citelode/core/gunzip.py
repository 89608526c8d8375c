"""Unpack gzip up to a limit, since a small file can hold gigabytes."""

import contextlib
import gzip
import io
import zlib

GZIP_MAGIC = b"\x1f\x8b"
_CHUNK_BYTES = 65_536


def gunzip(data: bytes, limit: int) -> tuple[bytes, bool]:
    """Up to `limit` unpacked bytes, and whether they are all that `data` holds.

    Data that is not gzipped is returned as it is. Damaged data gives what came before the damage.
    """
    if not data.startswith(GZIP_MAGIC):
        return data, True
    unpacked = bytearray()
    with contextlib.suppress(EOFError, gzip.BadGzipFile, zlib.error), gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
        while len(unpacked) <= limit:
            chunk = file.read1(_CHUNK_BYTES)
            if not chunk:
                return bytes(unpacked), True
            unpacked += chunk
    return bytes(unpacked[:limit]), False
