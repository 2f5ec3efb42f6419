"""OAuth for MCP clients that cannot be given a token. The MCP SDK speaks the protocol."""
