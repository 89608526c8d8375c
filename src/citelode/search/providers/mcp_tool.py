"""Call a hosted MCP server's search tool with one POST. These servers need no `initialize`, so no client either."""

import codecs
import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from citelode.search.provider import Endpoint
from citelode.search.refusals import ProviderError, bad_key, broken_contract, by_account
from citelode.upstream.fields import Fields
from citelode.upstream.messages import HttpReply, HttpRequest, parse_json

# Exa answers 406 unless both are accepted.
_ACCEPT = "application/json, text/event-stream"
_LINE_END = re.compile(rb"\r\n?")
_DATA_LINE = re.compile(rb"(?m)^data:(.*)")
# JSON-RPC's codes for an invalid request, an unknown method and invalid parameters, which covers an unknown tool.
_CALL_NOT_UNDERSTOOD = ("-32600", "-32601", "-32602")
_NOT_ACCEPTABLE = 406
_RATE_LIMIT_WORDS = re.compile(r"(?i)rate.?limit|too many requests")


class ToolResult(NamedTuple):
    """What a tool returned."""

    data: Fields
    """Its structured content, or else its text read as JSON."""
    text: str
    meta: Fields


def tool_call(endpoint: Endpoint, url: str, tool: str, arguments: Mapping[str, object]) -> HttpRequest:
    headers = {"Accept": _ACCEPT}
    if endpoint.key:
        headers["Authorization"] = f"Bearer {endpoint.key}"
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    return HttpRequest(url, headers=headers, json=call)


def tool_result(endpoint: Endpoint, reply: HttpReply, rate_limited: Callable[[], ProviderError]) -> ToolResult:
    """Raises `ProviderError` for a refusal, which may come with any status, 200 included."""
    response = _response(reply)
    result = response.at("result")
    text = result.raw("content", 0, "text")
    if reply.succeeded and result and not result.get("isError"):
        data = result.at("structuredContent") or parse_json(text)
        return ToolResult(data, text, result.at("_meta"))

    # A gateway, or the check of a key, may answer with something that is not JSON-RPC.
    message = response.text("error", "message") or result.text("content", 0, "text") or reply.json.text("message")
    code = response.text("error", "code")
    if reply.status == 429 or _RATE_LIMIT_WORDS.search(message):
        raise rate_limited()
    if endpoint.key and reply.status == 403:
        raise bad_key(endpoint, message)
    if reply.status == _NOT_ACCEPTABLE or any(each == code or each in message for each in _CALL_NOT_UNDERSTOOD):
        raise broken_contract("it did not understand the call of its search tool", message)
    if reply.succeeded and message and response:
        raise ProviderError("outage", "its search tool failed", detail=message)
    if reply.succeeded and response:
        raise broken_contract()
    raise by_account(endpoint, reply, message)


def _response(reply: HttpReply) -> Fields:
    """The JSON-RPC response, in a body that is one JSON object or an event stream. Its `id` may be null."""
    for message in [reply.json] if reply.json else _events(reply.body):
        is_notification = message.has_any("method")
        if not is_notification and message.has_any("result", "error"):
            return message
    return Fields(None)


def _events(stream: bytes) -> Iterator[Fields]:
    """The data of each server-sent event. A blank line ends one, and the last may lack it."""
    for event in _LINE_END.sub(b"\n", stream.removeprefix(codecs.BOM_UTF8)).split(b"\n\n"):
        yield parse_json(b"\n".join(_DATA_LINE.findall(event)).decode(errors="replace"))
