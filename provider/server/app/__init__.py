"""The MCP App: a remote control that a client draws inside its conversation."""
