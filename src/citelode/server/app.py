"""Offer a tool set through the MCP SDK.

This is the SDK's plain `Server`. Its `MCPServer` would derive schemas that some hosts reject, and drop unknown
arguments in silence.
"""

from collections.abc import Awaitable, Callable
from typing import Any, NoReturn, TypeVar

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from citelode import __version__
from citelode.client import Client
from citelode.core.meter import Meter
from citelode.core.text import one_line
from citelode.errors import CitelodeError
from citelode.server.calls import Calls
from citelode.server.tool import ToolSet, explained

R = TypeVar("R")

_LONGEST_NAME_ECHOED = 60
_READ_ONLY = types.ToolAnnotations(read_only_hint=True, open_world_hint=True)


def build_server(tool_set: ToolSet, client: Client, meter: Meter | None = None) -> Server[Any]:
    tools = {tool.name: tool for tool in tool_set.tools}
    calls = Calls(meter or Meter())

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        """Every failure of a known tool is a result, which the model can read and act on."""
        tool = tools.get(params.name)
        if tool is None:
            shown = one_line(params.name, _LONGEST_NAME_ECHOED)
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool `{shown}`. The tools are: {', '.join(tools)}.")

        async def progress(message: str, done: int, total: int) -> None:
            await context.session.report_progress(done, total, message)

        async def work() -> str:
            return await tool.run(client, tool.checked(params.arguments or {}).with_progress(progress))

        try:
            text, is_error = await calls.run(tool.name, work()), False
        except CitelodeError as error:
            text, is_error = explained(error, tool_set.advice), True
        # Text alone: several hosts drop it when structured content comes with it.
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=is_error)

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
        on_call_tool=call_tool,
        # Some clients ask for these whatever a server declares, and take "no such method" for a fault.
        on_list_prompts=_constant_handler(types.ListPromptsResult(prompts=[])),
        on_list_resources=_constant_handler(types.ListResourcesResult(resources=[])),
        on_list_resource_templates=_constant_handler(types.ListResourceTemplatesResult(resource_templates=[])),
        on_read_resource=_no_resource,
    )
    server.middleware.clear()  # it holds the SDK's OpenTelemetry tracing
    return server


def _constant_handler(result: R) -> Callable[[object, object], Awaitable[R]]:
    async def handler(context: object, params: object) -> R:
        return result

    return handler


async def _no_resource(context: object, params: types.ReadResourceRequestParams) -> NoReturn:
    raise MCPError(types.INVALID_PARAMS, "There are no resources. Read an address with a tool.", {"uri": params.uri})
