"""What programs call: `run`, `Browser` and `Page`; and the long-lived session behind the commands and the MCP server."""
