"""The `lookonly` command."""

from lookonly._frontends.cli.command import main

__all__ = ["main"]
