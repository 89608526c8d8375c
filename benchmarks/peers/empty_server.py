"""A server with nothing in it, on the SDK that Citelode uses."""

from mcp.server.mcpserver import MCPServer

MCPServer("empty").run()
