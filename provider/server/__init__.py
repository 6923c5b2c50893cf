"""The MCP surface, and its transport inside Music Assistant's webserver."""
