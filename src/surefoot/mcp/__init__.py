"""Implements `surefoot mcp`, which offers a browser session to other agents as Model Context Protocol tools."""
