"""`citelode install`: register the server with an MCP host."""
