"""The `fastmcp/debug/*` commands: logs, events and health."""
