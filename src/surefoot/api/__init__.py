"""Provides the Python API (`run`, `Browser` and `Page`), on which the commands and the MCP server are built."""
