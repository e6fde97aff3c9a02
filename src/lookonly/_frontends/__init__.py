"""The ways to a Toolkit: the command line, MCP and agent frameworks."""
