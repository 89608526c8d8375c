"""Offer a tool set through the MCP SDK.

This is the SDK's plain `Server`. Its `MCPServer` would derive schemas that some hosts reject, and drop unknown
arguments in silence.
"""

import asyncio
import functools
import logging
import time
from collections.abc import Awaitable, Callable
from typing import Any, Literal, NoReturn, TypeVar

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from citelode import __version__
from citelode.client import Client
from citelode.core.text import one_line
from citelode.errors import CitelodeError
from citelode.server.tool import Tool, ToolSet, explained

R = TypeVar("R")

# The manual promises an answer within 45 s. The rest of that time is for sending it.
CALL_SECONDS = 44.5
_LONGEST_NAME_ECHOED = 60
_READ_ONLY = types.ToolAnnotations(read_only_hint=True, open_world_hint=True)
_log = logging.getLogger(__name__)

CallOutcome = Literal["ok", "error", "crash", "cancelled"]
"""`error` is a foreseen failure, and `crash` a bug."""

OnCall = Callable[[str, CallOutcome, float], None]
"""Told each call's tool, outcome and seconds."""


def build_server(tool_set: ToolSet, client: Client, on_call: OnCall | None = None) -> Server[Any]:
    listing = [
        types.Tool(name=tool.name, description=tool.description, input_schema=tool.schema(), annotations=_READ_ONLY)
        for tool in tool_set.tools
    ]
    schemas = {tool.name: tool.input_schema for tool in listing}
    server = Server(
        "citelode",
        version=__version__,
        instructions=tool_set.instructions,
        get_tool_input_schema=schemas.get,
        on_list_tools=_constant_handler(types.ListToolsResult(tools=listing)),
        on_call_tool=_ToolCalls(tool_set, client, on_call).handle,
        # Some clients ask for these whatever a server declares, and take "no such method" for a fault.
        on_list_prompts=_constant_handler(types.ListPromptsResult(prompts=[])),
        on_list_resources=_constant_handler(types.ListResourcesResult(resources=[])),
        on_list_resource_templates=_constant_handler(types.ListResourceTemplatesResult(resource_templates=[])),
        on_read_resource=_no_resource,
    )
    server.middleware.clear()  # it holds the SDK's OpenTelemetry tracing
    return server


class _ToolCalls:
    """Answers `tools/call`. Every failure of a known tool is a result, which the model can read and act on."""

    def __init__(self, tool_set: ToolSet, client: Client, on_call: OnCall | None) -> None:
        self._advice = tool_set.advice
        self._tools = {tool.name: tool for tool in tool_set.tools}
        self._client = client
        self._on_call = on_call
        self._running: set[asyncio.Future[str]] = set()

    async def handle(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        tool = self._tool_named(params.name)
        began = time.perf_counter()
        outcome: CallOutcome = "cancelled"
        try:
            text, outcome = await self._call(tool, params.arguments or {}, context)
        finally:
            seconds = time.perf_counter() - began
            _log.info("%s: %s in %.3f s", tool.name, outcome, seconds)
            if self._on_call:
                self._on_call(tool.name, outcome, seconds)
        # Text alone: several hosts drop it when structured content comes with it.
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=outcome != "ok")

    def _tool_named(self, name: str) -> Tool[Any]:
        if name not in self._tools:
            message = f"Unknown tool `{one_line(name, _LONGEST_NAME_ECHOED)}`. The tools are: {', '.join(self._tools)}."
            raise MCPError(types.INVALID_PARAMS, message)
        return self._tools[name]

    async def _call(
        self, tool: Tool[Any], arguments: dict[str, Any], context: ServerRequestContext[Any]
    ) -> tuple[str, CallOutcome]:
        try:
            request = tool.checked(arguments).with_progress(functools.partial(_report_progress, context))
            return await self._in_time(tool.run(self._client, request)), "ok"
        except CitelodeError as error:
            return explained(error, self._advice), "error"
        except Exception as error:
            _log.exception("%s crashed", tool.name)
            return f"Citelode hit a bug ({type(error).__name__}); its log has the place. Try other arguments.", "crash"

    async def _in_time(self, work: Awaitable[str]) -> str:
        """Unlike `asyncio.timeout`, this does not wait for late work to unwind, which may itself be slow."""
        task = asyncio.ensure_future(work)
        self._running.add(task)  # the event loop's own reference is weak
        task.add_done_callback(self._running.discard)
        try:
            done, _ = await asyncio.wait([task], timeout=CALL_SECONDS)
        finally:
            task.cancel()
        if not done:
            raise CitelodeError("The call timed out after 45 s", advice="Ask for less, or try again.", kind="timeout")
        return task.result()


async def _report_progress(context: ServerRequestContext[Any], message: str, done: int, total: int) -> None:
    await context.session.report_progress(done, total, message)


def _constant_handler(result: R) -> Callable[[object, object], Awaitable[R]]:
    async def handler(context: object, params: object) -> R:
        return result

    return handler


async def _no_resource(context: object, params: types.ReadResourceRequestParams) -> NoReturn:
    raise MCPError(types.INVALID_PARAMS, "There are no resources. Read an address with a tool.", {"uri": params.uri})
