"""An OAuth 2.1 authorization server for MA accounts.

Messages are read and written with the MCP SDK's models. Its handlers are not used: they need
client secrets in the clear, leave `iss` out of errors, and do not check `resource`.
"""
