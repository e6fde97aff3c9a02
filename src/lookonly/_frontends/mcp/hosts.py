"""The hosts that pass less than the default budget to their model. docs/integrations.md has the facts."""

from lookonly._core.budget import Budget

# By a piece of the name in `clientInfo`, since a host's editions extend its name.
_BUDGETS = {
    # Codex cuts the middle out of 10,000 bytes, counted after it wraps the text in JSON and adds a heading.
    "codex": Budget(9_800, escaped=True),
    # VS Code moves more than 8,192 characters to a file.
    "visual studio code": Budget(8_000),
    "code oss": Budget(8_000),
    "github copilot": Budget(8_000),
}


def host_budget(client_name: str) -> Budget | None:
    """Return what this host passes on uncut, or None if the default fits or the host is unknown."""
    words = " ".join(client_name.lower().replace("-", " ").split())
    return next((budget for name, budget in _BUDGETS.items() if name in words), None)
