"""Uvicorn's HTTP/1.1 connection, with the timeout that it lacks: one for receiving a request."""

import asyncio

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol


class TimedConnection(H11Protocol):
    """Closes a connection whose request, headers and body, does not arrive in time.

    The time counts from the request's first byte, or from the opening of a new connection, so a trickle does not
    extend it. Between requests, uvicorn's keep-alive timeout holds.
    """

    receive_seconds = 10.0
    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._follow_request()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        self._follow_request()

    def _follow_request(self) -> None:
        """Start the timer as a request begins, and stop it once the request is whole."""
        if self.conn.their_state in (h11.IDLE, h11.SEND_BODY):
            self._timer = self._timer or self.loop.call_later(self.receive_seconds, self.transport.abort)
        elif self._timer:
            self._timer.cancel()
            self._timer = None
