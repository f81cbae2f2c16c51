"""The MCP server: a session's commands as tools, over stdio or HTTP."""
